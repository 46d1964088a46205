"""What decoding needs to know of the logits at each position, without keeping them."""

from collections.abc import Iterator

import torch
from torch import Tensor

from ugmmt.nn.fused_loss import exponentials_below
from ugmmt.nn.interface import OutputLayer
from ugmmt.nn.kernels import logits as kernels
from ugmmt.nn.kernels.library import kernels_suit
from ugmmt.nn.linear import linear

_LOGITS_IN_A_CHUNK = {"cpu": 1 << 19, "cuda": 1 << 27}
_FEWEST_ROWS_IN_A_CHUNK = 96
_STRANDS = 32
_COLUMN_STEP = 64  # Maxima of a number of columns that fills whole vectors take a third as long.


def logit_chunks(states: Tensor, layer: OutputLayer) -> Iterator[tuple[slice, Tensor]]:
    """Yield the logits of a few rows at a time, so that they stay in the cache."""
    rows = max(_LOGITS_IN_A_CHUNK[states.device.type] // len(layer.weight), _FEWEST_ROWS_IN_A_CHUNK)
    rows = -(-len(states) // max(round(len(states) / rows), 1) // 16) * 16
    for start in range(0, len(states), rows):
        chunk = slice(start, start + rows)
        yield chunk, linear(states[chunk], layer.weight, layer.bias)


def summarise(logits: Tensor) -> Tensor:
    """[rows, vocabulary] -> [rows, 4]: log-partition, u, entropy and the top log-probability"""
    if kernels_suit(logits):
        return kernels.summarise(logits)
    size = logits.size(1)
    top = logits.amax(1)
    scratch = logits.clamp_min(0)
    uncertainty = size / (size + scratch.sum(1))
    exponentials = exponentials_below(top[:, None], logits, out=scratch)
    partition = exponentials.sum(1)
    log_partition = top + partition.log()
    entropy = log_partition - exponentials.mul_(logits).sum(1) / partition
    return torch.stack([log_partition, uncertainty, entropy.clamp_min(0), top - log_partition], 1)


def top_tokens(logits: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return `logits.topk(count)`, which on a CPU would cost as much as the output layer.

    The vocabulary is cut into columns. The best tokens lie in the columns with the best maxima.
    """
    rows, size = logits.shape
    if kernels_suit(logits):
        return kernels.top_tokens(logits, min(count, size))
    columns = round(size / _STRANDS / _COLUMN_STEP) * _COLUMN_STEP
    if logits.is_cuda or columns < 4 * count:
        values, tokens = logits.topk(min(count, size))
        return values, tokens
    whole = size // columns * columns
    best = logits[:, :whole].unflatten(1, (-1, columns)).amax(1).topk(count).indices
    candidates = (best[:, :, None] + torch.arange(0, whole, columns)).flatten(1)
    candidates = torch.cat([candidates, torch.arange(whole, size).expand(rows, -1)], 1)
    values, places = logits.gather(1, candidates).topk(count)
    return values, candidates.gather(1, places)
