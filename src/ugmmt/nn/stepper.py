"""The Transformer's decoder, a token at a time: fast twins of its whole pass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ugmmt.nn.kernels.attention import Spans, attend_in_spans
from ugmmt.nn.layers import attend, split_heads

# Dropping finished sentences copies the memory, so it waits until a fair share have finished.
_COMPACT_BELOW = 0.75
_FIRST_ROOM_A_SENTENCE = 48


class TransformerStepper(ABC):
    """Caches each hypothesis's keys and values. A sentence's hypotheses share its memory's."""

    def __init__(
        self,
        embed: Callable[[Tensor, int], Tensor],
        layers: Iterable[Any],
        last_norm: nn.Module,
        memory: Tensor,
        real: Tensor,
    ) -> None:
        """`real` is [sentences, source width]: where the memory is no padding."""
        self._embed = embed
        self._layers = list(layers)
        self._last_norm = last_norm
        self._position = 0
        self._remember(memory, real)

    def step(self, tokens: Tensor) -> Tensor:
        states = self._embed(tokens, self._position)
        for number, layer in enumerate(self._layers):
            states = layer.residual(states, partial(self._attend_to_past, number), layer.self_norm)
            states = layer.residual(
                states, partial(self._attend_to_memory, number), layer.cross_norm
            )
            states = layer.residual(states, layer.feed, layer.feed_norm)
        self._position += 1
        return self._last_norm(states)

    @abstractmethod
    def reorder(self, parents: Tensor) -> None: ...

    @abstractmethod
    def _remember(self, memory: Tensor, real: Tensor) -> None: ...

    @abstractmethod
    def _attend_to_past(self, number: int, states: Tensor) -> Tensor: ...

    @abstractmethod
    def _attend_to_memory(self, number: int, states: Tensor) -> Tensor: ...


class KernelStepper(TransformerStepper):
    """Keys and values stay where they were written, and each hypothesis lists its own."""

    def _remember(self, memory: Tensor, real: Tensor) -> None:
        sentences, _, width = memory.shape
        self._memory = [layer.cross_memory(memory).flatten(0, 1) for layer in self._layers]
        self._in_memory = Spans.of(real[:, None])
        room = sentences * _FIRST_ROOM_A_SENTENCE
        self._caches = [memory.new_empty(room, 2 * width) for _ in self._layers]
        self._written = slice(0, 0)
        self._ancestors = torch.empty(sentences, 0, dtype=torch.long)

    def step(self, tokens: Tensor) -> Tensor:
        start, count, length = self._written.stop, len(tokens), self._position + 1
        self._written = slice(start, start + count)
        while self._written.stop > len(self._caches[0]):
            self._caches = [torch.cat([cache, torch.empty_like(cache)]) for cache in self._caches]
        numbers = torch.arange(count)[:, None]
        self._ancestors = torch.cat([self._ancestors, start + numbers], 1)
        bounds = torch.cat([numbers * length, torch.full_like(numbers, length)], 1)
        self._in_past = Spans(bounds, self._ancestors.flatten())
        return super().step(tokens)

    def reorder(self, parents: Tensor) -> None:
        self._ancestors = self._ancestors.index_select(0, parents)
        self._in_memory = Spans(self._in_memory.bounds.index_select(0, parents))

    def _attend_to_past(self, number: int, states: Tensor) -> Tensor:
        layer, cache, width = self._layers[number], self._caches[number], states.size(1)
        projected = layer.self_in(states)
        cache[self._written] = projected[:, width:]
        return layer.self_out(self._attend(projected[:, :width], cache, self._in_past))

    def _attend_to_memory(self, number: int, states: Tensor) -> Tensor:
        layer = self._layers[number]
        query = layer.cross_query(states)
        return layer.cross_out(self._attend(query, self._memory[number], self._in_memory))

    def _attend(self, query: Tensor, keys_and_values: Tensor, spans: Spans) -> Tensor:
        heads = self._layers[0].heads
        key, value = keys_and_values.view(len(keys_and_values), 2, heads, -1).unbind(1)
        return attend_in_spans(query.view(len(query), heads, -1), key, value, spans).flatten(1)


class TensorStepper(TransformerStepper):
    """In PyTorch alone, for any device."""

    def _remember(self, memory: Tensor, real: Tensor) -> None:
        self._memory = [
            split_heads(layer.cross_memory(memory), layer.heads, parts=2) for layer in self._layers
        ]
        self._memory_mask = real[:, None, None]
        sentences, _, width = memory.shape
        # [position, hypothesis, key and value]
        self._caches = [memory.new_empty(0, sentences, 2 * width) for _ in self._layers]
        self._sentence = self._parents = self._cell = torch.arange(sentences, device=memory.device)
        self._cells_a_sentence = 1

    def step(self, tokens: Tensor) -> Tensor:
        states = super().step(tokens)
        self._parents = torch.arange(len(tokens), device=tokens.device)
        return states

    def reorder(self, parents: Tensor) -> None:
        self._parents = self._parents[parents]
        self._sentence = self._sentence[parents]
        alive, group, counts = self._sentence.unique_consecutive(
            return_inverse=True, return_counts=True
        )
        if len(alive) < _COMPACT_BELOW * len(self._memory_mask):
            self._memory = [(key[alive], value[alive]) for key, value in self._memory]
            self._memory_mask = self._memory_mask[alive]
            self._sentence = group
        rank = (
            torch.arange(len(parents), device=parents.device) - (counts.cumsum(0) - counts)[group]
        )
        self._cells_a_sentence = int(counts.max())
        self._cell = self._sentence * self._cells_a_sentence + rank

    def _attend_to_past(self, number: int, states: Tensor) -> Tensor:
        layer = self._layers[number]
        count, width = states.shape
        projected = layer.self_in(states)
        # One copy both reorders the cache and makes room in it.
        cache = states.new_empty(self._position + 1, count, 2 * width)
        torch.index_select(self._caches[number], 1, self._parents, out=cache[:-1])
        cache[-1] = projected[:, width:]
        self._caches[number] = cache
        (query,) = split_heads(projected[:, None, :width], layer.heads)
        key, value = split_heads(cache.transpose(0, 1), layer.heads, parts=2)
        return layer.self_out(attend(query, key, value, None).squeeze(1))

    def _attend_to_memory(self, number: int, states: Tensor) -> Tensor:
        """A sentence's hypotheses attend as if they were positions of one row."""
        layer, (key, value) = self._layers[number], self._memory[number]
        grid = states.new_zeros(len(key) * self._cells_a_sentence, states.size(1))
        grid.index_copy_(0, self._cell, layer.cross_query(states))
        (query,) = split_heads(grid.unflatten(0, (len(key), -1)), layer.heads)
        attended = attend(query, key, value, self._memory_mask)
        return layer.cross_out(attended.flatten(0, 1).index_select(0, self._cell))
