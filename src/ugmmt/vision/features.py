"""From pictures to features, in batches and through the cache."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from math import prod
from pathlib import Path

import numpy as np
import torch
from PIL.Image import Image

from ugmmt.progress import progress
from ugmmt.store.files import file_digest
from ugmmt.store.hub import EncoderUnavailable
from ugmmt.vision.cache import VectorCache
from ugmmt.vision.encoders import PictureEncoder
from ugmmt.vision.fast_siglip import FastPictureEncoder, has_fast_twin
from ugmmt.vision.names import DEFAULT_ENCODER, encoder_name, model_and_grid
from ugmmt.vision.pictures import PictureError, PictureSource, describe, open_picture

__all__ = ["DEFAULT_ENCODER", "EncoderUnavailable", "FeatureExtractor"]

BATCH_SIZE = 16
_SECONDS_BETWEEN_TRIES = 60

Feature = np.ndarray | PictureError
Opened = dict[str | int, Image | PictureError]
Encoder = PictureEncoder | FastPictureEncoder


class FeatureExtractor:
    """The encoder is loaded when the first picture that is not in the cache has been opened."""

    def __init__(
        self, encoder: str, device: torch.device, cache: bool = True, exact: bool = True
    ) -> None:
        """Unless `exact`, SigLIP 2's features may come from its fast twin."""
        self.encoder = encoder_name(encoder)
        self._device = device
        self._fast = not exact and has_fast_twin(self.encoder, device)
        tower = FastPictureEncoder.TOWER if self._fast else "picture"
        model, grid = model_and_grid(self.encoder)
        self._shape = (prod(grid), -1) if grid else (-1,)
        self._cache = VectorCache(model, f"{tower}{grid or ''}") if cache else None
        self._loaded: Encoder | EncoderUnavailable | None = None
        self._next_try = 0.0

    def extract(
        self, pictures: Sequence[PictureSource], show_progress: bool = False
    ) -> list[Feature]:
        """Return each picture's float32 features, [width] or [patches, width], or its fault.

        Features are rounded to float16, so that they are the same from the cache as when new.
        """
        paths = set(map(_path, pictures)) if self._cache else set()
        digests: dict[str | int, str] = {path: got for path in paths if (got := _digest(path))}
        cached = self._cache.get(digests.values()) if self._cache else {}
        # A file that is named many times is encoded once.
        keys = [_path(picture) or position for position, picture in enumerate(pictures)]
        results: dict[str | int, Feature] = {
            path: cached[digest].reshape(self._shape)
            for path, digest in digests.items()
            if digest in cached
        }
        sources = dict(zip(keys, pictures, strict=True))
        waiting = [key for key in sources if key not in results]

        bar = progress("Pictures", len(sources), done=len(results))
        with bar if show_progress and waiting else nullcontext(lambda _: None) as advance:
            for opened in _opened_ahead({key: sources[key] for key in waiting}):
                batch = self._encode(opened, sources)
                results |= batch
                if self._cache:
                    self._cache.put(
                        {
                            digests[key]: feature
                            for key, feature in batch.items()
                            if key in digests and isinstance(feature, np.ndarray)
                        }
                    )
                advance(len(batch))
        return [_widened(results[key]) for key in keys]

    def _encode(
        self, batch: Opened, sources: dict[str | int, PictureSource]
    ) -> dict[str | int, Feature]:
        results: dict[str | int, Feature] = {
            key: each for key, each in batch.items() if isinstance(each, PictureError)
        }
        opened = {key: each for key, each in batch.items() if isinstance(each, Image)}
        if not opened:
            return results
        vectors = self._load()(list(opened.values()))
        for key, vector in zip(opened, vectors, strict=True):
            results[key] = vector
            if not np.isfinite(vector).all():
                results[key] = PictureError(
                    f"{describe(sources[key])} gets a feature from {self.encoder} that is not "
                    "finite in float16. Use another encoder."
                )
        return results

    def _load(self) -> Encoder:
        """A failure holds for a while, so that a job doesn't wait for the network at each batch."""
        failed = isinstance(self._loaded, EncoderUnavailable)
        if self._loaded is None or (failed and time.monotonic() >= self._next_try):
            try:
                self._loaded = (
                    FastPictureEncoder()
                    if self._fast
                    else PictureEncoder(self.encoder, self._device)
                )
            except EncoderUnavailable as error:
                self._loaded, self._next_try = error, time.monotonic() + _SECONDS_BETWEEN_TRIES
        if isinstance(self._loaded, EncoderUnavailable):
            raise EncoderUnavailable(str(self._loaded)) from self._loaded
        return self._loaded


def _opened_ahead(sources: dict[str | int, PictureSource]) -> Iterator[Opened]:
    """Yield batches. A thread decodes the next while the caller encodes this one."""
    keys = list(sources)
    batches = [keys[start : start + BATCH_SIZE] for start in range(0, len(keys), BATCH_SIZE)]

    def opened(batch: list[str | int]) -> Opened:
        return {key: _opened(sources[key]) for key in batch}

    if not batches:
        return
    ready = opened(batches[0])
    with ThreadPoolExecutor(1) as pool:
        for batch in batches[1:]:
            coming = pool.submit(opened, batch)
            yield ready
            ready = coming.result()
    yield ready


def _opened(source: PictureSource) -> Image | PictureError:
    try:
        return open_picture(source)
    except PictureError as error:
        return PictureError(str(error))  # Its traceback would hold the pixels.


def _path(picture: PictureSource) -> str:
    return str(picture) if isinstance(picture, str | Path) else ""


def _digest(path: str) -> str | None:
    """Return None for a file that can't be read; opening it as a picture will say why."""
    with suppress(OSError):
        if os.path.isfile(path):  # noqa: PTH113 (this never raises)
            return file_digest(Path(path))
    return None


def _widened(feature: Feature) -> Feature:
    return feature.astype(np.float32) if isinstance(feature, np.ndarray) else feature
