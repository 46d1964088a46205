"""The one interface through which training and decoding see any model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn

from ugmmt.nn.batch import Batch, TokenRules
from ugmmt.text.subwords.tokenizer import Tokenizer


@dataclass(frozen=True)
class ModelInfo:
    """What a model reads and writes."""

    source: str
    target: str
    paper: bool = False
    """Whether its text is lower-cased and tokenised, as in the paper."""
    encoder: str | None = None
    """The picture encoder whose features it was trained on, if known."""
    feature_width: int = 0
    """0 if the model has no fusion."""
    length_penalty: float = 1.0
    """Beam search ranks by log-probability / length ** length_penalty."""
    zeros_for_no_picture: bool = False
    """Whether a sentence with no picture is given zero features, not the text-only path."""


class TextOnlyPass(NamedTuple):
    """How to decode the pictured rows a second time, with the fusion bypassed."""

    same_dropout: bool = True
    gradient: bool = False


class OutputLayer(NamedTuple):
    """logits = states @ weight.T + bias. Any scale is already in the states."""

    weight: Tensor
    bias: Tensor | None = None


class States(NamedTuple):
    """Decoder states at each target position."""

    multimodal: Tensor
    """[rows, target width, width]"""
    text_only: Tensor | None
    """[pictured rows, target width, width]; None if not asked for, or if no row has a picture."""


class Stepper(Protocol):
    """Decodes a token at a time. At first there is one hypothesis for each sentence."""

    def step(self, tokens: Tensor) -> Tensor:
        """Feed each hypothesis its next token. [hypotheses] -> [hypotheses, width]"""

    def reorder(self, parents: Tensor) -> None:
        """Make hypothesis i a copy of `parents[i]`. They stay grouped by sentence, in order."""


class TranslationModel(nn.Module, ABC):
    info: ModelInfo
    tokenizer: Tokenizer
    rules: TokenRules
    packs: bool = False
    """Whether a row of a batch may hold several sentences."""

    @property
    def device(self) -> torch.device:
        return self.output_layer().weight.device

    @abstractmethod
    def output_layer(self) -> OutputLayer: ...

    @abstractmethod
    def states(self, batch: Batch, text_only: TextOnlyPass | None = None) -> States:
        """Decode whole targets; with `text_only`, the pictured rows without pictures too."""

    @abstractmethod
    def stepper(self, batch: Batch) -> Stepper:
        """Encode the sources and pictures of a batch with one sentence a row."""

    @abstractmethod
    def describe(self, folder: Path) -> dict[str, Any]:
        """Write any files of its own to `folder`, and return what rebuilds it, with a `kind`."""

    def learnt(self) -> dict[str, Tensor]:
        """Return the weights that training changes and a model folder stores."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def finish_loading(self) -> None:
        """Get ready to translate, now that the stored weights are set."""

    def seed_dropout(self, seed: int) -> None:
        """Make the next pass's dropout masks a function of `seed`."""
        torch.manual_seed(seed)

    def compile_layers(self) -> None:
        """Put `torch.compile` on the repeated layers, if the model's batches have one shape."""
