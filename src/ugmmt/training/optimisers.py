"""Adam, Muon and the learning rate."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ugmmt.nn.interface import TranslationModel
from ugmmt.training.settings import Settings

_FIRST_RATE = 1e-7
_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 5


def learning_rate(settings: Settings, update: int, share_done: float) -> float:
    """`update` counts from 1. `share_done` is the share of all epochs behind its middle."""
    peak = settings.learning_rate
    if settings.schedule == "linear":
        warmup = settings.warmup_share
        return peak * min(share_done / warmup, (1 - share_done) / (1 - warmup))
    if update < settings.warmup_updates:
        return _FIRST_RATE + (peak - _FIRST_RATE) * update / settings.warmup_updates
    return peak * (settings.warmup_updates / update) ** 0.5


def build_optimisers(
    model: TranslationModel, settings: Settings, rate: Tensor, dtype: torch.dtype
) -> list[torch.optim.Optimizer]:
    """All of them read the tensor `rate`, so that a CUDA graph sees it change."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    embeddings = [model.output_layer().weight] + [
        module.weight for module in model.modules() if isinstance(module, torch.nn.Embedding)
    ]
    orthogonalised = [
        weight
        for weight in weights
        if settings.optimiser == "muon"
        and weight.dim() == 2
        and not any(weight is embedding for embedding in embeddings)
    ]
    rest = [weight for weight in weights if not any(weight is other for other in orthogonalised)]
    groups = [
        {"params": [w for w in rest if w.dim() > 1], "weight_decay": settings.weight_decay},
        {"params": [w for w in rest if w.dim() <= 1], "weight_decay": 0.0},
    ]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True, capturable=rate.is_cuda)
    ]
    if orthogonalised:
        optimisers.append(Muon(orthogonalised, rate, settings.weight_decay, dtype))
    return optimisers


class Muon(torch.optim.Optimizer):
    """`torch.optim.Muon` with `match_rms_adamw`, for all matrices of one shape at once.

    PyTorch's own always multiplies in bfloat16, which most CPUs do 100 times slower.
    """

    def __init__(self, weights: Sequence[Tensor], rate: Tensor, decay: float, dtype: torch.dtype):
        by_shape = defaultdict(list)
        for weight in weights:
            by_shape[weight.shape].append(weight)
        super().__init__([{"params": group} for group in by_shape.values()], {})
        self._rate, self._decay, self._dtype = rate, decay, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            gradients = torch.stack([weight.grad for weight in weights])
            state = self.state[weights[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            direction = _orthogonalise(gradients.lerp_(momentum, _MOMENTUM).to(self._dtype))
            scale = 0.2 * max(weights[0].shape) ** 0.5
            torch._foreach_mul_(weights, 1 - self._rate * self._decay)
            torch._foreach_sub_(weights, (direction.float() * (self._rate * scale)).unbind())


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Push every singular value towards 1. [matrices, rows, columns]"""
    tall = matrices.size(1) > matrices.size(2)
    wide = matrices.mT if tall else matrices
    wide = wide / wide.norm(dim=(1, 2), keepdim=True).clamp_min(1e-7)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return (wide.mT if tall else wide).contiguous()
