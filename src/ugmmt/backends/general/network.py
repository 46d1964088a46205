"""T5 on rows of tokens from any number of sentences, with no padding.

Each token's keys and values lie in a slot of a cache, and a row lists the slots that it attends
to. So hypotheses share their common past, and no row's result depends on the other rows.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from safetensors.numpy import load_file

TABLES = "tables.safetensors"
OWN, SOURCE, FEED = "SelfAttention", "EncDecAttention", "DenseReluDense"
SUBLAYERS = {"encoder": (OWN, FEED), "decoder": (OWN, SOURCE, FEED)}
FARTHEST = 128
"""From this distance on, T5 tells no positions apart."""
NEVER = -1000.0
"""Far below any real logit, and still finite for the entropy."""

# Enough for most jobs. Growing copies the slots, while those that are never used cost nothing.
_FIRST_SLOTS = 8192

Array = Any
"""NumPy's, or PyTorch's on a GPU."""
Slots = Sequence[int]


class Reach(NamedTuple):
    """Row r attends to `slots[starts[r] : starts[r] + lengths[r]]`. All are int32."""

    slots: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    positions: np.ndarray
    """Each row's own place among those."""

    @classmethod
    def of(cls, lists: Sequence[Slots], counts: Sequence[int], causal: bool = False) -> "Reach":
        """Each list serves that many rows, which stand at its last places."""
        sizes, rows = np.array(list(map(len, lists))), np.arange(sum(counts))
        starts, lengths = (np.repeat(each, counts) for each in (sizes.cumsum() - sizes, sizes))
        positions = lengths + rows - np.repeat(np.cumsum(counts), counts)
        slots = np.fromiter(chain.from_iterable(lists), np.int32)
        parts = starts, positions + 1 if causal else lengths, positions
        return cls(slots, *(each.astype(np.int32) for each in parts))


class Logits(NamedTuple):
    """Each row's are `product * step + offset + bias`."""

    product: Array
    step: Array
    offset: Array
    bias: Array


class Step(NamedTuple):
    """What the logits of some rows say."""

    tokens: np.ndarray
    """[rows, count]: the likeliest first."""
    log_probabilities: np.ndarray
    figures: np.ndarray
    """[rows, 3]: the log-probability of the row's given token, u, and the entropy."""


class Machine(Protocol):
    rows: int
    """How many make an efficient product."""
    threads: int

    def graph(self, path: Path) -> Callable[..., list[Array]]: ...

    def array(self, values: np.ndarray) -> Array: ...

    def numpy(self, values: Array) -> np.ndarray: ...

    def cache(self, layers: int, slots: int, width: int) -> Array: ...

    def keep(self, cache: Array, slots: np.ndarray, projected: Array) -> None:
        """Store the last columns, the keys and values, in one layer's cache."""

    def attend(
        self, projected: Array, cache: Array, reach: Reach, heads: int, bias: Array
    ) -> Array:
        """The first columns are the queries. `bias` is [distances, heads], or None."""

    def feed(self, units: Array, step: Array, levels: Array) -> Array:
        """Return `ReLU(units) @ levels * step`. In a row, about one unit in thirty is active."""

    def read(self, logits: Logits, given: np.ndarray, count: int) -> Step: ...


class Cache:
    """One thread's slots. It grows as it must."""

    def __init__(self, machine: Machine, layers: int, width: int) -> None:
        self._machine, self._free = machine, list[int]()
        self.layers = machine.cache(layers, 0, 2 * width)

    def take(self, count: int) -> list[int]:
        if count > len(self._free):
            old, (layers, size, width) = self.layers, self.layers.shape
            self.layers = self._machine.cache(layers, max(2 * size + count, _FIRST_SLOTS), width)
            self.layers[:, :size] = old
            self._free[:0] = reversed(range(size, self.layers.shape[1]))
        return [self._free.pop() for _ in range(count)]

    def release(self, slots: Slots) -> None:
        self._free += reversed(slots)


class Network:
    def __init__(self, folder: Path, machine: Machine) -> None:
        self.machine, tables = machine, load_file(folder / TABLES)
        self._embeddings = tables.pop("embeddings")
        self._tables = {name: machine.array(each) for name, each in tables.items()}
        self._heads = tables["encoder.bias"].shape[1]
        self._graphs = {
            name: [machine.graph(path) for path in sorted(folder.glob(f"{name}*.onnx"))]
            for name in (*SUBLAYERS, "memory", "head")
        }

    def cache(self) -> Cache:
        return Cache(self.machine, len(self._tables["decoder.feeds"]), self._embeddings.shape[1])

    def encode(
        self, cache: Cache, sources: Sequence[Sequence[int]]
    ) -> tuple[list[Slots], np.ndarray]:
        """Return for each source the slots that the decoder attends to, and all tokens' states."""
        lists = [cache.take(len(each)) for each in sources]
        reach, machine = Reach.of(lists, list(map(len, lists))), self.machine
        # Each layer's own keys are needed only once, so they all share one layer's slots.
        scratch = [cache.layers[0]] * len(cache.layers)
        states = self._run("encoder", list(chain.from_iterable(sources)), scratch, reach, reach)
        for layer, projected in zip(cache.layers, self._graphs["memory"][0](states), strict=True):
            machine.keep(layer, reach.slots, projected)
        return list(lists), machine.numpy(states)

    def decode(
        self, cache: Cache, tokens: Sequence[int], own: Reach, source: Reach
    ) -> tuple[Logits, np.ndarray]:
        """Each row reads one token, and keeps it in its own slot. Also return the last states."""
        states = self._run("decoder", tokens, cache.layers, own, source)
        product, step, offset = self._graphs["head"][0](states)
        return Logits(product, step, offset, self._tables["logit_bias"]), self.machine.numpy(states)

    def _run(
        self, side: str, tokens: Sequence[int], layers: Array, own: Reach, source: Reach
    ) -> Array:
        machine, graphs = self.machine, iter(self._graphs[side])
        slots, bias = own.slots[own.starts + own.positions], self._tables[f"{side}.bias"]
        states = machine.array(self._embeddings[list(tokens)].astype(np.float32))
        states, *projected = next(graphs)(states)
        for layer, levels in zip(layers, self._tables[f"{side}.feeds"], strict=True):
            for kind in SUBLAYERS[side]:
                if kind == FEED:
                    found = machine.feed(projected[0], projected[1], levels)
                elif kind == SOURCE:
                    found = machine.attend(projected[0], layer, source, self._heads, None)
                else:
                    machine.keep(layer, slots, projected[0])
                    found = machine.attend(projected[0], layer, own, self._heads, bias)
                states, *projected = next(graphs)(states, found)
        return states
