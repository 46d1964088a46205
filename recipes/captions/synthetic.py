"""Pairs made of task 2's descriptions, by translating them. A stopped run goes on.

python synthetic.py DATA back MODEL OUT      # a German to English model
python synthetic.py DATA forward MODEL OUT   # an English to German one
"""

import argparse
from collections import Counter
from pathlib import Path

from corpus import WORD, plain
from multi30k import Row, descriptions, pairs, read, write

from ugmmt.backends.base import Sentence
from ugmmt.backends.loading import open_backend

ROWS_AT_ONCE = 2000
LONGEST = 200


def well_written(found: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Some German writers used no capitals, or no full stop. A model would learn that."""
    return [
        (text if text[-1] in '.!?"' else f"{text}.", image)
        for text, image in found
        if text[0].isupper() and not text[1:].islower() and not text.isupper()
    ]


def newest_first(found: list[tuple[str, str]], known: list[Row]) -> list[tuple[str, str]]:
    """Put first the words that task 1 has least of, so that `--start` can leave them out."""
    counts = Counter(word for row in known for word in WORD.findall(row.source.lower()))

    def novelty(text: str) -> float:
        words = WORD.findall(text.lower())
        return sum((1 + counts[word]) ** -0.5 for word in words) / len(words)

    return sorted(found, key=lambda each: -novelty(each[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("direction", choices=("back", "forward"))
    parser.add_argument("model")
    parser.add_argument("out", type=Path)
    parser.add_argument("--start", type=int, default=0, help="how many descriptions to skip")
    parser.add_argument("--stop", type=int, help="the first description to leave out at the end")
    parser.add_argument("--beam", type=int, default=1)
    arguments = parser.parse_args()
    backend, back = open_backend(arguments.model), arguments.direction == "back"
    found = descriptions(arguments.data, backend.source)
    found = [each for each in found if len(each[0]) <= LONGEST]
    found = well_written(found) if back else newest_first(found, pairs(arguments.data, "de"))
    found = found[arguments.start : arguments.stop]
    arguments.out.touch()
    for start in range(len(read(arguments.out)), len(found), ROWS_AT_ONCE):
        texts, images = zip(*found[start : start + ROWS_AT_ONCE], strict=True)
        written = [
            "" if each[0].cut_off else plain(each[0].text)
            for each in backend.search(list(map(Sentence, texts)), arguments.beam)
        ]
        sides = (written, texts) if back else (texts, written)
        write(list(map(Row, *sides, images)), arguments.out, "a")
        print(f"{start + len(texts)}/{len(found)}", flush=True)


if __name__ == "__main__":
    main()
