"""The updates that train a `Network`. A stopped run goes on from its last checkpoint."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ugmmt.backends.general.vocabulary import Vocabulary
from ugmmt.nn.equations import uncertainty
from ugmmt.nn.loss import UncertaintyGuidedLoss
from ugmmt.progress import note
from ugmmt.training.checkpoint import Checkpoint, Position
from ugmmt.training.general.network import PAD, Network

Example = tuple[list[int], list[int]]
Batch = list[Example]
Update = list[Batch]

RATE = 3e-3
"""Of LoRA's `up`. The other weights learn in proportion."""
_RATES = {"down": 1e-2, "up": RATE, "letters_in": 2e-2, "letters_out": 1e-2, "offset": 3e-3}
_BATCH_TOKENS = 560
# The paper's terms cost several passes over the vocabulary, and need few tokens.
_EVIDENTIAL_EVERY = 10


def encoded(
    pairs: Iterable[tuple[list[str], list[str]]], vocabulary: Vocabulary, most_tokens: int
) -> list[Example]:
    """Leave out the pairs that are too long, or have a letter that the model lacks."""
    ids = vocabulary.ids
    return [
        ([ids[token] for token in source], [ids[token] for token in target])
        for source, target in pairs
        if max(len(source), len(target)) <= most_tokens and all(t in ids for t in source + target)
    ]


def epoch(examples: Sequence[Example], random: Random, update_tokens: int) -> list[Update]:
    """Return one pass in random order. A batch's examples are of about one length."""
    batch_tokens = min(update_tokens, _BATCH_TOKENS)

    def shape(example: Example) -> tuple[int, int]:
        # Up and down by turns, so that neighbours in the order are alike on both sides.
        band = round(len(example[0]) ** 0.5 * 8)
        return band, len(example[1]) * (-1) ** band

    batches: list[Batch] = [[]]
    for example in sorted(random.sample(examples, len(examples)), key=shape):
        if len(batches[-1]) * sum(map(len, example)) >= batch_tokens:
            batches.append([])
        batches[-1].append(example)
    random.shuffle(batches)
    count = update_tokens // batch_tokens
    return [batches[n : n + count] for n in range(0, len(batches), count)]


def fit(
    network: Network,
    updates: Sequence[Update],
    share_of_rate: Callable[[int], float],
    folder: Path,
    workers: int = 1,
    checkpoint_seconds: float = 60,
) -> Iterator[tuple[Position, float]]:
    """Yield after each update, with its cross-entropy. Each worker is a thread with one core."""
    learnt = dict(network.named_parameters())
    groups = [
        [weight for name, weight in learnt.items() if name.rpartition(".")[2].startswith(kind)]
        for kind in _RATES
    ]
    optimiser = torch.optim.Adam(
        [{"params": group} for group in groups], betas=(0.9, 0.99), eps=1e-9, fused=True
    )
    position = Position()
    if saved := Checkpoint.load(folder):
        network.load_state_dict(saved.weights)
        optimiser.load_state_dict(optimiser.state_dict() | {"state": saved.optimiser_states[0]})
        position = saved.position
        note(f"Resuming after update {position.updates:,}.")

    def gradients(batch: Batch, tokens: int) -> tuple[float, Sequence[Tensor]]:
        cross_entropy, total = _losses(network, batch)
        found = torch.autograd.grad(total / tokens, list(learnt.values()))
        return cross_entropy.item() / tokens, found

    threads, started = torch.get_num_threads(), time.monotonic() - position.seconds
    saved_at = position.seconds
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            for update in updates[position.updates :]:
                tokens = sum(len(target) for batch in update for _, target in batch)
                losses, found = zip(
                    *pool.map(gradients, update, [tokens] * len(update)), strict=True
                )
                for weight, first, *others in zip(learnt.values(), *found, strict=True):
                    weight.grad = sum(others, first).contiguous()
                for group, rate in zip(optimiser.param_groups, _RATES.values(), strict=True):
                    group["lr"] = rate * share_of_rate(position.updates)
                optimiser.step()
                position.updates += 1
                position.seconds = time.monotonic() - started
                yield position, sum(losses)
                is_due = position.seconds - saved_at >= checkpoint_seconds
                if is_due or position.updates == len(updates):
                    states = [optimiser.state_dict()["state"]]
                    Checkpoint(position, dict(learnt), states, []).save(folder)
                    saved_at = position.seconds
    finally:
        torch.set_num_threads(threads)


@torch.no_grad()
def cross_entropy(network: Network, examples: Sequence[Example]) -> float:
    """Return the mean over the target tokens."""
    batches = (batch for update in epoch(examples, Random(0), _BATCH_TOKENS) for batch in update)
    summed = sum(_losses(network, batch)[0].item() for batch in batches)
    return summed / sum(len(target) for _, target in examples)


def _losses(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    """Return the cross-entropy and the whole loss, each summed over the tokens."""
    sources, targets = (
        pad_sequence(list(map(torch.tensor, side)), True, PAD).to(network.offset_bias.device)
        for side in zip(*batch, strict=True)
    )
    (logits, offsets), real = network(sources, targets), targets[targets != PAD]
    summed = F.cross_entropy(logits, real, reduction="sum")
    # Prime to the usual lengths, so that no place in a sentence is favoured.
    some = torch.arange(len(real) // _EVIDENTIAL_EVERY + 1, device=real.device) * 7919 % len(real)
    logits, chosen = logits.index_select(0, some) + offsets[some, None], real[some]
    paper = UncertaintyGuidedLoss(cross_entropy_term=False)(logits, None, chosen).total
    return summed, summed + len(real) * (paper + _error_term(logits, chosen))


def _error_term(logits: Tensor, targets: Tensor) -> Tensor:
    """Draw u towards the probability that the model gives to tokens other than the right one.

    The paper's terms only push u down. In a pretrained model that leaves u unrelated to errors.
    """
    wrong = 1 - logits.detach().softmax(-1).gather(-1, targets[:, None])[:, 0]
    return F.binary_cross_entropy(uncertainty(logits).clamp(1e-4, 1 - 1e-4), wrong)
