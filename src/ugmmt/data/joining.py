"""Joining rows to their pictures' features."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ugmmt.data.corpora import Rows
from ugmmt.errors import UgmmtError
from ugmmt.progress import note
from ugmmt.store.files import file_digest, fingerprint
from ugmmt.vision.imported import FeatureFile, plain_name

_BROKEN_PICTURES_NAMED = 5


@dataclass(frozen=True)
class Joined:
    """The distinct pictures that kept rows use, and each row's line among them."""

    names: list[str]
    lines: dict[str, np.ndarray]
    """By split, [kept rows] int: -1 for a row without a picture."""
    features: np.ndarray | None = None
    """[pictures, (patches,) width] float16; None until photos have been encoded."""
    photos: Sequence[Path] = ()

    def digest(self) -> str:
        features = None if self.features is None else hashlib.sha256(self.features.data).hexdigest()
        lines = {split: lines.tolist() for split, lines in self.lines.items()}
        return fingerprint(self.names, lines, features, [file_digest(p) for p in self.photos])


def join_photos(
    corpus: Mapping[str, Rows], kept: Mapping[str, list[int]], folders: Sequence[Path]
) -> Joined:
    paths: dict[str, Path] = {}

    def locate(name: str) -> str | None:
        for spelling in _spellings(name):
            for folder in folders:
                # Files copied from a Mac may have their accents decomposed.
                for written in (spelling, unicodedata.normalize("NFD", spelling), name):
                    # Unlike Path.is_file, this is False for a name that is too long.
                    if os.path.isfile(folder / written):  # noqa: PTH113
                        paths[spelling] = folder / written
                        return spelling
        return None

    joined = _join_by_name(corpus, kept, locate, " or ".join(map(str, folders)))
    return replace(joined, photos=[paths[name] for name in joined.names])


def join_named_features(
    corpus: Mapping[str, Rows], kept: Mapping[str, list[int]], file: FeatureFile, names: Path
) -> Joined:
    rows = file.rows_by_name(names)

    def locate(name: str) -> str | None:
        return next((spelling for spelling in _spellings(name) if spelling in rows), None)

    joined = _join_by_name(corpus, kept, locate, str(names))
    return replace(joined, features=file.read([rows[name] for name in joined.names]))


def join_sentence_features(
    corpus: Mapping[str, Rows], kept: Mapping[str, list[int]], files: Mapping[str, FeatureFile]
) -> Joined:
    """Join files that have no names, and so must have exactly one row a sentence."""
    first = next(iter(files.values()))
    for split, file in files.items():
        if split not in corpus:
            raise UgmmtError(
                f"The corpus has no split {split!r} (found: {', '.join(corpus)}). Check --features."
            )
        if len(file) != len(corpus[split]):
            raise UgmmtError(
                f"{file.path} has {len(file)} rows but {split} has {len(corpus[split])} "
                "sentences. Name the rows with --feature-names, or give --features SPLIT=FILE "
                "with one row a sentence."
            )
        if file.shape != first.shape:
            raise UgmmtError(
                f"{first.path} is {_size(first)} wide but {file.path} is {_size(file)}. "
                "Make all features with one encoder."
            )
    found: dict[tuple[str, bytes], int] = {}
    lines = {split: np.full(len(rows), -1) for split, rows in kept.items()}
    for split in filter(files.__contains__, kept):
        for position, vector in enumerate(files[split].read(kept[split])):
            row = kept[split][position]
            name = plain_name(corpus[split].pictures[row]) or f"{split}:{row + 1}"
            lines[split][position] = found.setdefault((name, vector.tobytes()), len(found))
    features = np.frombuffer(b"".join(vector for _, vector in found), np.float16)
    return Joined([name for name, _ in found], lines, features.reshape(-1, *first.shape))


def _size(file: FeatureFile) -> str:
    return " × ".join(map(str, file.shape))


def with_features(joined: Joined, extracted: Sequence[np.ndarray | UgmmtError]) -> Joined:
    """Take in the photos' features. A row whose photo is broken goes on without one."""
    errors = [result for result in extracted if isinstance(result, UgmmtError)]
    if len(errors) == len(extracted):
        raise UgmmtError(f"None of the {len(errors)} pictures can be used. The first: {errors[0]}")
    if errors:
        note(f"Pictures that cannot be used, whose rows are kept as text: {len(errors):,}")
    for error in errors[:_BROKEN_PICTURES_NAMED]:
        note(f"  {error}")
    good = {line: got for line, got in enumerate(extracted) if isinstance(got, np.ndarray)}
    renumbered = np.full(len(extracted) + 1, -1)  # The spare last item takes -1 to -1.
    renumbered[list(good)] = np.arange(len(good))
    return Joined(
        names=[joined.names[line] for line in good],
        lines={split: renumbered[lines] for split, lines in joined.lines.items()},
        features=np.array(list(good.values()), np.float16),
        photos=[joined.photos[line] for line in good],
    )


def held_out_names(corpus: Mapping[str, Rows]) -> set[str]:
    """Return every name under which a validation or test picture may be stored."""
    names = (name for split, rows in corpus.items() if split != "train" for name in rows.pictures)
    return {spelling for name in names for spelling in _spellings(name)}


def _spellings(name: str) -> tuple[str, str]:
    """MSCOCO's names end in the caption's number: picture.jpg#367178."""
    return plain_name(name), re.sub(r"#\d+$", "", plain_name(name))


def _join_by_name(
    corpus: Mapping[str, Rows],
    kept: Mapping[str, list[int]],
    locate: Callable[[str], str | None],
    where: str,
) -> Joined:
    wanted = {split: [corpus[split].pictures[row] for row in rows] for split, rows in kept.items()}
    distinct = dict.fromkeys(name for names in wanted.values() for name in names if name)
    if not distinct:
        raise UgmmtError(
            "The corpus names no pictures. Give a table an image column (or --image-column), or "
            "put a name for each sentence in train.images and val.images."
        )
    located = {name: found for name in distinct if (found := locate(name)) is not None}
    if not located:
        raise UgmmtError(
            f"None of the {len(distinct)} pictures that the corpus names, such as "
            f"{next(iter(distinct))!r}, is in {where}. Check the names."
        )
    line_of = {name: line for line, name in enumerate(dict.fromkeys(located.values()))}
    lines = {
        split: np.array([line_of[located[name]] if name in located else -1 for name in names], int)
        for split, names in wanted.items()
    }
    return Joined(list(line_of), lines)
