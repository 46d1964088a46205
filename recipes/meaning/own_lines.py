"""The bundled models' translations of text that they have not learnt from, and their labels.

    python recipes/meaning/own_lines.py --data DATA --work WORK MODEL

That writes the translations that need a label into WORK/unlabelled.MODEL.tsv. `labels.tsv.gz`
knows the English only by its digest, since that text keeps its own licences.
"""

import argparse
import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corpora import lines, multi30k, ntrex, tatoeba

from ugmmt import Translator
from ugmmt.segment import Context, Segment

HERE = Path(__file__).parent
MODELS = "general-de", "general-fr", "en-de", "en-fr"
# Whole shops and programs are held apart, each with so many lines at most.
HELD_APART = {
    **dict.fromkeys(("salesforce", "evershop", "vendure", "wmt22"), 300),
    **dict.fromkeys(("commercetools-machines", "menus", "zigbee"), 130),
    **dict.fromkeys(("pretix", "strapi", "actual"), 200),
    **dict.fromkeys(("test_2017_flickr", "test_2017_mscoco"), 300),
}
# The critic learns nothing of these, so that they show how it does on a new shop or program.
CALIBRATING = {"commercetools-home", "brewtarget", "medusa", "element", "tatoeba", "ntrex", "val"}
_MOST_OF_AN_ORIGIN = 600
_STOCK_PHRASES, _MOST_STOCK_WORDS = 1000, {"everyday": 3, "software": 2}


class Line(NamedTuple):
    kind: str
    origin: str
    english: str
    picture: np.ndarray | None = None
    translation: str = ""
    rightness: float = 1.0
    """The share of its judges who found no error of meaning."""
    wrong_words: tuple[int, ...] | None = ()
    """Places in `translation.split()`."""

    @property
    def is_held_apart(self) -> bool:
        return self.origin in HELD_APART

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.english.encode()).hexdigest()[:8]

    @property
    def segment(self) -> Segment:
        return Segment((self.english,), context=Context(software=self.kind == "software"))


def english_lines(data: Path, work: Path, model: str) -> list[Line]:
    """The two languages learn from different lines, and are tested on the same."""
    target, by_origin = model[-2:], defaultdict(dict)
    for line in (_for_general if model.startswith("general") else _for_captions)(data, work):
        by_origin[line.origin].setdefault(line.english, line)
    everyday = sorted({source for source, _ in tatoeba(data, target, held_out=True)})
    chosen = [Line("everyday", "tatoeba", each) for each in random.Random(0).sample(everyday, 500)]
    for origin, found in by_origin.items():
        shuffled = random.Random(0).sample(list(found.values()), len(found))
        if origin in HELD_APART:
            chosen += shuffled[: HELD_APART[origin]]
        elif model.startswith("general"):
            most = None if origin.startswith(("written", "stock")) else _MOST_OF_AN_ORIGIN
            chosen += shuffled[target == "fr" : most : 2]
        else:
            chosen += shuffled
    return chosen


def labelled_lines(data: Path, work: Path, model: str) -> list[Line]:
    rows = (row.split("\t") for row in lines(HERE / "labels.tsv.gz"))
    labels = {row[1]: row[2:] for row in rows if row[0] == model}
    return [
        line._replace(
            translation=label[0],
            rightness=float(label[1] == "right"),
            wrong_words=tuple(map(int, " ".join(label[2:]).split())),
        )
        for line in english_lines(data, work, model)
        if (label := labels.get(line.digest))
    ]


def _for_general(data: Path, work: Path) -> Iterator[Line]:
    """It may be used commercially, so it learns nothing from Multi30K."""
    yield from (Line(*row.split("\t")) for row in lines(work / "lines.tsv"))
    for kind in ("shop", "captions"):
        yield from (Line(kind, f"written-{kind}", e) for e in lines(HERE / f"written-{kind}.txt"))
    for row in lines(data / "general/val/shop.de.tsv"):
        yield Line("shop", "wmt22", row.split("\t")[0])
    yield from _stock_phrases(data)
    yield from (Line("news", "ntrex", each) for each, _ in ntrex(data, "de", held_out=True))
    yield from _test_captions(data)


def _stock_phrases(data: Path) -> Iterator[Line]:
    """The other sources lack whatever `general` has seen, and users' texts are full of it."""
    files = [data / f"general/pairs/ui-{name}.de.tsv.gz" for name in ("sylius", "android")]
    texts = {
        "everyday": [source for source, _ in tatoeba(data, "de")],
        "software": [row.split("\t")[0] for file in files for row in lines(file)],
    }
    for kind, found in texts.items():
        short = sorted({text for text in found if len(text.split()) <= _MOST_STOCK_WORDS[kind]})
        for number, text in enumerate(random.Random(0).sample(short, _STOCK_PHRASES)):
            # Labels and messages often lack their full stop.
            yield Line(kind, f"stock-{kind}", text.rstrip(".!") if number % 4 < 2 else text)


def _for_captions(data: Path, work: Path) -> Iterator[Line]:
    names, vectors = lines(data / "features/names.txt"), np.load(data / "features/siglip2.npy")
    features = dict(zip(names, vectors, strict=True))
    photos = lines(data / "multi30k/data/task1/image_splits/val.txt")
    for (source, _), photo in zip(multi30k(data, "de", "val"), photos, strict=True):
        yield Line("captions", "val", source, features.get(photo))
    yield from _test_captions(data)


def _test_captions(data: Path) -> Iterator[Line]:
    for split in ("test_2017_flickr", "test_2017_mscoco"):
        yield from (Line("captions", split, source) for source, _ in multi30k(data, "de", split))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="where sources.py wrote")
    parser.add_argument("model", choices=MODELS)
    options = parser.parse_args()
    where = options.data, options.work, options.model
    known = {line.digest: line.translation for line in labelled_lines(*where)}
    # The critic can learn from an earlier translation. Calibrating and testing need today's.
    waiting = [
        line
        for line in english_lines(*where)
        if line.digest not in known or line.is_held_apart or line.origin in CALIBRATING
    ]
    translator = Translator.load(options.model)
    with (options.work / f"unlabelled.{options.model}.tsv").open("w", encoding="utf-8") as out:
        for _, group in groupby(waiting, lambda line: line.origin):
            some = list(group)
            records = translator.translate([e.segment for e in some], [e.picture for e in some])
            for line, record in zip(some, records, strict=True):
                is_new = record.translation != known.get(line.digest)
                if is_new and record.log_probability is not None:
                    cells = line.digest, line.kind, line.origin, line.english, record.translation
                    print(*cells, sep="\t", file=out, flush=True)


if __name__ == "__main__":
    main()
