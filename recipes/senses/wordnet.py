"""Read WordNet 3.0's database files, as Debian's wordnet-base installs them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path("/usr/share/wordnet")
PART_OF_SPEECH = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}


@dataclass(frozen=True)
class Synset:
    offset: str
    lexicographer_file: int
    names: tuple[str, ...]
    hypernyms: tuple[str, ...]
    is_instance: bool
    definition: str


def _rows(name: str) -> list[str]:
    # The licence at the top of each file is indented.
    return [row for row in (FOLDER / name).read_text().splitlines() if not row.startswith(" ")]


@cache
def synsets(part: str = "noun") -> dict[str, Synset]:
    """Return the synsets by offset."""
    found = {}
    for row in _rows(f"data.{part}"):
        head, gloss = row.split(" | ", 1)
        fields = head.split()
        end = 4 + 2 * int(fields[3], 16)
        pointers = [fields[end + 1 + 4 * i : end + 3 + 4 * i] for i in range(int(fields[end]))]
        found[fields[0]] = Synset(
            offset=fields[0],
            lexicographer_file=int(fields[1]),
            names=tuple(name.replace("_", " ") for name in fields[4:end:2]),
            hypernyms=tuple(offset for kind, offset in pointers if kind == "@"),
            is_instance=any(kind == "@i" for kind, _ in pointers),
            definition=gloss.split('"')[0].strip(" ;:"),
        )
    return found


@cache
def senses(part: str = "noun") -> dict[str, list[Synset]]:
    """Return each lemma's synsets, in WordNet's order of senses."""
    by_offset = synsets(part)
    return {
        fields[0].replace("_", " "): [by_offset[offset] for offset in fields[-int(fields[2]) :]]
        for fields in map(str.split, _rows(f"index.{part}"))
    }


@cache
def tag_counts() -> Counter[tuple[str, str, str]]:
    """Return how often (lemma, part of speech, offset) is tagged in WordNet's corpora."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for key, offset, _, count in map(str.split, _rows("index.sense")):
        lemma, rest = key.split("%")
        counts[lemma.replace("_", " "), PART_OF_SPEECH[rest[0]], offset] = int(count)
    return counts


@cache
def ancestors(offset: str) -> frozenset[str]:
    """Return a noun synset's offset, and those of everything that it is a kind of."""
    return frozenset({offset}).union(*map(ancestors, synsets()[offset].hypernyms))
