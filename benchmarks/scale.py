"""Time and peak memory of `ugmmt translate` on a table, and on one ten times as long.

Every row is different: a few words, up to --words, from a Multi30K training sentence.
Each run is a new process, and its time includes starting up. The start-up alone is measured on a
table of one row, so that the ratio is also given without it.

    python benchmarks/scale.py --data ../shared/data --output results/scale.json
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import UGMMT, multi30k_lines, write_report

from ugmmt.formats.tables import TABLE_SUFFIXES, open_table, write_rows

FACTOR = 10
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


def distinct_texts(sentences: list[str], count: int, words: int) -> list[str]:
    """Return runs of 3 to `words` words in random order, so that any share of them is alike."""
    runs = {
        " ".join(split[start : start + length]).rstrip(".,")
        for split in map(str.split, sentences)
        for length in range(3, words + 1)
        for start in range(min(4, len(split) - length + 1))
    }
    if len(runs) < count:
        sys.exit(f"The data gives only {len(runs):,} different rows. Raise --words.")
    return [f"{run[0].upper()}{run[1:]}." for run in random.Random(0).sample(sorted(runs), count)]


def measure(texts: list[str], suffix: str, options: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        given, written = Path(folder) / f"in{suffix}", Path(folder) / f"out{suffix}"
        write_rows(given, ["id", "text"], ([f"{n:07}", text] for n, text in enumerate(texts)))
        command = [*UGMMT, "translate", *options]
        started = time.perf_counter()
        with subprocess.Popen([*command, "--input", given, "--output", written]) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit("The translation failed.")
        with open_table(written, required=["text", "translation"]) as table:
            text, translation = table.find("text"), table.find("translation")
            in_place = sum(
                row[text] == expected and bool(row[translation])
                for row, expected in zip(table, texts, strict=True)
            )
    return {
        "rows": len(texts),
        "translated_in_place": in_place,
        "seconds": round(seconds, 2),
        "peak_memory_mb": round(usage.ru_maxrss * _RSS_BYTES / 1e6, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds multi30k/")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--rows", type=int, default=10_000, help="of the shorter table")
    parser.add_argument("--words", type=int, default=5, help="the most in a row")
    parser.add_argument("--beam", type=int, default=1)
    parser.add_argument("--format", choices=TABLE_SUFFIXES, default=".csv")
    arguments = parser.parse_args()
    sentences = multi30k_lines(arguments.data, "train", "en")
    texts = distinct_texts(sentences, FACTOR * arguments.rows, arguments.words)

    options = ["--model", arguments.model, "--beam", str(arguments.beam), "--device", "cpu"]
    _, one, short, long = (  # The first run fills the disk cache.
        measure(texts[:count], arguments.format, options)
        for count in (1, 1, arguments.rows, len(texts))
    )
    start = one["seconds"]
    results = {
        "model": Path(arguments.model).name,
        "format": arguments.format,
        "beam": arguments.beam,
        "mean_words": round(sum(len(text.split()) for text in texts) / len(texts), 2),
        "runs": [one, short, long],
        "time_ratio": round(long["seconds"] / short["seconds"], 2),
        "time_ratio_after_start": round((long["seconds"] - start) / (short["seconds"] - start), 2),
        "memory_ratio": round(long["peak_memory_mb"] / short["peak_memory_mb"], 3),
    }
    write_report(arguments.output, results)


if __name__ == "__main__":
    main()
