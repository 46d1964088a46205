"""A prepared folder: what `prepare` writes, and training and evaluation read."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from ugmmt.errors import UgmmtError
from ugmmt.store.files import LOCK_NAME, read_versioned

if TYPE_CHECKING:
    from ugmmt.vision.retrieval import RetrievalIndex

VERSION = 1
VERSION_WITH_GRIDS = 2
"""Of the manifest, where the features are grids of patches."""
MANIFEST = "prepared.json"
FEATURES = "features.npy"
PICTURE_NAMES = "pictures.json"
RETRIEVAL_KEYS = "retrieval-keys.safetensors"


def split_file(name: str) -> str:
    return f"split-{name}.json"


@dataclass(frozen=True)
class Split:
    name: str
    texts: dict[str, list[str]]
    """By language, a text for each row. Only further languages may hold "" for a missing text."""
    picture_rows: np.ndarray
    """[rows] int: each row's line in `PreparedData.features()`, or -1 if it has no picture."""
    retrieved: np.ndarray | None
    """[rows, 5] int: the lines in `features()` of the training pictures retrieved for each row."""

    def complete_rows(self, source: str, target: str) -> list[int]:
        """Return the rows that have a text in both languages."""
        pairs = zip(self.texts[source], self.texts[target], strict=True)
        return [row for row, pair in enumerate(pairs) if all(pair)]

    def __len__(self) -> int:
        return len(self.picture_rows)


@dataclass(frozen=True)
class PreparedData:
    folder: Path
    source: str
    target: str
    languages: tuple[str, ...]
    """Source, target, then any further languages."""
    paper: bool
    encoder: str | None
    fingerprint: str
    split_names: tuple[str, ...]
    feature_width: int | None = None
    """None if no row has a picture."""
    retriever: str | None = None
    """None if the folder was prepared without retrieval."""

    @classmethod
    def open(cls, folder: str | Path) -> "PreparedData":
        folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            if folder.is_dir() and [path.name for path in folder.iterdir()] == [LOCK_NAME]:
                raise _half_prepared(folder)
            raise UgmmtError(f"{folder} is not a prepared folder. Make one with `ugmmt prepare`.")
        manifest = read_versioned(folder / MANIFEST, "prepared", VERSION_WITH_GRIDS)
        if not manifest.get("complete"):
            raise _half_prepared(folder)
        try:
            for name, size in manifest["files"].items():
                if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                    raise _damaged(folder / name)
            languages = tuple(manifest["languages"])
            return cls(
                folder=folder,
                source=languages[0],
                target=languages[1],
                languages=languages,
                paper=manifest["paper"],
                encoder=manifest["encoder"],
                fingerprint=manifest["fingerprint"],
                split_names=tuple(manifest["summary"]["splits"]),
                feature_width=manifest["feature_width"],
                retriever=manifest["retriever"],
            )
        except KeyError:
            raise _damaged(folder / MANIFEST) from None

    def split(self, name: str) -> Split:
        if name not in self.split_names:
            raise UgmmtError(
                f"{self.folder} has no split {name!r}. Use one of: {', '.join(self.split_names)}."
            )
        stored = read_versioned(self.folder / split_file(name), "split", VERSION)
        retrieved = None if stored["retrieved"] is None else np.array(stored["retrieved"], np.int64)
        return Split(name, stored["texts"], np.array(stored["picture_rows"], np.int64), retrieved)

    def features(self) -> np.ndarray | None:
        """Return [pictures, width] or [pictures, patches, width], in float16."""
        if self.feature_width is None:
            return None
        try:
            return np.load(self.folder / FEATURES, allow_pickle=False)
        except ValueError:
            raise _damaged(self.folder / FEATURES) from None

    def picture_names(self) -> list[str]:
        """Return the name of each line of `features()`."""
        return read_versioned(self.folder / PICTURE_NAMES, "pictures", VERSION)["names"]

    def retrieval_index(self) -> "RetrievalIndex | None":
        from ugmmt.vision.retrieval import RetrievalIndex

        if self.retriever is None or (features := self.features()) is None:
            return None
        try:
            stored = load_file(self.folder / RETRIEVAL_KEYS)
        except SafetensorError:
            raise _damaged(self.folder / RETRIEVAL_KEYS) from None
        names, lines = self.picture_names(), stored["lines"]
        return RetrievalIndex(
            self.retriever, [names[line] for line in lines], stored["keys"], features[lines]
        )

    def summary(self) -> dict[str, Any]:
        """Return the vocabulary's size and each split's rows, pictures, tokens and skipped rows."""
        return read_versioned(self.folder / MANIFEST, "prepared", VERSION_WITH_GRIDS)["summary"]


def _half_prepared(folder: Path) -> UgmmtError:
    return UgmmtError(
        f"{folder} is only half prepared. Let `ugmmt prepare` finish, or run it again."
    )


def _damaged(path: Path) -> UgmmtError:
    return UgmmtError(
        f"{path} is missing or has changed since it was prepared. "
        f"Copy {path.parent} again, or delete it and prepare it again."
    )
