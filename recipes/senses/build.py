"""Rebuild the bundled inventory's priors and vectors from senses.tsv and words.tsv."""

import argparse
import csv
import hashlib
from itertools import groupby
from pathlib import Path

import numpy as np
import text_tower
import wordnet
from safetensors.numpy import save_file

FOLDER = Path(__file__).parents[2] / "src" / "ugmmt" / "bundled" / "senses"
PROMPTS = {
    "colour": ("{}", "the color {}", "something {}", "a photo of a {} object", "{} clothes"),
    "noun": ("a photo of {}",),
    "verb": ("a photo of someone {}",),
}

Row = dict[str, str]


def read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_table(path: Path, rows: list[Row]) -> None:
    lines = ["\t".join(cells) for cells in (rows[0], *(row.values() for row in rows))]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="")


def with_priors(rows: list[Row]) -> list[Row]:
    """Average two guesses: WordNet's tag counts, and halving down the order of a noun's rows.

    The counts alone won't do: they are few, and from texts older than the computer mouse.
    """
    updated = []
    for lemma, group in groupby(rows, key=lambda row: row["lemma"]):
        senses = list(group)
        by_order = 0.5 ** np.arange(len(senses))
        by_order /= by_order.sum()
        counts = np.array([wordnet.tag_counts()[lemma, "noun", row["synset"]] for row in senses])
        by_count = counts + 5 * by_order  # with few counts, the order decides
        priors = (by_order + by_count / by_count.sum()) / 2
        updated += [row | {"prior": f"{p:.3f}"} for row, p in zip(senses, priors, strict=True)]
    return updated


def sense_text(row: Row) -> str:
    """Return the text whose vector stands for a sense."""
    lemma, meaning = row["lemma"], row["meaning"]
    text = meaning if lemma in meaning else f"{lemma}, {meaning}"
    return f"{text}: {wordnet.synsets()[row['synset']].definition}" if row["synset"] else text


def word_vectors(words: list[Row], cache: Path) -> np.ndarray:
    prompts = [[form.format(row["word"]) for form in PROMPTS[row["kind"]]] for row in words]
    vectors = text_tower.encode([text for each in prompts for text in each], cache)
    starts = np.cumsum([0, *map(len, prompts[:-1])])
    sums = np.add.reduceat(vectors, starts)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def quantised(tables: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return int8 tables with each dimension's centre and step: their ranges differ widely."""
    vectors = np.concatenate(list(tables.values()))
    low, high = vectors.min(axis=0), vectors.max(axis=0)
    centre, step = (high + low) / 2, (high - low) / 254
    codes = {name: np.rint((v - centre) / step).astype(np.int8) for name, v in tables.items()}
    return codes | {"centre": centre, "step": step}


def digest(senses: list[Row], words: list[Row]) -> str:
    """Return a digest of the cells that the vectors depend on, so that a test sees stale ones."""
    cells = [row[name] for row in senses for name in ("lemma", "meaning", "synset")]
    cells += [row[name] for row in words for name in ("word", "kind")]
    return hashlib.sha256("\t".join(cells).encode()).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path("runs/senses/vectors.sqlite"))
    cache = parser.parse_args().cache

    senses = with_priors(read_table(FOLDER / "senses.tsv"))
    words = read_table(FOLDER / "words.tsv")
    tables = {
        "senses": text_tower.encode([sense_text(row) for row in senses], cache),
        "words": word_vectors(words, cache),
    }
    write_table(FOLDER / "senses.tsv", senses)
    save_file(
        quantised(tables),
        FOLDER / "vectors.safetensors",
        metadata={"digest": digest(senses, words)},
    )


if __name__ == "__main__":
    main()
