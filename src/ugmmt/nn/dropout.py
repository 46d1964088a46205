"""Dropout masks as tensors, so that a second pass can use the same ones."""

from functools import lru_cache
from math import prod

import torch
from torch import Tensor

_OFFSETS = 1 << 20


def draw_masks(
    count: int, shape: tuple[int, ...], rate: float, device: torch.device
) -> list[Tensor]:
    """Return `count` masks, each 0 at `rate` and otherwise 1."""
    if device.type == "cuda":
        masks = torch.empty(count, *shape, dtype=torch.bool, device=device)
        return list(masks.bernoulli_(1 - rate))
    # Drawing random numbers would be the largest cost on a CPU. A slice of a pool costs nothing.
    size = prod(shape)
    pool = _pool(rate, _OFFSETS + (1 << size.bit_length()))
    return [pool[at : at + size].view(shape) for at in torch.randint(_OFFSETS, (count,)).tolist()]


@lru_cache(maxsize=4)
def _pool(rate: float, size: int) -> Tensor:
    return (torch.rand(size, generator=torch.Generator().manual_seed(0)) >= rate).float()
