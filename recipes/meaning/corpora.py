"""The parallel text that the recipes read, and which of it is held out for calibration."""

import gzip
import re
import zlib
from collections import Counter
from pathlib import Path

Pair = tuple[str, str]


def lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.strip() for line in data.decode().removesuffix("\n").split("\n")]


def bucket(source: str, buckets: int) -> int:
    """All translations of a source fall on the same side of a split."""
    return zlib.crc32(source.encode()) % buckets


def tatoeba(data: Path, target: str, held_out: bool = False) -> list[Pair]:
    rows = [line.split("\t") for line in lines(data / f"general/tatoeba-train.{target}.tsv.gz")]
    return [(row[0], row[1]) for row in rows if (bucket(row[0], 50) == 0) == held_out]


def ntrex(data: Path, target: str, held_out: bool = False) -> list[Pair]:
    sides = [lines(data / f"general/ntrex.{language}") for language in ("en", target)]
    return [pair for n, pair in enumerate(zip(*sides, strict=True)) if (n % 10 == 0) == held_out]


def written(target: str) -> list[Pair]:
    """Return the model-written texts of shops and programs that `general` learnt from."""
    files = sorted(Path(__file__).parents[1].glob("general/written/*.tsv"))
    rows = [line.split("\t") for file in files for line in lines(file)]
    return [(row[1], row[{"de": 2, "fr": 3}[target]]) for row in rows]


def without_english_names(pairs: list[Pair], everyday: list[Pair]) -> list[Pair]:
    """A product called "Good Morning" would teach that those are words of the target language."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[^\W\d]{3,}", text.lower()))

    ours, theirs = (Counter(w for pair in everyday for w in words(pair[n])) for n in (0, 1))
    english = {word for word, count in ours.items() if count > 10 * (theirs[word] + 1)}
    return [pair for pair in pairs if english.isdisjoint(words(pair[0]) & words(pair[1]))]


def multi30k(data: Path, target: str, split: str) -> list[Pair]:
    folder = data / "multi30k/data/task1/raw"
    sides = [lines(folder / f"{split}.{language}.gz") for language in ("en", target)]
    return list(zip(*sides, strict=True))
