"""Merging the adapter into the backbone, and writing T5 as the graphs between its sublayers."""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from ugmmt.backends.engine.tokens import UNKNOWN
from ugmmt.backends.general.adapter import Adapter
from ugmmt.backends.general.network import FARTHEST, FEED, NEVER, SOURCE, SUBLAYERS, TABLES
from ugmmt.backends.general.vocabulary import ADDED_LETTERS, PAD, Vocabulary
from ugmmt.graphs.building import Graph, Value


def convert(backbone: Path, adapter: Path, vocabulary: Vocabulary, out: Path) -> None:
    """Write what `Network` reads, from a folder of T5's `config.json` and `model.safetensors`."""
    layers = json.loads((backbone / "config.json").read_text("utf-8"))["num_layers"]
    weights = _Merged(backbone / "model.safetensors", Adapter.load(adapter))
    added = weights.adapter.added
    subwords = weights["shared"][: -len(ADDED_LETTERS) + len(vocabulary.tokens)]

    tables: dict[str, np.ndarray] = {}
    for side, kinds in SUBLAYERS.items():
        sublayers = [
            f"{side}.block.{block}.layer.{number}.{kind}"
            for block in range(layers)
            for number, kind in enumerate(kinds)
        ]
        for number, pair in enumerate(pairwise([None, *sublayers, None])):
            _write_between(weights, side, *pair, out / f"{side}.{number:02}.onnx")
        feeds = [weights.feed(each).levels for each in sublayers if each.endswith(FEED)]
        tables |= {
            f"{side}.bias": _position_biases(weights, side),
            f"{side}.feeds": np.stack(feeds),
        }

    graph = Graph()
    memory = graph.input("memory", None, None)
    readers = (f"decoder.block.{block}.layer.1.{SOURCE}" for block in range(layers))
    projections = (graph.linear(memory, weights.joined(each, "kv")) for each in readers)
    graph.save(out / "memory.onnx", *projections)

    # The offset is the same for every token, so it changes u and no probability.
    head = (subwords - subwords.mean(0)) * subwords.shape[1] ** -0.5
    head = np.concatenate([head, added["letters.projection"]])
    bias = np.zeros(len(head), np.float32)
    bias[[vocabulary.ids[PAD], vocabulary.ids[UNKNOWN]]] = NEVER
    graph = Graph()
    states = graph.input("states", None, None)
    offset = graph("MatMul", states, added["offset.weight"][:, None])
    # A few states are a hundred times the rest, and would leave them two levels. Their weights
    # are small, so the two factors share the range (SmoothQuant, Xiao et al. 2023).
    gain = np.abs(weights["decoder.final_layer_norm"]).clip(1e-3)
    balance = np.sqrt(gain / head.std(0))
    logits = graph.product(graph("Div", states, balance), head * balance)
    graph.save(out / "head.onnx", *logits, graph("Add", offset, added["offset.bias"]))

    embeddings = np.concatenate([subwords, added["letters.embedding"]]).astype(np.float16)
    save_file(tables | {"embeddings": embeddings, "logit_bias": bias}, out / TABLES)


class _Feed(NamedTuple):
    """What each feed-forward unit adds to the states: `of_units * levels * of_states`."""

    levels: np.ndarray
    """[units, width] int8"""
    of_units: np.ndarray
    of_states: np.ndarray


class _Merged:
    def __init__(self, path: Path, adapter: Adapter) -> None:
        self._path, self.adapter = path, adapter
        self.feed = cache(self._feed)

    def __getitem__(self, name: str) -> np.ndarray:
        # Opened each time, so that what has been read does not stay mapped.
        with safe_open(self._path, "numpy") as file:
            weight: np.ndarray = file.get_tensor(f"{name}.weight")
        if name in self.adapter.factors:
            up, down = self.adapter.factors[name]
            weight = weight + up @ down
        return weight

    def joined(self, attention: str, parts: str) -> np.ndarray:
        return np.concatenate([self[f"{attention}.{part}"] for part in parts])

    def _feed(self, sublayer: str) -> _Feed:
        added = np.ascontiguousarray(self[f"{sublayer}.wo"].T)
        of_states = added.std(0).clip(1e-12)
        of_units = np.abs(added / of_states).max(1, keepdims=True).clip(1e-12) / 127
        return _Feed(np.rint(added / of_states / of_units).astype(np.int8), of_units, of_states)


def _write_between(
    weights: _Merged, side: str, before: str | None, after: str | None, path: Path
) -> None:
    """From the states and what one sublayer found, to new states and the next one's input."""
    graph = Graph()

    def normed(states: Value, name: str) -> Value:
        return graph("SimplifiedLayerNormalization", states, weights[name], epsilon=1e-6)

    states = graph.input("states", None, None)
    if before:
        found = graph.input("found", None, None)
        if before.endswith(FEED):
            change = graph("Mul", found, weights.feed(before).of_states)
        else:
            change = graph.linear(found, weights[f"{before}.o"])
        states = graph("Add", states, change)
    if after is None:
        graph.save(path, normed(states, f"{side}.final_layer_norm"))
        return
    inputs = normed(states, f"{after.rpartition('.')[0]}.layer_norm")
    projected: tuple[Value, ...]
    if after.endswith(FEED):
        # ReLU keeps positive factors, so the wide rows are never scaled.
        projected = graph.product(inputs, weights[f"{after}.wi"] * weights.feed(after).of_units)
    else:
        parts = "q" if after.endswith(SOURCE) else "qkv"
        projected = (graph.linear(inputs, weights.joined(after, parts)),)
    graph.save(path, states if before else graph("Identity", states), *projected)


def _position_biases(weights: _Merged, side: str) -> np.ndarray:
    """Return [distances, heads], from a key `FARTHEST` before its query to one as far after."""
    table = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"]
    signed = np.arange(-FARTHEST, FARTHEST + 1)
    # The encoder has half of its buckets for each direction. Half of those are exact.
    buckets = len(table) // 2 if side == "encoder" else len(table)
    distances, exact = np.abs(signed), buckets // 2
    share = np.log(np.maximum(distances, 1) / exact) / np.log(FARTHEST / exact)
    far = np.minimum(exact + (share * (buckets - exact) + 1e-6).astype(int), buckets - 1)
    rows = np.where(distances < exact, distances, far) + (len(table) - buckets) * (signed > 0)
    return np.ascontiguousarray(table[rows])
