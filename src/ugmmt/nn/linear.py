"""A linear layer that decodes through oneDNN where that is faster: the fast twin of `F.linear`."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# In float32 PyTorch calls MKL, which leaves AVX-512 unused on AMD processors: half the speed.
# On Intel's, MKL is the faster. Only AMD's have SSE4a.
_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and "512" in torch.backends.cpu.get_cpu_capability()
    and getattr(torch.cpu, "get_capabilities", dict[str, bool])().get("sse4a", False)
)
# oneDNN generates code for each new shape, so row counts are rounded up to a few.
_ROW_STEP = 16


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    decoding_on_a_cpu = inputs.is_cpu and inputs.is_inference() and inputs.dtype == torch.float32
    if not (_ONEDNN and decoding_on_a_cpu) or inputs.numel() < _ROW_STEP * inputs.size(-1):
        return F.linear(inputs, weight, bias)
    rows = inputs.flatten(0, -2)
    count = len(rows)
    step = max(_ROW_STEP, 1 << max(count.bit_length() - 5, 0))
    padded = F.pad(rows, (0, 0, 0, -count % step)) if count % step else rows
    product = torch.ops.mkldnn._linear_pointwise(padded, weight, bias, "none", [], "")
    return product[:count].unflatten(0, inputs.shape[:-1])


class Linear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)
