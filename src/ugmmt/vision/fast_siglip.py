"""SigLIP 2's two towers for a CPU: the fast twins of those in `encoders.py`.

Products run in int8, and each layer merges the patches that are most alike (Bolya et al. 2023).
The vectors suit comparing pictures with texts. A fusion gets the exact ones that it learnt from.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from safetensors import safe_open
from torch import Tensor

from ugmmt.store import hub
from ugmmt.vision.int8 import Int8Linear, is_supported
from ugmmt.vision.names import DEFAULT_ENCODER

_WIDTH, _HEADS, _SIDE, _PATCH, _TEXT_LENGTH = 768, 12, 224, 16, 64
# How many of the 196 patches each layer merges away.
_MERGED = (8, 12, 16, 20, 20, 20, 16, 16, 12, 8, 4, 0)
# The same of a text's 64 tokens. Most are padding, which the first layers need whole.
_MERGED_OF_TEXT = (0, 0, 0, 8, 8, 8, 6, 4, 4, 4, 4, 8)
_PICTURES_AT_ONCE = 4

Merge = Callable[[Tensor, Tensor, Tensor, int], tuple[Tensor, Tensor]]


def has_fast_twin(encoder: str, device: torch.device) -> bool:
    return encoder == DEFAULT_ENCODER and is_supported(device)


class _Tower:
    def __init__(self, name: str) -> None:
        self._name, self._path = name, _downloaded("model.safetensors")
        self._layers = [_Layer(self, f"encoder.layers.{n}") for n in range(len(_MERGED))]

    def tensor(self, name: str) -> Tensor:
        # Opened each time, so that what has been quantised does not stay mapped.
        with safe_open(self._path, "pt") as file:
            weight: Tensor = file.get_tensor(f"{self._name}.{name}").clone()
        return weight

    def pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")


class _Layer:
    def __init__(self, tower: _Tower, name: str) -> None:
        self._norms = [tower.pair(f"{name}.layer_norm{n}") for n in (1, 2)]
        parts = [tower.pair(f"{name}.self_attn.{part}_proj") for part in "qkv"]
        self._attention_in = Int8Linear(*map(torch.cat, zip(*parts, strict=True)))
        self._attention_out = Int8Linear(*tower.pair(f"{name}.self_attn.out_proj"))
        self._feed_in, self._feed_out = (
            Int8Linear(*tower.pair(f"{name}.mlp.fc{n}")) for n in (1, 2)
        )

    def __call__(
        self, states: Tensor, sizes: Tensor, merged: int, merge: Merge
    ) -> tuple[Tensor, Tensor]:
        """`sizes` [rows, tokens, 1] counts the patches that each token stands for."""
        query, key, value = self._attention_in(_norm(states, self._norms[0])).chunk(3, -1)
        states = states + self._attention_out(_attend(query, key, value, sizes))
        if merged:
            states, sizes = merge(states, sizes, key, merged)
        # The exact GELU is within 0.0005 of SigLIP's approximation, and three times as fast.
        hidden = F.gelu(self._feed_in(_norm(states, self._norms[1])))
        return states + self._feed_out(hidden), sizes


class FastPictureEncoder(_Tower):
    TOWER = "fast-picture-2"
    """Its vectors' name in the cache. Change it whenever they would change."""

    def __init__(self) -> None:
        super().__init__("vision_model")
        self._patches = self.pair("embeddings.patch_embedding")
        self._positions = self.tensor("embeddings.position_embedding.weight")
        self._last_norm, self._head_norm = self.pair("post_layernorm"), self.pair("head.layernorm")
        weight, bias = (self.tensor(f"head.attention.in_proj_{n}") for n in ("weight", "bias"))
        self._query = F.linear(self.tensor("head.probe"), weight[:_WIDTH], bias[:_WIDTH])
        self._keys_and_values = weight[_WIDTH:], bias[_WIDTH:]
        self._head = [self.pair(f"head.{n}") for n in ("attention.out_proj", "mlp.fc1", "mlp.fc2")]

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Image.Image]) -> np.ndarray:
        """Return [pictures, width] float16."""
        resized = [
            np.asarray(p.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)) for p in pictures
        ]
        pixels = torch.from_numpy(np.stack(resized)).permute(0, 3, 1, 2) / 127.5 - 1
        return torch.cat(list(map(self._encode, pixels.split(_PICTURES_AT_ONCE)))).half().numpy()

    def _encode(self, pixels: Tensor) -> Tensor:
        states = F.conv2d(pixels, *self._patches, _PATCH).flatten(2).mT + self._positions
        sizes = torch.ones(*states.shape[:2], 1)
        for layer, merged in zip(self._layers, _MERGED, strict=True):
            states, sizes = layer(states, sizes, merged, _merge)
        key, value = F.linear(_norm(states, self._last_norm), *self._keys_and_values).chunk(2, -1)
        out, feed_in, feed_out = self._head
        pooled = F.linear(_attend(self._query.expand(len(key), 1, -1), key, value, sizes), *out)
        hidden = F.gelu(F.linear(_norm(pooled, self._head_norm), *feed_in), approximate="tanh")
        return (pooled + F.linear(hidden, *feed_out))[:, 0]


