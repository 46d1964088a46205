"""The network's machine in PyTorch, which runs the same graphs on a GPU."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
import torch.nn.functional as F
from torch import Tensor

from ugmmt.backends.general.network import FARTHEST, Logits, Reach, Step
from ugmmt.nn.equations import uncertainty

# Only as `Graph.product` and the conversion use them. Levels stay floats, round a zero of 0.
_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Abs": torch.abs,
    "Add": torch.add,
    "Div": torch.div,
    "Expand": lambda zero, _: zero,
    "Identity": lambda values: values,
    "MatMul": torch.matmul,
    "MatMulIntegerToFloat": lambda levels, weights, _, scales, __: levels @ weights * scales,
    "Max": torch.maximum,
    "Mul": torch.mul,
    "QuantizeLinear": lambda rows, steps, _: (rows / steps).round(),
    "ReduceMax": lambda rows, _: rows.amax(-1, keepdim=True),
    "Reshape": lambda steps, _: steps,
    "Shape": lambda steps: steps,
    "SimplifiedLayerNormalization": lambda rows, gain: F.rms_norm(rows, gain.shape, gain, 1e-6),
}
_KEYS_AT_ONCE = 100_000


class Gpu:
    rows, threads = 512, 1

    def __init__(self, device: str) -> None:
        self._device = device

    def graph(self, path: Path) -> Callable[..., list[Tensor]]:
        graph = onnx.load(path).graph
        constants = {
            each.name: self.array(onnx.numpy_helper.to_array(each)).float()
            for each in graph.initializer
        }
        nodes = [(_OPERATORS[n.op_type], list(n.input), n.output[0]) for n in graph.node]
        inputs, outputs = ([each.name for each in ends] for ends in (graph.input, graph.output))

        def run(*given: Tensor) -> list[Tensor]:
            values = constants | dict(zip(inputs, given, strict=True))
            for operator, operands, result in nodes:
                values[result] = operator(*(values[name] for name in operands))
            return [values[name] for name in outputs]

        return run

    def array(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, device=self._device)

    def numpy(self, values: Tensor) -> np.ndarray:
        return values.cpu().numpy()

    def cache(self, layers: int, slots: int, width: int) -> Tensor:
        return torch.empty(layers, slots, width, dtype=torch.bfloat16, device=self._device)

    def keep(self, cache: Tensor, slots: np.ndarray, projected: Tensor) -> None:
        cache[self.array(slots)] = projected[:, -cache.size(1) :].bfloat16()

    def attend(
        self, projected: Tensor, cache: Tensor, reach: Reach, heads: int, bias: Tensor | None
    ) -> Tensor:
        places = torch.arange(int(reach.lengths.max()), device=self._device)
        slots, *of_rows = map(self.array, reach)
        columns = projected[:, : cache.size(1) // 2], *(each[:, None] for each in of_rows)
        pieces = (each.split(max(1, _KEYS_AT_ONCE // len(places))) for each in columns)
        found = []
        for queries, starts, lengths, positions in zip(*pieces, strict=True):
            kept = cache[slots[starts + torch.minimum(places, lengths - 1)]].float()
            keys, values = kept.unflatten(2, (2, heads, -1)).unbind(2)
            scores = torch.einsum("rhd,rkhd->rkh", queries.unflatten(1, (heads, -1)), keys)
            if bias is not None:
                scores += bias[(places - positions).clamp(-FARTHEST, FARTHEST) + FARTHEST]
            weights = scores.masked_fill((places >= lengths)[..., None], -torch.inf).softmax(1)
            found.append(torch.einsum("rkh,rkhd->rhd", weights, values).flatten(1))
        return torch.cat(found)

    def feed(self, units: Tensor, step: Tensor, levels: Tensor) -> Tensor:
        return units.relu() @ levels.float() * step

    def read(self, logits: Logits, given: np.ndarray, count: int) -> Step:
        values = logits.product * logits.step + logits.offset + logits.bias
        logs = values.log_softmax(1)
        best, tokens = logs.topk(count)
        chosen = logs.gather(1, self.array(given).long()[:, None])[:, 0]
        figures = torch.stack([chosen, uncertainty(values), -(logs.exp() * logs).sum(1)], 1)
        return Step(*map(self.numpy, (tokens, best, figures)))
