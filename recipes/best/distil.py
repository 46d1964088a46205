"""A corpus for a student: the training pairs, and new captions that an ensemble translates.

python distil.py DATA OUT MODEL [MODEL ...] --captions 100000

DATA is the teachers' prepared folder. The new captions are spliced from its training captions,
so the student still learns from nothing else.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from random import Random

from ensemble import backend_for

from ugmmt.backends.base import Sentence
from ugmmt.data.prepared import PreparedData
from ugmmt.progress import progress
from ugmmt.text.lexicon import words_of

ROWS_AT_ONCE, BEAM, LENGTH_PENALTY = 4000, 4, 2.0
# Of each of the two captions, beyond the words that they share.
FEWEST_WORDS = 2
MOST_WORDS = 35


def spliced(captions: Sequence[str], count: int, random: Random) -> list[str]:
    """Go on from one caption into another, where the same two words stand in both."""
    places: list[tuple[list[str], int]] = []
    endings = defaultdict(list)
    for words in map(str.split, captions):
        for place, shared in enumerate(pairwise(words)):
            if FEWEST_WORDS <= place <= len(words) - len(shared) - FEWEST_WORDS:
                places.append((words, place))
                endings[shared].append(words[place:])
    found: dict[str, None] = {}
    known = set(captions)
    for words, place in random.choices(places, k=10 * count):
        joined = words[:place] + random.choice(endings[words[place], words[place + 1]])
        text = " ".join(joined)
        if len(joined) <= MOST_WORDS and text not in known and text.count('"') % 2 == 0:
            found[text] = None
    return list(found)[:count]


def translated(
    data: PreparedData, models: Sequence[str], texts: Sequence[str], workers: int
) -> Iterator[str]:
    """Yield each text's translation, or "" if it is cut off. One process cannot fill a GPU."""
    slices = [texts[start : start + ROWS_AT_ONCE] for start in range(0, len(texts), ROWS_AT_ONCE)]
    with (
        ProcessPoolExecutor(workers, get_context("spawn")) as pool,
        progress("Translating, captions", len(texts)) as advance,
    ):
        for found in pool.map(partial(_translate, data, tuple(models)), slices):
            advance(len(found))
            yield from found


_teachers = cache(backend_for)


def _translate(data: PreparedData, models: tuple[str, ...], texts: Sequence[str]) -> list[str]:
    found = _teachers(data, models, LENGTH_PENALTY).generate(list(map(Sentence, texts)), BEAM)
    return ["" if best.cut_off else best.text for best in found]


def write_split(data: PreparedData, name: str, added: list[tuple[str, str]], out: Path) -> None:
    split, pictures = data.split(name), data.picture_names()
    columns = {
        data.source: [*split.texts[data.source], *(source for source, _ in added)],
        data.target: [*split.texts[data.target], *(target for _, target in added)],
        "images": [pictures[row] if row >= 0 else "" for row in split.picture_rows]
        + [""] * len(added),
    }
    for suffix, lines in columns.items():
        (out / f"{name}.{suffix}").write_text("".join(f"{line}\n" for line in lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=PreparedData.open)
    parser.add_argument("out", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--captions", type=int, required=True)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    data = arguments.data
    captions = spliced(data.split("train").texts[data.source], arguments.captions, Random(1))
    written = set(words_of(" ".join(data.split("train").texts[data.target])))
    translations = translated(data, arguments.models, captions, arguments.workers)
    added = [
        (caption, translation)
        for caption, translation in zip(captions, translations, strict=True)
        # A word that no person wrote is mostly a rare one, garbled.
        if translation and written.issuperset(words_of(translation))
    ]
    arguments.out.mkdir(parents=True, exist_ok=True)
    write_split(data, "train", added, arguments.out)
    write_split(data, "val", [], arguments.out)


if __name__ == "__main__":
    main()
