"""The corpus of one stage of training, as files of lines.

python mix.py DATA LANGUAGE WORK STAGE OUT
"""

import sys
from pathlib import Path
from random import Random
from typing import NamedTuple

import simplemma
from everyday import clean_tatoeba, varied
from multi30k import Row, descriptions, pairs, read

from ugmmt.backends.general.typography import typeset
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
    "steady": Mix(repeats=3, back=0, teacher=14_000, own=30_000, everyday=40_000, terms=12_000),
}
# It tells the model that the English is a machine's, and the German no translation of it
# (Caswell et al. 2019). No later stage has it.
BACK_MARK = "¤"
# Task 2 has no French. So the first model's translations take the place of rows translated back,
# and a dictionary says which words exist.
DESCRIBED = ("de",)


def rows_of(data: Path, language: str, work: Path, mix: Mix, random: Random) -> list[Row]:
    real = pairs(data, language)
    everyday = clean_tatoeba(work, language)
    written = [row.target for row in real + everyday]
    if described := language in DESCRIBED:
        written += [text for text, _ in descriptions(data, language)]
    elif mix.back:
        mix = mix._replace(back=0, own=mix.back)
    attested = {word for text in written for word in words_of(text.lower())}

    def is_sound(row: Row) -> bool:
        """A small model makes words up, and a student would learn them."""
        new = set(words_of(row.target.lower())) - attested - set(words_of(row.source.lower()))
        if not described:
            new = {word for word in new if not simplemma.is_known(word, language)}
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
        sources, targets, images = zip(*rows, strict=True)
        # The rows are in T5's typography, and nothing typesets what a caption model writes.
        typeset_targets = [typeset(target, language) for target in targets]
        for suffix, lines in (("en", sources), (language, typeset_targets), ("images", images)):
            (out / f"{split}.{suffix}").write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    data, language, work, stage, out = sys.argv[1:]
    main(Path(data), language, Path(work), stage, Path(out))
