"""A Hugging Face decoder, a token at a time."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


class PretrainedStepper:
    """Keeps transformers' own cache, and copies only the part of it that a reordering changes."""

    def __init__(self, decode: Callable[..., tuple[Tensor, Any]], memory: Tensor, mask: Tensor):
        self._decode, self._memory, self._mask = decode, memory, mask
        self._sentence = torch.arange(len(memory), device=memory.device)
        self._past: dict[str, Any] = {}

    def step(self, tokens: Tensor) -> Tensor:
        from transformers import Cache

        states, output = self._decode(
            tokens[:, None], self._memory, self._mask, use_cache=True, **self._past
        )
        # The decoder takes its cache under the name that it gives it, which differs by version.
        self._past = {name: part for name, part in output.items() if isinstance(part, Cache)}
        return states[:, 0]

    def reorder(self, parents: Tensor) -> None:
        (cache,) = self._past.values()
        if not torch.equal(parents, torch.arange(len(self._sentence), device=parents.device)):
            cache.self_attention_cache.reorder_cache(parents)
        sentence = self._sentence[parents]
        if not torch.equal(sentence, self._sentence):
            cache.cross_attention_cache.reorder_cache(parents)
            # Once its keys and values are cached, only the memory's shape is read.
            self._memory = self._memory[:1].expand(len(parents), -1, -1)
            self._sentence, self._mask = sentence, self._mask[parents]
