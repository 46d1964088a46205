"""Saving a PyTorch model to its folder, and loading it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from ugmmt.errors import UgmmtError
from ugmmt.nn.interface import ModelInfo, TranslationModel
from ugmmt.nn.pretrained.model import PretrainedModel
from ugmmt.nn.transformer import Transformer
from ugmmt.store.files import atomic_path
from ugmmt.store.models import read_config, write_config
from ugmmt.text.lexicon import Lexicon
from ugmmt.vision.retrieval import RetrievalIndex

WEIGHTS = "weights.safetensors"
_SCALE = ".int8_scale"
_KINDS: dict[str, Callable[[Path, ModelInfo, dict[str, Any]], TranslationModel]] = {
    "transformer": Transformer.rebuild,
    "pretrained": PretrainedModel.rebuild,
}


@dataclass
class StoredModel:
    model: TranslationModel
    folder: Path | None = None
    """None for a Hugging Face model used as it is."""
    lexicon: Lexicon | None = None
    retrieval: RetrievalIndex | None = None
    training: dict[str, Any] = field(default_factory=dict)
    """How the model was trained: `settings`, `updates` and the like."""
    takes_terms: bool = False
    """Whether it has learnt to read `text.inline_terms`."""


def save_model(stored: StoredModel, folder: Path, *, int8: bool = False) -> None:
    """Write the config last: a folder without one is no model."""
    folder.mkdir(parents=True, exist_ok=True)
    model = stored.model
    weights = {name: weight.detach().cpu().contiguous() for name, weight in model.learnt().items()}
    with atomic_path(folder / WEIGHTS) as partial:
        # `save_file` would make it readable by its owner alone, whatever the umask.
        partial.write_bytes(save(_to_int8(weights) if int8 else weights))
    for part in (stored.lexicon, stored.retrieval):
        if part is not None:
            part.save(folder)
    config = {"info": asdict(model.info), "model": model.describe(folder)}
    write_config(folder, config | {"takes_terms": stored.takes_terms, "training": stored.training})


def load_model(folder: Path, device: torch.device) -> StoredModel:
    config = read_config(folder)
    try:
        # Building a model draws its first weights, which must not move the caller's random state.
        with torch.random.fork_rng(devices=[]):
            model = _rebuild(folder, ModelInfo(**config["info"]), config["model"])
        set_weights(model, _from_int8(load_file(folder / WEIGHTS)))
    except (KeyError, TypeError, ValueError, OSError, SafetensorError) as error:
        raise UgmmtError(f"The model in {folder} is damaged ({error!r}). Copy it again.") from error
    model.finish_loading()
    return StoredModel(
        model.to(device).eval(),
        folder,
        Lexicon.load(folder),
        RetrievalIndex.load(folder),
        config.get("training", {}),
        config.get("takes_terms") is True,
    )


@torch.no_grad()
def set_weights(model: TranslationModel, weights: dict[str, Tensor]) -> None:
    for name, weight in model.learnt().items():
        if weights[name].shape != weight.shape:
            raise ValueError(f"{name} is {tuple(weights[name].shape)}, not {tuple(weight.shape)}")
        weight.copy_(weights[name])


def _rebuild(folder: Path, info: ModelInfo, description: dict[str, Any]) -> TranslationModel:
    if description["kind"] not in _KINDS:
        raise ValueError(f"unknown kind {description['kind']}")
    return _KINDS[description["kind"]](folder, info, description)


def _to_int8(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Store each matrix as bytes with a scale for each row: a quarter of the size."""
    stored = dict(weights)
    for name, weight in weights.items():
        if weight.dim() == 2:
            scale = weight.abs().amax(1, keepdim=True).clamp_min(1e-12) / 127
            stored[name], stored[name + _SCALE] = (weight / scale).round().to(torch.int8), scale
    return stored


def _from_int8(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: weight * stored[name + _SCALE] if weight.dtype == torch.int8 else weight
        for name, weight in stored.items()
    }
