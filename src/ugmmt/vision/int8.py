"""A frozen linear layer whose product runs in int8, on an x86 CPU."""

import torch
from torch import Tensor

# Seven bits, because AVX2 adds pairs of products in 16.
_LARGEST_WEIGHT = 63


def is_supported(device: torch.device) -> bool:
    has_vectors = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return device.type == "cpu" and has_vectors and torch.backends.mkldnn.is_available()


class Int8Linear:
    """Each row of the input has its own range, so that one token's outliers cost no other's."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._scales = weight.abs().amax(1).clamp_min(1e-12) / _LARGEST_WEIGHT
        levels = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._sums, self._bias = levels.sum(1) * self._scales, bias

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        low = rows.amin(1, keepdim=True)
        step = (rows.amax(1, keepdim=True) - low).clamp_min(1e-12) / 255
        zero = (-low / step).round()
        levels = torch.addcdiv(zero + 0.5, rows, step).clamp_(0, 255).to(torch.uint8)
        weights = self._packed, self._scales, self._zeros
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        product.addcmul_(zero, self._sums, value=-1)
        return torch.addcmul(self._bias, product, step, out=product).unflatten(0, inputs.shape[:-1])
