"""The Transformer that ugmmt trains from scratch, with or without a fusion."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ugmmt.nn.batch import Batch, TokenRules
from ugmmt.nn.dropout import draw_masks
from ugmmt.nn.fusion import build_fusion
from ugmmt.nn.interface import (
    ModelInfo,
    OutputLayer,
    States,
    Stepper,
    TextOnlyPass,
    TranslationModel,
)
from ugmmt.nn.kernels.attention import Spans
from ugmmt.nn.kernels.library import kernels_suit
from ugmmt.nn.layers import (
    HIDDEN,
    Architecture,
    Context,
    DecoderLayer,
    DropoutMasks,
    EncoderLayer,
    Mask,
    run_layers,
)
from ugmmt.nn.stepper import KernelStepper, TensorStepper
from ugmmt.text.subwords.vocabulary import Subwords

MAX_LENGTH = 1024
_MARGIN = 1.5  # It costs the bundled models at most 0.2 BLEU on validation.


class Transformer(TranslationModel):
    packs = True
    tokenizer: Subwords

    def __init__(self, info: ModelInfo, architecture: Architecture, subwords: Subwords) -> None:
        super().__init__()
        self.info = info
        self.architecture = architecture
        self.tokenizer = subwords
        self.rules = TokenRules(
            subwords.pad,
            (subwords.start(info.target),),
            subwords.end,
            subwords.banned,
            MAX_LENGTH,
            TokenRules.margin if info.paper else _MARGIN,
        )
        width = architecture.width
        self.embedding = nn.Parameter(torch.randn(subwords.size, width) * width**-0.5)
        # Not a buffer, which DistributedDataParallel would send to every worker at every step.
        self.sinusoids = nn.Parameter(_sinusoids(MAX_LENGTH, width), requires_grad=False)
        self.encoder = nn.ModuleList(
            EncoderLayer(architecture) for _ in range(architecture.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            DecoderLayer(architecture) for _ in range(architecture.decoder_layers)
        )
        last_norm = nn.LayerNorm if architecture.pre_norm else nn.Identity
        self.encoder_norm = last_norm(width)
        self.decoder_norm = last_norm(width)
        self.fusion = None
        if architecture.fusion != "none":
            self.fusion = build_fusion(architecture.fusion, width, info.feature_width)

    @classmethod
    def rebuild(cls, folder: Path, info: ModelInfo, description: dict[str, Any]) -> "Transformer":
        return cls(info, Architecture(**description["architecture"]), Subwords.load(folder))

    def describe(self, folder: Path) -> dict[str, Any]:
        self.tokenizer.save(folder)
        return {"kind": "transformer", "architecture": asdict(self.architecture)}

    def learnt(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if name != "sinusoids"}

    def compile_layers(self) -> None:
        for layer in (*self.encoder, *self.decoder):
            layer.compile(dynamic=False)

    def output_layer(self) -> OutputLayer:
        return OutputLayer(self.embedding)

    def states(self, batch: Batch, text_only: TextOnlyPass | None = None) -> States:
        source_dropout, target_dropout = self._draw_dropout(batch)
        memory, unfused = self._encode(batch, source_dropout, self.fusion)
        multimodal = self._decode(batch, memory, target_dropout)
        rows = batch.pictured_rows
        if text_only is None or self.fusion is None or not rows:
            return States(multimodal, None)

        pictured = batch.map(lambda tensor: tensor[:rows])
        if text_only.same_dropout:
            source_dropout, target_dropout = (
                [None if mask is None else mask[:rows] for mask in masks]
                for masks in (source_dropout, target_dropout)
            )
        else:
            source_dropout, target_dropout = self._draw_dropout(pictured)
        with torch.set_grad_enabled(text_only.gradient and torch.is_grad_enabled()):
            if self.fusion.before_encoder or not text_only.same_dropout:
                unfused, _ = self._encode(pictured, source_dropout, None)
            return States(multimodal, self._decode(pictured, unfused[:rows], target_dropout))

    def stepper(self, batch: Batch) -> Stepper:
        memory, _ = self._encode(batch, self._draw_dropout(batch)[0], self.fusion)
        kind = KernelStepper if kernels_suit(memory) else TensorStepper
        return kind(self.embed, self.decoder, self.decoder_norm, memory, batch.source_segments > 0)

    def embed(self, tokens: Tensor, positions: Tensor | int) -> Tensor:
        words = nn.functional.embedding(tokens, self.embedding)
        return self.sinusoids[positions].add(words, alpha=self.architecture.width**0.5)

    def _encode(
        self, batch: Batch, dropout: DropoutMasks, fusion: nn.Module | None
    ) -> tuple[Tensor, Tensor]:
        """Return the memory, and what it was before a fusion that follows the encoder."""
        segments = batch.source_segments
        mask = self._attention_mask(segments[:, :, None] == segments[:, None])
        states = self.embed(batch.source, batch.source_positions)
        if fusion is not None and fusion.before_encoder:
            states, fusion = fusion(states, batch), None
        states = self._drop(states, dropout[-1])
        states = run_layers(self.encoder, self.encoder_norm, states, Context(mask), dropout)
        return (states if fusion is None else fusion(states, batch)), states

    def _decode(self, batch: Batch, memory: Tensor, dropout: DropoutMasks) -> Tensor:
        segments = batch.target_segments[:, :, None]
        mask = self._attention_mask((segments == batch.target_segments[:, None]).tril())
        memory_mask = self._attention_mask(segments == batch.source_segments[:, None])
        states = self._drop(self.embed(batch.decoder_input, batch.target_positions), dropout[-1])
        context = Context(mask, memory, memory_mask)
        return run_layers(self.decoder, self.decoder_norm, states, context, dropout)

    def _drop(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return states if mask is None else states * mask / (1 - self.architecture.dropout)

    def _draw_dropout(self, batch: Batch) -> tuple[DropoutMasks, DropoutMasks]:
        """For each side, a mask for each sublayer and a last one for the embeddings."""

        def masks(tokens: Tensor, sublayers: int) -> DropoutMasks:
            rate = self.architecture.dropout
            if not self.training or not rate:
                return [None] * (sublayers + 1)
            shape = (*tokens.shape, self.architecture.width)
            return draw_masks(sublayers + 1, shape, rate, tokens.device)

        return (
            masks(batch.source, EncoderLayer.sublayers * len(self.encoder)),
            masks(batch.decoder_input, DecoderLayer.sublayers * len(self.decoder)),
        )

    def _attention_mask(self, visible: Tensor) -> Mask:
        """[rows, queries, keys] bool"""
        if kernels_suit(self.embedding):
            return Spans.of(visible)
        device = visible.device.type
        autocast = torch.is_autocast_enabled(device)
        dtype = torch.get_autocast_dtype(device) if autocast else torch.float32
        return torch.where(visible, 0.0, HIDDEN).to(dtype).unsqueeze(1)


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
