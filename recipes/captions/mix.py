"""The corpus of one stage of training, as files of lines.

python mix.py DATA LANGUAGE WORK STAGE OUT    # German alone: task 2 has no French
"""

import sys
from pathlib import Path
from random import Random
from typing import NamedTuple

from multi30k import Row, descriptions, pairs, read

from examples import clean_tatoeba, varied
from ugmmt.text.lexicon import words_of


class Mix(NamedTuple):
    """The most rows of each kind. Task 1's pairs are repeated instead."""

    repeats: int
    back: int
    teacher: int
    own: int
    everyday: int
    terms: int


STAGES = {
    "broad": Mix(repeats=2, back=120_000, teacher=0, own=0, everyday=150_000, terms=60_000),
    "taught": Mix(repeats=2, back=0, teacher=100_000, own=60_000, everyday=80_000, terms=25_000),
    "final": Mix(repeats=2, back=0, teacher=12_000, own=0, everyday=30_000, terms=8_000),
}
# It tells the model that the English is a machine's, and the German no translation of it
# (Caswell et al. 2019). No later stage has it.
BACK_MARK = "¤"


def rows_of(data: Path, language: str, work: Path, mix: Mix, random: Random) -> list[Row]:
    real = pairs(data, language)
    everyday = clean_tatoeba(work, language)
    written = [row.target for row in real + everyday] + [t for t, _ in descriptions(data, language)]
    attested = {word for text in written for word in words_of(text.lower())}

    def is_sound(row: Row) -> bool:
        """A small model makes words up, and a student would learn them."""
        new = set(words_of(row.target.lower())) - attested - set(words_of(row.source.lower()))
        return not new and 0.4 < len(row.target) / (len(row.source) + 1) < 2

    def synthetic(kind: str, most: int) -> list[Row]:
        rows = read(work / f"{kind}.{language}.jsonl") if most else []
        rows = rows if kind == "terms" else list(filter(is_sound, rows))
        print(f"{kind}: {min(most, len(rows)):,} rows")
        return random.sample(rows, min(most, len(rows)))

    if mix.everyday < len(everyday):
        everyday = varied(everyday, mix.everyday, random)
    return [
        *real * mix.repeats,
        *(row._replace(source=f"{BACK_MARK} {row.source}") for row in synthetic("back", mix.back)),
        *synthetic("teacher", mix.teacher),
        *synthetic("own", mix.own),
        *(Row(pair.source, pair.target) for pair in everyday),
        *synthetic("terms", mix.terms),
    ]


def main(data: Path, language: str, work: Path, stage: str, out: Path) -> None:
    random = Random(stage)
    train = rows_of(data, language, work, STAGES[stage], random)
    # Words are aligned a block of rows at a time, so each block needs every kind.
    random.shuffle(train)
    out.mkdir(parents=True, exist_ok=True)
    for split, rows in (("train", train), ("val", pairs(data, language, "val"))):
        for suffix, lines in zip(("en", language, "images"), zip(*rows, strict=True), strict=True):
            (out / f"{split}.{suffix}").write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    data, language, work, stage, out = sys.argv[1:]
    main(Path(data), language, Path(work), stage, Path(out))