class FastCaptionEncoder(_Tower):
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        super().__init__("text_model")
        self._tokenizer = Tokenizer.from_file(str(_downloaded("tokenizer.json")))
        self._tokenizer.enable_padding(length=_TEXT_LENGTH)
        self._tokenizer.enable_truncation(_TEXT_LENGTH)
        self._positions = self.tensor("embeddings.position_embedding.weight")
        self._last_norm, self._head = self.pair("final_layer_norm"), self.pair("head")

    @torch.inference_mode()
    def __call__(self, captions: Sequence[str]) -> np.ndarray:
        """Return [captions, width] float16. SigLIP learnt with full padding and no mask."""
        tokens = torch.tensor([each.ids for each in self._tokenizer.encode_batch(list(captions))])
        with safe_open(self._path, "pt") as file:  # Only the rows that are used leave the disk.
            states = file.get_tensor(f"{self._name}.embeddings.token_embedding.weight")[tokens]
        states, sizes = states + self._positions, torch.ones(*tokens.shape, 1)
        for layer, merged in zip(self._layers, _MERGED_OF_TEXT, strict=True):
            states, sizes = layer(states, sizes, merged, _merge_all_but_last)
        return F.linear(_norm(states[:, -1], self._last_norm), *self._head).half().numpy()


def _downloaded(file: str) -> Path:
    from huggingface_hub import hf_hub_download

    def read(options: dict[str, Any]) -> Path:
        offline = options.get("local_files_only", False)
        return Path(hf_hub_download(DEFAULT_ENCODER, file, local_files_only=offline))

    return hub.load(DEFAULT_ENCODER, read)


def _norm(states: Tensor, weight_and_bias: tuple[Tensor, Tensor]) -> Tensor:
    return F.layer_norm(states, (_WIDTH,), *weight_and_bias, eps=1e-6)


def _attend(query: Tensor, key: Tensor, value: Tensor, sizes: Tensor) -> Tensor:
    """A merged token draws the attention of all its patches."""
    query, key, value = (x.unflatten(-1, (_HEADS, -1)).transpose(1, 2) for x in (query, key, value))
    attended = F.scaled_dot_product_attention(query, key, value, sizes.log().mT[:, None])
    return attended.transpose(1, 2).flatten(2)


def _merge(states: Tensor, sizes: Tensor, keys: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Average into odd tokens the `count` even ones whose keys are most like one of theirs."""
    keys = F.normalize(keys, dim=-1)
    likeness, partners = (keys[:, ::2] @ keys[:, 1::2].mT).max(-1, keepdim=True)
    order = likeness.argsort(dim=1, descending=True, stable=True)
    leaving, staying = order[:, :count], order[:, count:]
    into = partners.gather(1, leaving)

    def summed(values: Tensor) -> Tensor:
        even, odd = values[:, ::2], values[:, 1::2]
        joining = even.take_along_dim(leaving, 1)
        odd = odd.scatter_add(1, into.expand_as(joining), joining)
        return torch.cat([even.take_along_dim(staying, 1), odd], 1)

    merged_sizes = summed(sizes)
    return summed(states * sizes) / merged_sizes, merged_sizes


def _merge_all_but_last(
    states: Tensor, sizes: Tensor, keys: Tensor, count: int
) -> tuple[Tensor, Tensor]:
    """A text's vector is read from its last token."""
    merged, merged_sizes = _merge(states[:, :-1], sizes[:, :-1], keys[:, :-1], count)
    return torch.cat([merged, states[:, -1:]], 1), torch.cat([merged_sizes, sizes[:, -1:]], 1)
