"""A Hugging Face encoder-decoder, as it is or with the parts that fine-tuning adds."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ugmmt.errors import UgmmtError
from ugmmt.nn.batch import Batch, Examples, one_a_row
from ugmmt.nn.fusion import FUSIONS, GatedFusion
from ugmmt.nn.interface import (
    ModelInfo,
    OutputLayer,
    States,
    Stepper,
    TextOnlyPass,
    TranslationModel,
)
from ugmmt.nn.linear import Linear
from ugmmt.nn.pretrained.adapters import add_adapters, merge_adapters
from ugmmt.nn.pretrained.backbone import Backbone, load_backbone
from ugmmt.nn.pretrained.stepper import PretrainedStepper
from ugmmt.nn.pretrained.tokenizer import PretrainedTokenizer
from ugmmt.nn.ragged import Ragged

# At the adapters' learning rate, an undamped picture would soon drown the words.
_PICTURE_DAMPING = 1 / 8
_LONGEST_SAMPLE = 64


@dataclass(frozen=True)
class Tuning:
    """What learns, besides an offset to all logits."""

    fusion: str
    lora_rank: int
    whole_backbone: bool


class PretrainedModel(TranslationModel):
    def __init__(self, backbone: Backbone, info: ModelInfo, tuning: Tuning | None = None) -> None:
        super().__init__()
        self.info, self.tuning = info, tuning
        self.backbone_name, self.backbone_revision = backbone.name, backbone.revision
        self.tokenizer = tokenizer = PretrainedTokenizer(backbone)
        self.rules = tokenizer.rules
        self.network = backbone.network.requires_grad_(False)
        for module in self.network.modules():
            if type(module) is nn.Linear:
                module.__class__ = Linear  # The same layer, which decodes faster on a CPU.
        config = self.network.config
        scaled = getattr(config, "scale_decoder_outputs", False)
        self._output_scale = config.d_model**-0.5 if scaled else 1.0
        self._drops = bool(config.dropout_rate if config.model_type == "t5" else config.dropout)
        self.fusion: GatedFusion | None = None
        self.offset: nn.Parameter | None = None
        if tuning is not None:
            self._add(tuning)

    def _add(self, tuning: Tuning) -> None:
        """Each new part starts by changing nothing."""
        self.offset = nn.Parameter(torch.zeros(1))
        if tuning.whole_backbone:
            for name, weight in self.network.named_parameters():
                # Marian keeps its fixed sinusoids as a weight.
                weight.requires_grad_("embed_positions" not in name)
        elif tuning.lora_rank:
            add_adapters(self.network, tuning.lora_rank)
        if tuning.fusion != "none":
            self.fusion = FUSIONS[tuning.fusion](
                self.network.config.d_model, self.info.feature_width
            )
            nn.init.zeros_(self.fusion.project.weight)
            nn.init.zeros_(self.fusion.project.bias)

    @classmethod
    def untouched(
        cls, name: str, revision: str | None, source: str | None, target: str | None
    ) -> "PretrainedModel":
        backbone = load_backbone(name, revision, source, target)
        return cls(backbone, ModelInfo(backbone.direction.source, backbone.direction.target))

    @classmethod
    def rebuild(
        cls, folder: Path, info: ModelInfo, description: dict[str, Any]
    ) -> "PretrainedModel":
        name, revision, tuning = (description[key] for key in ("backbone", "revision", "tuning"))
        if Path(name).is_absolute() and not Path(name).is_dir():
            raise UgmmtError(
                f"The model in {folder} is built on {name}, which is gone. Put it back, or write "
                "its new place as `backbone` in the model's ugmmt.json."
            )
        backbone = load_backbone(name, revision, info.source, info.target)
        if backbone.revision != revision:
            raise UgmmtError(
                f"The model in {folder} is built on {name}, whose files have changed since. "
                "Restore them, or make the model again."
            )
        return cls(backbone, info, tuning and Tuning(**tuning))

    def describe(self, folder: Path) -> dict[str, Any]:
        return {
            "kind": "pretrained",
            "backbone": self.backbone_name,
            "revision": self.backbone_revision,
            "tuning": self.tuning and asdict(self.tuning),
        }

    def learnt(self) -> dict[str, Tensor]:
        of_fusion = dict(self.fusion.named_parameters("fusion")) if self.fusion else {}
        return super().learnt() | of_fusion

    def finish_loading(self) -> None:
        if self.tuning and self.tuning.lora_rank and not self.tuning.whole_backbone:
            merge_adapters(self.network)

    @property
    def device(self) -> torch.device:
        return self.network.lm_head.weight.device

    def output_layer(self) -> OutputLayer:
        weight = self.network.lm_head.weight
        bias = getattr(self.network, "final_logits_bias", None)
        bias = None if bias is None else bias[0]
        if self.offset is not None:
            bias = self.offset + (weight.new_zeros(len(weight)) if bias is None else bias)
        return OutputLayer(weight, bias)

    def states(self, batch: Batch, text_only: TextOnlyPass | None = None) -> States:
        rows = batch.pictured_rows
        if text_only is None or self.fusion is None or not rows:
            return States(self._pass(batch, self.fusion), None)
        # transformers draws its own masks. The same random state and shapes draw the same ones.
        repeat = text_only.same_dropout and self.training and self._drops
        gpus = [self.device] if self.device.type == "cuda" else []
        with (
            torch.random.fork_rng(gpus, enabled=repeat),
            torch.set_grad_enabled(text_only.gradient and torch.is_grad_enabled()),
        ):
            without = self._pass(batch if repeat else batch.map(lambda each: each[:rows]), None)
        return States(self._pass(batch, self.fusion), without[:rows])

    def stepper(self, batch: Batch) -> Stepper:
        memory = self._encode(batch, self.fusion)
        return PretrainedStepper(self._decode, memory, batch.source_segments > 0)

    @torch.no_grad()
    def sample_logits(self, sources: Sequence[str], targets: Sequence[str]) -> Tensor:
        """Return the text-only logits for the beginnings of a few pairs. [tokens, vocabulary]"""
        longest = min(_LONGEST_SAMPLE, self.rules.max_length - len(self.rules.prefix))
        examples = Examples(
            Ragged.of([tokens[:longest] for tokens in self.tokenizer.encode_sources(sources)]),
            Ragged.of([tokens[:longest] for tokens in self.tokenizer.encode_targets(targets)]),
            np.tile(self.rules.prefix, (len(sources), 1)),
            np.full((len(sources), 1), -1),
        )
        batch = one_a_row(examples, self.rules.pad, None, self.device)
        return F.linear(self._pass(batch, None)[batch.targets >= 0], *self.output_layer())

    @torch.no_grad()
    def lift_logits(self, sources: Sequence[str], targets: Sequence[str]) -> None:
        """Start the offset where the mean logit is not negative, so that ReLU passes a gradient.

        Softmax ignores the offset, so no translation changes.
        """
        assert self.offset is not None
        self.offset.add_((-self.sample_logits(sources, targets).mean()).clamp_min(0).round())

    def _pass(self, batch: Batch, fusion: GatedFusion | None) -> Tensor:
        memory, mask = self._encode(batch, fusion), batch.source_segments > 0
        return self._decode(batch.decoder_input, memory, mask, use_cache=False)[0]

    def _encode(self, batch: Batch, fusion: GatedFusion | None) -> Tensor:
        encoder = self.network.get_encoder()
        # Marian scales its embeddings in the encoder, the other families in the embedding.
        words = encoder.embed_tokens(batch.source) * getattr(encoder, "embed_scale", 1.0)
        if fusion is not None and fusion.before_encoder:
            words, fusion = _fused(words, fusion, batch), None
        memory = encoder(inputs_embeds=words, attention_mask=batch.source_segments > 0)[0]
        return memory if fusion is None else _fused(memory, fusion, batch)

    def _decode(
        self, tokens: Tensor, memory: Tensor, mask: Tensor, **caching: Any
    ) -> tuple[Tensor, Any]:
        """Padding follows a target's tokens, so the causal mask hides it from them."""
        output = self.network.get_decoder()(
            input_ids=tokens, encoder_hidden_states=memory, encoder_attention_mask=mask, **caching
        )
        return output.last_hidden_state * self._output_scale, output


def _fused(states: Tensor, fusion: GatedFusion, batch: Batch) -> Tensor:
    """Fuse at unit size: states are 0.15 in one place of t5-small and 23 in another."""
    if not batch.pictured_rows:
        return states
    size = states.detach().float().square().mean(-1, keepdim=True).sqrt().clamp_min(1e-6)
    unit = states / size
    return states + (fusion(unit, batch) - unit) * (size * _PICTURE_DAMPING)
