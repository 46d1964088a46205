"""Calibrate bundled models again, in place. Do it whenever a model or a signal has changed.

python recipes/meaning/calibrate.py --data ../shared/data [MODEL ...]
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from corpora import lines, multi30k, ntrex, tatoeba

from ugmmt import Translator
from ugmmt.evaluation.calibrate import calibrate
from ugmmt.evaluation.judged_rows import Judged
from ugmmt.quality.calibration import FILE_NAME
from ugmmt.store.models import BUNDLED

# The risk holds for a whole sample, and a caption model's everyday lines are its worse half.
RISKS = {"general-de": 0.2, "general-fr": 0.2, "en-de": 0.15, "en-fr": 0.15}
# general's German lines lie nearer to the risk, so fewer rows leave its threshold to chance.
# The caption models know everyday words, so they don't take such sentences for foreign text.
EVERYDAY_SENTENCES = {"general-de": 1200, "general-fr": 1000, "en-de": 1000, "en-fr": 1000}


def everyday_rows(data: Path, target: str, count: int) -> list[Judged]:
    """Return rows that neither a model nor its meaning check was trained on."""
    known = defaultdict(list)
    for source, reference in tatoeba(data, target, held_out=True):
        known[source].append(reference)
    # "du" for "Sie" is no error, and Tatoeba often has both.
    return [
        Judged(source, reference=known[source][-1], other_references=tuple(known[source][:-1]))
        for source in random.Random(0).sample(list(known), count)
    ]


def news_rows(data: Path, target: str) -> list[Judged]:
    return [Judged(source, reference=text) for source, text in ntrex(data, target, held_out=True)]


def shop_rows(target: str) -> list[Judged]:
    """Return model-written titles and descriptions that nothing was trained on."""
    rows = (line.split("\t") for line in lines(Path(__file__).with_name("shop_lines.tsv")))
    return [Judged(row[1], reference=row[{"de": 2, "fr": 3}[target]]) for row in rows]


def caption_rows(data: Path, target: str) -> list[Judged]:
    names, vectors = lines(data / "features/names.txt"), np.load(data / "features/siglip2.npy")
    features = dict(zip(names, vectors, strict=True))
    photos = lines(data / "multi30k/data/task1/image_splits/val.txt")
    return [
        Judged(source, features.get(photo), reference=reference)
        for (source, reference), photo in zip(multi30k(data, target, "val"), photos, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("models", nargs="*", default=list(EVERYDAY_SENTENCES))
    arguments = parser.parse_args()
    for name in arguments.models:
        folder, is_general = BUNDLED / name, name.startswith("general")
        (folder / FILE_NAME).unlink(missing_ok=True)
        translator = Translator.load(folder)
        rows = everyday_rows(arguments.data, translator.target, EVERYDAY_SENTENCES[name])
        rows += (news_rows if is_general else caption_rows)(arguments.data, translator.target)
        rows += shop_rows(translator.target) if is_general else []
        print(name, calibrate(translator, rows, folder, risk=RISKS[name], open_domain=is_general))


if __name__ == "__main__":
    main()
