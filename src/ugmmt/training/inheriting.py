"""`start_from`: a run that begins with another ugmmt model's weights."""

from dataclasses import asdict, replace
from functools import cache

import torch
from torch import Tensor

from ugmmt.data.prepared import PreparedData
from ugmmt.errors import UgmmtError
from ugmmt.nn.interface import TranslationModel
from ugmmt.nn.saving import load_model, set_weights
from ugmmt.nn.transformer import Transformer
from ugmmt.store.models import bundled_names, find_model, read_config
from ugmmt.text.lexicon import Lexicon
from ugmmt.text.subwords.vocabulary import Subwords
from ugmmt.training.settings import Settings


def with_parent_shape(settings: Settings, data: PreparedData) -> Settings:
    """Return `settings` with the parent's sizes and, if it has learnt one, its kind of gate."""
    parent = _load_parent(settings.start_from)
    if parent.info.paper != data.paper:
        raise UgmmtError(
            f"{settings.start_from} was trained {'with' if parent.info.paper else 'without'} "
            f"--paper. Prepare {data.folder} the same way, or leave start_from out."
        )
    shape = asdict(replace(parent.architecture, dropout=settings.dropout))
    if not {settings.fusion, parent.architecture.fusion} <= {"gated", "early"}:
        shape["fusion"] = settings.fusion
    return replace(settings, **shape)


@torch.no_grad()
def inherit(model: TranslationModel, name: str) -> None:
    """Copy the layers, the embeddings, and the fusion if it reads the same kind of features."""
    assert isinstance(model, Transformer)
    parent = _load_parent(name).to(model.device)
    sees_alike = all(
        getattr(parent.info, fact) == getattr(model.info, fact)
        for fact in ("encoder", "feature_width")
    ) and type(parent.fusion) is type(model.fusion)
    inherited = {
        name: weight
        for name, weight in parent.learnt().items()
        if sees_alike or not name.startswith("fusion.")
    }
    set_weights(model, model.learnt() | inherited | {"embedding": _embedding(model, parent)})


def inherited_lexicon(name: str, data: PreparedData) -> Lexicon | None:
    """A model that keeps its parent's languages and subwords still knows its parent's words."""
    if (folder := find_model(name)) is None:
        return None
    info = read_config(folder)["info"]
    same_pair = (info["source"], info["target"]) == (data.source, data.target)
    same_subwords = None not in Subwords.load(folder).ids_in(Subwords.load(data.folder))
    return Lexicon.load(folder) if same_pair and same_subwords else None


def _load_parent(name: str) -> Transformer:
    folder = find_model(name)
    parent = load_model(folder, torch.device("cpu")).model if folder else None
    if not isinstance(parent, Transformer):
        raise UgmmtError(
            f"start_from={name} is not a finished run or a model of ugmmt's own architecture. "
            f"Bundled: {', '.join(bundled_names())}. For a Hugging Face model, set backbone."
        )
    return parent


def _embedding(model: Transformer, parent: Transformer) -> Tensor:
    """A subword that the parent lacks starts as the mean of its parts, plus its random start."""
    known = model.tokenizer.ids_in(parent.tokenizer)
    splits = model.tokenizer.splits().tolist()
    # The loss moves all embeddings one way, to lift the logits. New ones must start there too.
    centre = parent.embedding.mean(0)

    @cache
    def nearest(token: int) -> Tensor:
        if (old := known[token]) is not None:
            return parent.embedding[old]
        left, right = splits[token]
        return centre if left < 0 else (nearest(left) + nearest(right)) / 2

    new = torch.tensor([old is None for old in known], device=model.device)
    rows = torch.stack([nearest(token) for token in range(len(known))])
    return rows + new[:, None] * model.embedding
