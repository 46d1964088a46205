"""A frozen T5 with LoRA on every matrix, the added letters and a learnt logit offset."""

import json
import math
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from ugmmt.backends.general.adapter import Adapter
from ugmmt.backends.general.vocabulary import ADDED_LETTERS, Vocabulary
from ugmmt.training.general.products import FrozenMatrix

PAD, UNKNOWN = 0, 2
_BUCKETS, _FARTHEST = 32, 128
_UNSEEN = -1e4

Weights = dict[str, Tensor]


class Adapted(nn.Module):
    """Frozen matrices that read the same states, plus `up @ down`, as one product."""

    def __init__(self, weights: Weights, names: list[str], rank: int) -> None:
        super().__init__()
        matrices = [weights.pop(name) for name in names]
        self.names, self._frozen = names, FrozenMatrix(torch.cat(matrices))
        # T5's matrices differ twentyfold in size, so each learns in proportion to its own.
        self._scale = torch.cat([each.std().expand(len(each), 1) for each in matrices]) / rank**0.5
        self.down = nn.Parameter(torch.randn(rank, matrices[0].size(1)))
        self.up = nn.Parameter(torch.zeros(len(self._scale), rank))

    def forward(self, states: Tensor) -> Tensor:
        return self._frozen(states).addmm_(states @ self.down.T, (self.up * self._scale).T)

    def factors(self) -> dict[str, tuple[Tensor, Tensor]]:
        ups = (self.up * self._scale).chunk(len(self.names))
        return {name: (up, self.down) for name, up in zip(self.names, ups, strict=True)}


