"""A head start for early fusion: a picture begins as the embeddings of the words that it shows.

From a random start the projection is noise for many epochs. The gate learns to shut it out, and
once it has saturated it hardly opens again.
"""

import torch
from torch import Tensor

from ugmmt.nn.fusion import EarlyFusion
from ugmmt.nn.interface import TranslationModel
from ugmmt.nn.transformer import Transformer
from ugmmt.text.visual_words import COLOURS, NOUNS, mentions

# Colours are the harder to predict, so the regression shrinks them more.
_WEIGHTS = ((COLOURS, 3.75), (NOUNS, 1.75))
_RIDGE = 3000.0
# Smaller features need larger weights, which an optimiser's step then disturbs less.
_SHRINKING = 4.0
_GATE_ON_WORDS, _GATE_ON_MASK = -3.0, 2.0
_TYPICAL_LENGTH = 15


@torch.no_grad()
def ground(model: TranslationModel, captions: list[str], photos: Tensor) -> None:
    """Set the fusion from the photos and their captions, whatever it held before."""
    assert isinstance(model, Transformer) and isinstance(model.fusion, EarlyFusion)
    fusion = model.fusion
    fusion.adapt_to(photos)
    features, shown = (photos - fusion.centre) / fusion.spread, _shown(model, captions)
    gram = features.T @ features + _RIDGE * torch.eye(photos.size(1), device=photos.device)
    weight = torch.linalg.solve(gram, features.T @ (shown - shown.mean(0)))
    fusion.spread.mul_(_SHRINKING)
    fusion.project.weight.copy_(weight.T * _SHRINKING)
    fusion.project.bias.zero_()
    _open_gate_for_masks(model, fusion)


def _shown(model: Transformer, captions: list[str]) -> Tensor:
    """[captions, width]: the sum of the embeddings of each one's colours and nouns."""
    shown = model.embedding.new_zeros(len(captions), model.architecture.width)
    for concepts, weight in _WEIGHTS:
        rows_of: dict[str, list[int]] = {}
        for row, caption in enumerate(captions):
            found = mentions(caption, model.info.source, concepts)
            for word in dict.fromkeys(caption[each.start : each.end] for each in found):
                rows_of.setdefault(word, []).append(row)
        for word, rows in rows_of.items():
            (tokens,) = model.tokenizer.encode_sources([word])
            shown[rows] += weight * model.embedding[tokens[:-1]].mean(0)
    return shown * model.architecture.width**0.5


def _open_gate_for_masks(model: Transformer, fusion: EarlyFusion) -> None:
    """On other words it is left ajar, so that it can still learn to open there."""
    width = model.architecture.width
    usual = model.embedding.mean(0) * width**0.5
    towards_mask = model.embedding[model.tokenizer.mask] * width**0.5 - usual
    slope = towards_mask * (_GATE_ON_MASK - _GATE_ON_WORDS) / towards_mask.square().sum()
    fusion.gate.weight.zero_()[:, :width] = slope
    fusion.gate.bias.fill_(
        _GATE_ON_WORDS - slope @ (usual + model.sinusoids[:_TYPICAL_LENGTH].mean(0))
    )
