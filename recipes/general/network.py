"""T5 with LoRA adapters, the added letters and a learnt logit offset, arranged for one CPU core."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import T5ForConditionalGeneration

from ugmmt.backends.general.vocabulary import ADDED_LETTERS

RANK = 16
SUBWORDS = 32_000
PAD, UNKNOWN = 0, 2


class Int8Matrix:
    """A frozen matrix, multiplied in int8 with a scale for each token, as the engine does."""

    def __init__(self, weight: Tensor) -> None:
        # Seven bits, because AVX2 adds pairs of products in 16.
        scales = weight.abs().amax(1).double().clamp_min(1e-9) / 63
        zeros = torch.zeros(len(weight), dtype=torch.long)
        quantised = torch.quantize_per_channel(weight.contiguous(), scales, zeros, 0, torch.qint8)
        self._packed = torch.ops.quantized.linear_prepack(quantised, None)

    def __call__(self, states: Tensor) -> Tensor:
        size = states.abs().amax(-1, keepdim=True).clamp_min_(1e-20)
        return torch.ops.quantized.linear_dynamic(states / size, self._packed, False).mul_(size)


class FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, matrix: Int8Matrix, transposed: Int8Matrix) -> Tensor:
        context.transposed = transposed
        return matrix(states)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(gradient), None, None


class ActiveUnits(torch.autograd.Function):
    """The positive values of a product, as `embedding_bag` takes them: units, offsets, values."""

    @staticmethod
    def forward(
        context: Any, states: Tensor, matrix: Int8Matrix, weight: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        values = matrix(states)
        active = torch.from_numpy((values.numpy() > 0).ravel().nonzero()[0])
        offsets = torch.searchsorted(active, torch.arange(len(states)) * len(weight))
        units = active % len(weight)
        context.save_for_backward(units, offsets, weight)
        return units, offsets, values.view(-1)[active]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        units, offsets, weight = context.saved_tensors
        return _sparse_product(units, offsets, gradients[2], weight), None, None


def _sparse_product(units: Tensor, offsets: Tensor, values: Tensor, rows: Tensor) -> Tensor:
    return F.embedding_bag(units, rows, offsets, mode="sum", per_sample_weights=values)


class Adapted(nn.Module):
    """A frozen matrix plus `scale * up @ down.T`."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        # T5's matrices differ twentyfold in size, so each learns in proportion to its own.
        self.scale = float(weight.std()) / RANK**0.5
        self.down = nn.Parameter(torch.randn(weight.size(1), RANK))
        self.up = nn.Parameter(torch.zeros(weight.size(0), RANK))


class AdaptedLinear(Adapted):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear.weight)
        self._matrices = Int8Matrix(linear.weight), Int8Matrix(linear.weight.T)

    def forward(self, states: Tensor) -> Tensor:
        flat = states.flatten(0, -2)
        frozen = FrozenProduct.apply(flat, *self._matrices)
        adapted = frozen.addmm_(flat @ self.down * self.scale, self.up.T)
        return adapted.view(*states.shape[:-1], -1)


class SparseFeedForward(nn.Module):
    """Few of T5's ReLU units fire for a token, so three of the four products skip the rest."""

    def __init__(self, dense: Any) -> None:
        super().__init__()
        self._first = Int8Matrix(dense.wi.weight), dense.wi.weight.data
        self._second = dense.wo.weight.T.contiguous()
        self.wo = Adapted(dense.wo.weight)

    def forward(self, states: Tensor) -> Tensor:
        active = ActiveUnits.apply(states.flatten(0, -2), *self._first)
        low = _sparse_product(*active, self.wo.down) * self.wo.scale
        return _sparse_product(*active, self._second).addmm(low, self.wo.up.T).view_as(states)


class Network(nn.Module):
    def __init__(self, backbone: str, revision: str) -> None:
        super().__init__()
        torch.backends.quantized.engine = "onednn"
        t5 = T5ForConditionalGeneration.from_pretrained(backbone, revision=revision)
        t5.requires_grad_(False).eval()
        self.encoder, self.decoder = t5.encoder, t5.decoder
        for module in list(self.modules()):
            if hasattr(module, "DenseReluDense"):
                module.DenseReluDense = SparseFeedForward(module.DenseReluDense)
            elif hasattr(module, "q"):
                for name in "qkvo":
                    setattr(module, name, AdaptedLinear(getattr(module, name)))

        self._embeddings = t5.shared.weight.data[:SUBWORDS]
        self._size = float(self._embeddings.std())
        self._width = self._embeddings.size(1)
        # T5 reads and writes <unk> for these letters, so each starts from there.
        self.letters_in = nn.Parameter(torch.randn(len(ADDED_LETTERS), self._width) * 0.2)
        self.letters_out = nn.Parameter(torch.zeros(len(ADDED_LETTERS), self._width))
        self._mean = self._embeddings.mean(0)
        head = (self._embeddings - self._mean) * self._width**-0.5
        self._head = Int8Matrix(head), Int8Matrix(head.T)
        # The offset moves all of a step's logits alike: it changes u, and no probability.
        self.offset_weight = nn.Parameter(torch.zeros(self._width))
        self.offset_bias = nn.Parameter(torch.full((1,), 0.5))

    def _added(self) -> dict[str, Tensor]:
        unknown = self._embeddings[UNKNOWN]
        letters_out = unknown - self._mean + self.letters_out * self._size
        return {
            "letters.embedding": unknown + self.letters_in * self._size,
            "letters.projection": letters_out * self._width**-0.5,
            "offset.weight": self.offset_weight,
            "offset.bias": self.offset_bias * 10,
        }

    def forward(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Return the logits of the target tokens that are not padding. [tokens, vocabulary]"""
        added = self._added()

        def embed(tokens: Tensor) -> Tensor:
            letters = added["letters.embedding"][(tokens - SUBWORDS).clamp_min(0)]
            subwords = self._embeddings[tokens.clamp_max(SUBWORDS - 1)]
            return torch.where((tokens >= SUBWORDS)[..., None], letters, subwords)

        mask = sources != PAD
        memory = self.encoder(inputs_embeds=embed(sources), attention_mask=mask)[0]
        states = self.decoder(
            inputs_embeds=embed(F.pad(targets[:, :-1], (1, 0), value=PAD)),
            encoder_hidden_states=memory,
            encoder_attention_mask=mask,
            use_cache=False,
        )[0][targets != PAD]
        subwords = FrozenProduct.apply(states, *self._head)
        logits = torch.cat([subwords, states @ added["letters.projection"].T], -1)
        logits[:, UNKNOWN] = -100
        return logits + (states @ added["offset.weight"] + added["offset.bias"])[:, None]

    @torch.no_grad()
    def adapter(self) -> dict[str, Tensor]:
        """Return what `ugmmt.backends.general.conversion` merges into the backbone."""
        weights = self._added()
        for name, module in self.named_modules():
            if isinstance(module, Adapted):
                weights[f"{name}.up"] = module.up * module.scale * 64
                weights[f"{name}.down"] = module.down.T / 64  # Both stay in float16's normal range.
        return {name: weight.half().contiguous() for name, weight in weights.items()}
