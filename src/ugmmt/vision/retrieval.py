"""RMMT's frozen retriever: for a sentence, the training pictures that it describes best."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from torch.nn.functional import normalize

from ugmmt.errors import UgmmtError
from ugmmt.progress import progress
from ugmmt.store.files import atomic_path, read_versioned, write_versioned
from ugmmt.vision.cache import VectorCache
from ugmmt.vision.encoders import CaptionEncoder

PICTURES_FOUND = 5
_VERSION = 1
_DESCRIPTION, _TENSORS = "retrieval.json", "retrieval.safetensors"
_CAPTIONS_AT_ONCE = 32
_QUERIES_AT_ONCE = 512


def caption_form(text: str) -> str:
    """Return the text as SigLIP's text tower wants it."""
    return " ".join(text.lower().split())


def caption_digest(text: str) -> str:
    return hashlib.sha256(caption_form(text).encode(errors="replace")).hexdigest()


class RetrievalIndex:
    """At each position: a picture's name, the retriever's view of it, and the feature to fuse."""

    def __init__(
        self, retriever: str, names: Sequence[str], keys: np.ndarray, features: np.ndarray
    ) -> None:
        self.retriever = retriever
        self.names = list(names)
        self.keys = keys
        self.features = features
        self._encoders: dict[torch.device, CaptionEncoder] = {}

    def save(self, folder: Path) -> None:
        tensors = {"keys": self.keys}
        if not np.array_equal(self.keys, self.features):
            tensors["features"] = self.features
        with atomic_path(folder / _TENSORS) as partial:
            partial.write_bytes(save({k: np.ascontiguousarray(v) for k, v in tensors.items()}))
        content = {"retriever": self.retriever, "names": self.names}
        write_versioned(folder / _DESCRIPTION, "retrieval", _VERSION, content)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """Return the folder's index, or None if it has none."""
        if not (folder / _DESCRIPTION).exists():
            return None
        stored = read_versioned(folder / _DESCRIPTION, "retrieval", _VERSION)
        try:
            tensors = load_file(folder / _TENSORS)
            keys, features = tensors["keys"], tensors.get("features", tensors["keys"])
            if not len(stored["names"]) == len(keys) == len(features):
                raise ValueError("its names and vectors differ in number")
            return cls(stored["retriever"], stored["names"], keys, features)
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise UgmmtError(
                f"The retrieval index in {folder} is damaged ({error}). Copy the model again."
            ) from error

    def search(
        self, texts: Sequence[str], device: torch.device | str, whole_corpus: bool = False
    ) -> np.ndarray:
        """Return [texts, 5] positions by falling cosine; an index of fewer repeats its own.

        For a `whole_corpus`, progress is shown and the sentences' vectors are cached on disk.
        """
        if not texts:
            return np.empty((0, PICTURES_FOUND), np.int64)
        queries = torch.from_numpy(self._embed(texts, torch.device(device), whole_corpus))
        keys = normalize(torch.tensor(self.keys, dtype=torch.float32, device=device), dim=1)
        count = min(PICTURES_FOUND, len(keys))
        nearest = [
            (block.to(keys) @ keys.T).topk(count).indices.cpu()
            for block in queries.split(_QUERIES_AT_ONCE)
        ]
        return torch.cat(nearest).numpy()[:, np.arange(PICTURES_FOUND) % count]

    def _embed(self, texts: Sequence[str], device: torch.device, whole_corpus: bool) -> np.ndarray:
        digests = list(map(caption_digest, texts))
        captions = dict(zip(digests, map(caption_form, texts), strict=True))
        cache = VectorCache(self.retriever, "caption") if whole_corpus else None
        vectors = cache.get(captions) if cache else {}
        waiting = [digest for digest in captions if digest not in vectors]

        bar = progress("Captions", len(captions), done=len(vectors))
        with bar if whole_corpus and waiting else nullcontext(lambda _: None) as advance:
            for start in range(0, len(waiting), _CAPTIONS_AT_ONCE):
                batch = waiting[start : start + _CAPTIONS_AT_ONCE]
                if device not in self._encoders:
                    self._encoders[device] = CaptionEncoder(self.retriever, device)
                made = self._encoders[device]([captions[digest] for digest in batch])
                self._check_width(made.shape[1])  # Now, and not after an hour.
                new = dict(zip(batch, made, strict=True))
                vectors |= new
                if cache:
                    cache.put(new)
                advance(len(batch))
        self._check_width(len(vectors[digests[0]]))
        return np.stack([vectors[digest] for digest in digests])

    def _check_width(self, width: int) -> None:
        if width != self.keys.shape[1]:
            raise UgmmtError(
                f"The features to retrieve by are {self.keys.shape[1]} wide, but those of "
                f"{self.retriever} are {width}. Give its features as --retrieval-features."
            )
