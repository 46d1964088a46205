"""Greedy decoding, with a second try only from the steps where the model was unsure."""

from collections.abc import Sequence

import numpy as np

from ugmmt.backends.general.engine import Decoded, Engine, Tokens

# How far, in log-probability, a runner-up may lie behind the chosen token to be tried.
MARGIN = 0.5
# On validation these halve the tries, and keep 95% of the probability that all tries gain.
_STEPS_AHEAD, _LEAST_TO_GAIN = 4, 0.3
# Each try writes the whole sentence again, so a long one gets fewer.
_TOKENS_A_TRY = 15


def best_translations(engine: Engine, sources: Sequence[Tokens], beam: int) -> list[Decoded]:
    """Limited discrepancy search: each of up to `beam - 1` rivals leaves the greedy path once.

    Unlike the engine's beam search it returns every step's logits, so nothing is scored twice.
    """
    best = engine.decode(sources, [[] for _ in sources])
    rivals = [
        (n, [*greedy.tokens[:step], greedy.runners_up[step]])
        for n, greedy in enumerate(best)
        for step in _close_calls(greedy)[: _tries(beam, len(greedy.tokens))]
    ]
    decoded = engine.decode([sources[n] for n, _ in rivals], [prefix for _, prefix in rivals])
    for (n, _), rival in zip(rivals, decoded, strict=True):
        best[n] = max(best[n], rival, key=lambda each: each.scores.log_probability.mean())
    return best


def _tries(beam: int, length: int) -> int:
    return (beam - 1) * _TOKENS_A_TRY // max(length, _TOKENS_A_TRY)


def _close_calls(decoded: Decoded) -> list[int]:
    """A runner-up starts behind. It can only catch up where the greedy path goes on to stumble."""
    chosen = decoded.scores.log_probability
    margins = chosen - decoded.runner_up_log_probability
    return [
        step
        for step in np.argsort(margins, kind="stable").tolist()
        if margins[step] < min(MARGIN, -chosen[step + 1 :][:_STEPS_AHEAD].sum() - _LEAST_TO_GAIN)
    ]
