"""Tatoeba, NTREX and the written lines as clean pairs with word links.

python corpus.py DATA WORK
"""

import gzip
import json
import re
import sys
import tempfile
import unicodedata
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ugmmt.languages import is_informal

LANGUAGES = ("de", "fr")
TATOEBA, SHORTEST = 50_000, 24
HERE = Path(__file__).parent
WORD = re.compile(r"\w+|[^\w\s]")
_PLAIN = str.maketrans(dict.fromkeys("‘’‚′", "'") | dict.fromkeys("“”„‟«»", '"') | {"…": "..."})
_FORMAL = {
    "de": re.compile(r"\b(Sie|Ihnen|Ihre?[mnrs]?)\b"),
    "fr": re.compile(r"(?i)\b(vous|vos|v[oô]tres?|\w\w+ez|faites|dites)\b"),
}
_INTIMATE = re.compile(
    r"(?i)\b(love you|miss you|kiss|hug|marry me|mom|mum|dad|mommy|daddy|honey|darling|dude)\b"
)
_YOU = re.compile(r"(?i)\byou(rs?|rself|rselves)?\b")


@dataclass
class Pair:
    origin: str
    source: str
    target: str
    links: list[list[int]]
    """[source word, target word], counted by `WORD`."""


def plain(text: str) -> str:
    """Return the text in the model's typography, which the backend turns into the language's."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
    return re.sub(r"(?<=«) | (?=[»?!;:])", "", text).translate(_PLAIN)


def spelt(target: str, source: str, language: str) -> str:
    """Return a translation with its names untranslated, and French with À and œ."""
    target = plain(target)
    if "Mary" in source:
        target = re.sub(r"\bMari[ae](?=s?\b)", "Mary", target)
    if language == "fr":
        target = re.sub(r"^A (?=[a-zé])", "À ", re.sub(r"oe(?=u[rfdvx]|il)", "œ", target))
    return target


def addresses_nobody(source: str, target: str, language: str) -> bool:
    """Return whether the translation would be the same for du as for Sie."""
    return not (_YOU.search(source) or is_formal(target, language) or is_informal(target, language))


def is_formal(target: str, language: str) -> bool:
    return bool(_FORMAL[language].search(target)) and not is_informal(target, language)


def tatoeba(data: Path, language: str) -> list[tuple[str, str]]:
    """Keep Sie and vous, except where the English is plainly intimate."""
    translations = defaultdict(list)
    with gzip.open(data / f"tatoeba-train.{language}.tsv.gz", "rt", encoding="utf-8") as lines:
        for line in lines:
            source, target = line.split("\t")
            if zlib.crc32(source.encode()) % 50:  # The rest is for tuning and calibration.
                translations[plain(source)].append(spelt(target, source, language))
    pairs = []
    for source, targets in translations.items():
        informal = [target for target in targets if is_informal(target, language)]
        formal = [target for target in targets if is_formal(target, language)]
        if _INTIMATE.search(source):
            targets = informal or targets
        elif informal or _YOU.search(source):
            targets = formal
        pairs += [(source, target) for target in targets]
    return pairs


def ntrex(data: Path, language: str) -> list[tuple[str, str]]:
    sides = ((data / f"ntrex.{side}").read_text("utf-8").splitlines() for side in ("en", language))
    return [
        (plain(source), spelt(target, source, language))
        for number, (source, target) in enumerate(zip(*sides, strict=True))
        if number % 10  # The rest is for tuning and calibration.
    ]


def written(language: str) -> list[tuple[str, str, str]]:
    """Return each line's origin (`file/kind`), its English and its translation."""
    return [
        (f"{path.stem}/{kind}", plain(english), plain(sides[LANGUAGES.index(language)]))
        for path in sorted(HERE.glob("written/*.tsv"))
        for kind, english, *sides in rows_of(path)
    ]


def rows_of(path: Path) -> list[list[str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [line.rstrip("\n").split("\t") for line in lines]


def align(pairs: list[tuple[str, str]]) -> list[list[list[int]]]:
    """Return the links on which both directions agree, and those that touch one of them."""
    from eflomal import Aligner

    sources, targets = (
        [" ".join(word[:6] for word in WORD.findall(text.lower())) for text in side]
        for side in zip(*pairs, strict=True)
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{name}" for name in ("forward", "reverse")]
        Aligner(n_samplers=1).align(sources, targets, *paths)
        forward, reverse = (
            [
                {tuple(map(int, link.split("-"))) for link in line.split()}
                for line in Path(path).read_text().splitlines()
            ]
            for path in paths
        )
    links = []
    for one, other in zip(forward, reverse, strict=True):
        sure = one & other
        near = {(i + a, j + b) for i, j in sure for a, b in ((0, 1), (0, -1), (1, 0), (-1, 0))}
        links.append(sorted(map(list, sure | (near & (one | other)))))
    return links


def save_aligned(rows: list[tuple[str, str, str]], work: Path, language: str) -> None:
    links = align([row[1:] for row in rows])
    aligned = [(*row, each) for row, each in zip(rows, links, strict=True)]
    (work / f"aligned.{language}.json").write_text(json.dumps(aligned))


def load(work: Path, language: str) -> list[Pair]:
    return [Pair(*row) for row in json.loads((work / f"aligned.{language}.json").read_text())]


def main(data: Path, work: Path) -> None:
    for language in LANGUAGES:
        everyday = [pair for pair in tatoeba(data, language) if len(pair[0]) > SHORTEST]
        rows = [("tatoeba", *pair) for pair in Random(1).sample(everyday, TATOEBA)]
        rows += [("ntrex", *pair) for pair in ntrex(data, language)] + written(language)
        save_aligned(rows, work, language)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