class Attention(nn.Module):
    def __init__(self, weights: Weights, layer: str, kind: str, heads: int, rank: int) -> None:
        super().__init__()
        self._heads, self._norm = heads, weights[f"{layer}.layer_norm"]
        groups = ("qkv", "o") if kind == "SelfAttention" else ("q", "kv", "o")
        *reading, self.out = (
            Adapted(weights, [f"{layer}.{kind}.{part}" for part in group], rank) for group in groups
        )
        self.reading = nn.ModuleList(reading)

    def forward(self, states: Tensor, bias: Tensor, memory: Tensor | None = None) -> Tensor:
        """States are [rows * length, width], and the bias is [rows, heads, queries, keys]."""
        normed, width = _normed(states, self._norm), self.out.down.size(1)
        queries, keys, values = (
            part.reshape(len(bias), -1, self._heads, width // self._heads).transpose(1, 2)
            for matrix, read in zip(self.reading, (normed, memory), strict=False)
            for part in matrix(read).split(width, -1)
        )
        mixed = (queries @ keys.mT + bias).softmax(-1) @ values
        return states + self.out.forward(mixed.transpose(1, 2).reshape(-1, width))


class FeedForward(nn.Module):
    def __init__(self, weights: Weights, layer: str, rank: int) -> None:
        super().__init__()
        self._norm = weights[f"{layer}.layer_norm"]
        self.wi = Adapted(weights, [f"{layer}.DenseReluDense.wi"], rank)
        self.wo = Adapted(weights, [f"{layer}.DenseReluDense.wo"], rank)

    def forward(self, states: Tensor) -> Tensor:
        return states + self.wo.forward(self.wi(_normed(states, self._norm)).relu_())


class Stack(nn.Module):
    def __init__(self, weights: Weights, side: str, layers: int, heads: int, rank: int) -> None:
        super().__init__()
        self._decodes, self._norm = side == "decoder", weights[f"{side}.final_layer_norm"]
        self._positions = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"]
        kinds = ["SelfAttention", "EncDecAttention"][: 1 + self._decodes]
        self.layers = nn.ModuleList()
        for block in (f"{side}.block.{number}.layer" for number in range(layers)):
            for number, kind in enumerate(kinds):
                self.layers.append(Attention(weights, f"{block}.{number}", kind, heads, rank))
            self.layers.append(FeedForward(weights, f"{block}.{len(kinds)}", rank))

    def forward(self, embedded: Tensor, padding: Tensor, memory: Tensor | None = None) -> Tensor:
        """`padding` is the source's, as a bias: [rows, 1, 1, length]."""
        bias = self._position_bias(embedded.size(1))
        bias = bias.expand(len(padding), -1, -1, -1) if self._decodes else bias + padding
        arguments = [(bias,), (padding, memory), ()] if self._decodes else [(bias,), ()]
        states = embedded.flatten(0, 1)
        for number, layer in enumerate(self.layers):
            states = layer(states, *arguments[number % len(arguments)])
        return _normed(states, self._norm)

    def _position_bias(self, length: int) -> Tensor:
        """Near distances have a bucket each, and far ones share buckets that widen."""
        places = torch.arange(length, device=self._positions.device)
        ahead = places[None] - places[:, None]
        count = _BUCKETS if self._decodes else _BUCKETS // 2
        distance, exact = ahead.abs(), count // 2
        far = (distance.clamp_min(1) / exact).log() / math.log(_FARTHEST / exact) * exact
        buckets = distance.where(distance < exact, (exact + far.long()).clamp_max(count - 1))
        if self._decodes:
            return self._positions[buckets].permute(2, 0, 1).masked_fill(ahead > 0, _UNSEEN)
        return self._positions[buckets + count * (ahead > 0)].permute(2, 0, 1)


class Network(nn.Module):
    def __init__(
        self,
        backbone: Path,
        vocabulary: Vocabulary,
        rank: int,
        parent: Adapter | None = None,
        device: torch.device | str = "cpu",
    ) -> None:
        """A `parent` is merged into the frozen weights, and is part of the resulting adapter."""
        super().__init__()
        config = json.loads((backbone / "config.json").read_text("utf-8"))
        weights = {
            name.removesuffix(".weight"): weight.float().to(device)
            for name, weight in load_file(backbone / "model.safetensors").items()
        }
        self._parent = parent
        for name, (up, down) in parent.factors.items() if parent else ():
            weights[name] = weights[name] + torch.from_numpy(up @ down).to(device)
        sizes = config["num_layers"], config["num_heads"], rank
        self.encoder, self.decoder = (Stack(weights, s, *sizes) for s in ("encoder", "decoder"))

        self._embeddings = weights["shared"][: len(vocabulary.tokens) - len(ADDED_LETTERS)]
        self._size, width = float(self._embeddings.std()), self._embeddings.size(1)
        head = (self._embeddings - self._embeddings.mean(0)) * width**-0.5
        # In int8 the gradient would lose the many unlikely tokens.
        self._head = FrozenMatrix(head, exact_gradient=True)
        # T5 reads and writes <unk> for the added letters, so each starts from there.
        self._first = {
            "letters.embedding": self._embeddings[UNKNOWN],
            "letters.projection": head[UNKNOWN],
            "offset.weight": head.new_zeros(1),
            "offset.bias": head.new_full((1,), 5),
        }
        if parent:
            self._first = {name: head.new_tensor(each) for name, each in parent.added.items()}
        self.letters_in = nn.Parameter(torch.randn(len(ADDED_LETTERS), width) * 0.2 * (not parent))
        self.letters_out = nn.Parameter(torch.zeros(len(ADDED_LETTERS), width))
        self.offset_weight = nn.Parameter(torch.zeros(width))
        self.offset_bias = nn.Parameter(torch.zeros(1))
        self.to(device)

    def forward(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of the target tokens that are not padding, and each one's offset.

        The offset moves all of a step's logits alike: it changes u, and no probability.
        """
        added, subwords = self._added(), len(self._embeddings)

        def embed(tokens: Tensor) -> Tensor:
            letters = F.embedding((tokens - subwords).clamp_min(0), added["letters.embedding"])
            known = self._embeddings[tokens.clamp_max(subwords - 1)]
            return letters.where((tokens >= subwords)[..., None], known)

        padding = (sources == PAD)[:, None, None] * _UNSEEN
        memory = self.encoder(embed(sources), padding)
        states = self.decoder(embed(F.pad(targets[:, :-1], (1, 0), value=PAD)), padding, memory)
        states = states[targets.flatten() != PAD]
        logits = torch.cat([self._head(states), states @ added["letters.projection"].T], -1)
        logits.detach()[:, UNKNOWN] = -100
        return logits, states @ added["offset.weight"] + added["offset.bias"]

    @torch.no_grad()
    def adapter(self) -> Adapter:
        factors = {
            name: (up.cpu().numpy(), down.detach().cpu().numpy())
            for module in self.modules()
            if isinstance(module, Adapted)
            for name, (up, down) in module.factors().items()
        }
        own = Adapter(factors, {name: each.cpu().numpy() for name, each in self._added().items()})
        return own.after(self._parent) if self._parent else own

    def _added(self) -> Weights:
        learnt = {
            "letters.embedding": self.letters_in * self._size,
            "letters.projection": self.letters_out * self._size * len(self.offset_weight) ** -0.5,
            "offset.weight": self.offset_weight,
            "offset.bias": self.offset_bias * 10,
        }
        return {name: self._first[name] + each for name, each in learnt.items()}


def _normed(states: Tensor, weight: Tensor) -> Tensor:
    size = torch.linalg.vector_norm(states, dim=-1, keepdim=True)
    return states * (size.square() / len(weight) + 1e-6).rsqrt() * weight
