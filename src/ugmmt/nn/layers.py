"""Transformer layers. States are [rows, positions, width]."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ugmmt.nn.kernels.attention import Spans, attend_in_spans
from ugmmt.nn.kernels.residual import add_and_norm
from ugmmt.nn.linear import Linear

# Finite and moderate, so that a padding position with nothing to attend to gets no NaN.
HIDDEN = -1e4

DropoutMasks = Sequence[Tensor | None]
Mask = Tensor | Spans
"""What each query sees: as a tensor to add to the scores, or as spans for the CPU's kernel."""
Sublayer = tuple[Callable[[Tensor], Tensor], nn.LayerNorm]


class Context(NamedTuple):
    """What a layer attends to. Only a decoder has a memory."""

    mask: Mask
    memory: Tensor | None = None
    memory_mask: Mask | None = None


@dataclass(frozen=True)
class Architecture:
    width: int
    feed_forward: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    pre_norm: bool
    dropout: float
    fusion: str


def _linear(inputs: int, outputs: int, parts: int = 1) -> nn.Linear:
    """`parts` projections of one input as a single product."""
    layer = Linear(inputs, parts * outputs)
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def split_heads(states: Tensor, heads: int, parts: int = 1) -> tuple[Tensor, ...]:
    """[rows, positions, parts × width] -> `parts` of [rows, heads, positions, width / heads]"""
    return tuple(
        part.transpose(1, 2) for part in states.unflatten(-1, (parts, heads, -1)).unbind(2)
    )


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Mask | None) -> Tensor:
    """Attend head by head. -> [rows, positions, width]"""
    if isinstance(mask, Spans):
        parts = [part.transpose(1, 2).flatten(0, 1) for part in (query, key, value)]
        return attend_in_spans(parts[0], parts[1], parts[2], mask).view(
            len(query), query.size(2), -1
        )
    if query.is_cpu and query.dtype == torch.bfloat16 and mask is not None:
        # The fused kernel's backward pass takes six times as long as these three steps.
        scores = torch.add(mask, query @ key.mT, alpha=query.size(-1) ** -0.5)
        attended = scores.softmax(-1) @ value
    else:
        attended = F.scaled_dot_product_attention(query, key, value, mask)
    return attended.transpose(1, 2).flatten(2)


class EncoderLayer(nn.Module):
    sublayers = 2

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        self.heads = architecture.heads
        self.pre_norm = architecture.pre_norm
        self.kept = 1 - architecture.dropout
        self.self_in = _linear(width, width, parts=3)
        self.self_out = _linear(width, width)
        self.self_norm = nn.LayerNorm(width)
        self.feed_in = _linear(width, architecture.feed_forward)
        self.feed_out = _linear(architecture.feed_forward, width)
        self.feed_norm = nn.LayerNorm(width)

    def residual(
        self,
        states: Tensor,
        sublayer: Callable[[Tensor], Tensor],
        norm: nn.LayerNorm,
        dropout: Tensor | None = None,
    ) -> Tensor:
        change = sublayer(norm(states) if self.pre_norm else states)
        if dropout is None:
            states = states + change
        else:
            states = torch.addcmul(states, change, dropout, value=1 / self.kept)
        return states if self.pre_norm else norm(states)

    def attend_to_self(self, states: Tensor, mask: Mask) -> Tensor:
        query, key, value = split_heads(_for(mask, self.self_in(states)), self.heads, parts=3)
        return self.self_out(attend(query, key, value, mask))

    def feed(self, states: Tensor) -> Tensor:
        # In place on a matrix: on a view, autograd would copy it back and forth.
        hidden = self.feed_in(states.flatten(0, -2)).relu_()
        return self.feed_out(hidden).view(states.shape)

    def parts(self, context: Context) -> list[Sublayer]:
        return [
            (lambda states: self.attend_to_self(states, context.mask), self.self_norm),
            (self.feed, self.feed_norm),
        ]

    def forward(self, states: Tensor, context: Context, dropout: DropoutMasks) -> Tensor:
        for (sublayer, norm), mask in zip(self.parts(context), dropout, strict=True):
            states = self.residual(states, sublayer, norm, mask)
        return states


class DecoderLayer(EncoderLayer):
    sublayers = 3

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        width = architecture.width
        self.cross_query = _linear(width, width)
        self.cross_memory = _linear(width, width, parts=2)
        self.cross_out = _linear(width, width)
        self.cross_norm = nn.LayerNorm(width)

    def attend_to_memory(self, states: Tensor, context: Context) -> Tensor:
        mask = context.memory_mask
        (query,) = split_heads(_for(mask, self.cross_query(states)), self.heads)
        key, value = split_heads(_for(mask, self.cross_memory(context.memory)), self.heads, parts=2)
        return self.cross_out(attend(query, key, value, mask))

    def parts(self, context: Context) -> list[Sublayer]:
        attention, feed = super().parts(context)
        cross = (lambda states: self.attend_to_memory(states, context), self.cross_norm)
        return [attention, cross, feed]


def run_layers(
    stack: nn.ModuleList, last: nn.Module, states: Tensor, context: Context, dropout: DropoutMasks
) -> Tensor:
    """`last` is the normalisation that ends a pre-norm stack."""
    layers = cast(Sequence[EncoderLayer], stack)
    if not isinstance(context.mask, Spans):
        for number, layer in enumerate(layers):
            first = number * layer.sublayers
            states = layer(states, context, dropout[first : first + layer.sublayers])
        return last(states)

    sublayers, norms = zip(
        *(part for layer in layers for part in layer.parts(context)), strict=True
    )
    pre_norm, scale, inputs = layers[0].pre_norm, 1 / layers[0].kept, states
    if pre_norm:
        # The kernel normalises after each sum, so it does that for the sublayer to come.
        inputs, norms = norms[0](states), (*norms[1:], last)
    for sublayer, norm, mask in zip(sublayers, norms, dropout, strict=False):
        keep_sum = pre_norm and norm is not last
        states, inputs = add_and_norm(states, sublayer(inputs), mask, scale, norm, keep_sum)
    return states


def _for(mask: Mask | None, projections: Tensor) -> Tensor:
    """The kernel reads float32, and projections are converted faster together than apart."""
    return projections.float() if isinstance(mask, Spans) else projections
