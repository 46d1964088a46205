"""Multi30K's training text: task 1's pairs, and task 2's descriptions of the same photos."""

import gzip
import json
from pathlib import Path
from typing import NamedTuple

from corpus import plain


class Row(NamedTuple):
    source: str
    target: str
    image: str = ""


def read(path: Path) -> list[Row]:
    return [Row(*json.loads(line)) for line in path.read_text("utf-8").splitlines()]


def write(rows: list[Row], path: Path, mode: str = "w") -> None:
    with path.open(mode, encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def pairs(data: Path, language: str, split: str = "train") -> list[Row]:
    task = data / "multi30k/data/task1"
    sides = (_lines(task / f"raw/{split}.{side}.gz") for side in ("en", language))
    images = (task / f"image_splits/{split}.txt").read_text().split()
    return list(map(Row, *sides, images))


def descriptions(data: Path, language: str) -> list[tuple[str, str]]:
    """Return each description that task 1 lacks, once, with its photo's name."""
    task = data / "multi30k/data/task2"
    images = (data / "multi30k/data/task1/image_splits/train.txt").read_text().split()
    found = {
        text: image
        for number in range(1, 6)
        for text, image in zip(
            _lines(task / f"raw/train.{number}.{language}.gz"), images, strict=True
        )
    }
    # Short captions recur from photo to photo, so some are word for word in a held-out split.
    known = {""} | {
        _key(text)
        for path in (data / "multi30k/data/task1/raw").glob(f"*.{language}.gz")
        for text in _lines(path)
    }
    return [(text, image) for text, image in found.items() if _key(text) not in known]


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _lines(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return list(map(plain, lines))
