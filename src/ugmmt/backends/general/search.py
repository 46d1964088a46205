"""Greedy decoding, with a second try only from the steps where the model was unsure."""

from collections.abc import Sequence

import numpy as np

from ugmmt.backends.general.engine import Decoded, Engine, Tokens

# How far, in log-probability, a runner-up may lie behind the chosen token to be tried.
MARGIN = 0.5
# On validation these halve the tries, and keep 95% of the probability that all tries gain.
_STEPS_AHEAD, _LEAST_TO_GAIN = 4, 0.3
# Each try writes the whole sentence again, so a long one gets fewer.
_TOKENS_A_TRY = 8


def best_translations(engine: Engine, sources: Sequence[Tokens], beam: int) -> list[Decoded]:
    """Limited discrepancy search: each of up to `beam - 1` rivals leaves the greedy path once.

    Unlike the engine's beam search it returns every step's logits, so nothing is scored twice.
    """
    best = engine.decode(sources, [[] for _ in sources])
    rivals = [
        (n, [*greedy.tokens[:step], greedy.runners_up[step]])
        for n, greedy in enumerate(best)
        for step in close_calls(greedy)[: _tries(beam, len(greedy.tokens))]
    ]
    decoded = engine.decode([sources[n] for n, _ in rivals], [prefix for _, prefix in rivals])
    for (n, _), rival in zip(rivals, decoded, strict=True):
        best[n] = max(best[n], rival, key=lambda each: each.scores.log_probability.mean())
    return best


def _tries(beam: int, length: int) -> int:
    return max((beam - 1) * _TOKENS_A_TRY // max(length, _TOKENS_A_TRY), min(beam - 1, 1))


def close_calls(decoded: Decoded) -> list[int]:
    """Return the steps whose runner-up may win, the most promising first.

    A runner-up starts behind. It can only catch up where the greedy path goes on to stumble.
    """
    chosen = decoded.scores.log_probability
    margins = chosen - decoded.runner_up_log_probability
    to_gain = {
        step: -chosen[step + 1 :][:_STEPS_AHEAD].sum() - margins[step]
        for step in np.flatnonzero(margins < MARGIN).tolist()
    }
    return sorted((s for s in to_gain if to_gain[s] > _LEAST_TO_GAIN), key=lambda s: -to_gain[s])
