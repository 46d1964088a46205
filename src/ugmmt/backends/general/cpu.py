"""The network's machine on a CPU: ONNX Runtime for the dense products, and kernels for the rest."""

import numpy as np

from ugmmt.backends.general.network import FARTHEST, Logits, Reach, Step
from ugmmt.devices import usable_cores
from ugmmt.graphs.running import Session
from ugmmt.nn.kernels.compiled import built, call

_HEAD_SIZE = 64


class PlainCpu:
    """For an install that had no C compiler."""

    rows = 64
    graph = Session

    def __init__(self) -> None:
        self.threads = usable_cores()

    def array(self, values: np.ndarray) -> np.ndarray:
        return values

    numpy = array

    def cache(self, layers: int, slots: int, width: int) -> np.ndarray:
        """Reading it is what attention costs, so it holds bfloat16."""
        return np.empty((layers, slots, width), np.uint16)

    def keep(self, cache: np.ndarray, slots: np.ndarray, projected: np.ndarray) -> None:
        bits = projected[:, -cache.shape[1] :].view(np.uint32)
        cache[slots] = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16

    def attend(
        self,
        projected: np.ndarray,
        cache: np.ndarray,
        reach: Reach,
        heads: int,
        bias: np.ndarray | None,
    ) -> np.ndarray:
        width = cache.shape[1] // 2
        queries = projected[:, :width].reshape(len(projected), heads, -1)
        out = np.empty_like(queries)
        # Rows that attend to one list follow each other.
        firsts = np.flatnonzero(np.diff(reach.starts, prepend=-1))
        for rows in map(slice, firsts, [*firsts[1:], None]):
            lengths, start = reach.lengths[rows, None], reach.starts[rows.start]
            places = np.arange(lengths.max())
            kept = np.left_shift(cache[reach.slots[start + places]], 16, dtype=np.uint32)
            keys, values = kept.view(np.float32).reshape(len(kept), 2, heads, -1).swapaxes(0, 1)
            scores = queries[rows].swapaxes(0, 1) @ keys.transpose(1, 2, 0)
            if bias is not None:
                distances = places - reach.positions[rows, None]
                scores += bias.T[:, distances.clip(-FARTHEST, FARTHEST) + FARTHEST]
            weights = _softmax(np.where(places < lengths, scores, -np.inf))
            out[rows] = (weights @ values.swapaxes(0, 1)).swapaxes(0, 1)
        return out.reshape(len(out), width)

    def feed(self, units: np.ndarray, step: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return np.array([row[row > 0] @ levels[row > 0] for row in units]) * step

    def read(self, logits: Logits, given: np.ndarray, count: int) -> Step:
        values = logits.product * logits.step + logits.offset + logits.bias
        # u = V / S, with S = Σ(ReLU(z) + 1): `nn.equations.uncertainty`, without PyTorch.
        uncertainty = 1 / (1 + np.maximum(values, 0).mean(1))
        probabilities = _softmax(values)
        values += np.log(probabilities.max(1, keepdims=True)) - values.max(1, keepdims=True)
        tokens = np.argpartition(-values, count)[:, :count]
        best = np.take_along_axis(values, tokens, 1)
        order = np.argsort(-best, kind="stable")
        figures = (
            values[np.arange(len(given)), given],
            uncertainty,
            -np.vecdot(probabilities, values),
        )
        tokens, best = (np.take_along_axis(each, order, 1) for each in (tokens, best))
        return Step(tokens, best, np.stack(figures, 1))


class Cpu(PlainCpu):
    def keep(self, cache: np.ndarray, slots: np.ndarray, projected: np.ndarray) -> None:
        call("keep_rows", cache, slots, projected, *projected.shape, cache.shape[1])

    def attend(
        self,
        projected: np.ndarray,
        cache: np.ndarray,
        reach: Reach,
        heads: int,
        bias: np.ndarray | None,
    ) -> np.ndarray:
        if cache.shape[1] != 2 * heads * _HEAD_SIZE:
            return super().attend(projected, cache, reach, heads, bias)
        out = np.empty((len(projected), cache.shape[1] // 2), np.float32)
        scores = np.empty((heads, reach.lengths.max()), np.float32)
        read = projected, *projected.shape, cache, *reach, bias, FARTHEST, heads
        call("attend_slots", *read, scores, out)
        return out

    def feed(self, units: np.ndarray, step: np.ndarray, levels: np.ndarray) -> np.ndarray:
        out = np.zeros((len(units), levels.shape[1]), np.float32)
        call("feed_active", units, step, len(units), levels, *levels.shape, out)
        return out

    def read(self, logits: Logits, given: np.ndarray, count: int) -> Step:
        rows = len(given)
        best, figures = np.empty((rows, count), np.float32), np.empty((rows, 3), np.float32)
        step = Step(np.zeros((rows, count), np.int32), best, figures)
        call("read_logits", *logits, *logits.product.shape, given.astype(np.int32), count, *step)
        return step


def this_cpu() -> PlainCpu:
    return Cpu() if built() else PlainCpu()


def _softmax(scores: np.ndarray) -> np.ndarray:
    # The floor keeps denormal numbers, which are slow, out of the products.
    weights = np.exp(np.maximum(scores - scores.max(-1, keepdims=True), -60))
    return np.divide(weights, weights.sum(-1, keepdims=True), out=weights)
