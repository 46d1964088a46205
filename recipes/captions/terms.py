"""Captions and everyday sentences with inline terms.

python terms.py DATA LANGUAGE WORK    # It also leaves Tatoeba in WORK, aligned, for mix.py.
"""

import sys
from pathlib import Path
from random import Random

import spacy
from augment import Augmenter, Edits
from corpus import Pair, align, save_aligned, tatoeba
from everyday import clean_tatoeba, varied
from multi30k import Row, pairs, write
from nouns import Genders
from phrases import coverage, parse

from ugmmt.senses.inventory import Inventory
from ugmmt.text.inline_terms import with_term

CAPTIONS, EVERYDAY, VERSIONS = 12_000, 24_000, 3
# A small model learns to copy only from terms that it could not have guessed.
SWAPPED_SHARE = 0.7


def main(data: Path, language: str, work: Path) -> None:
    random = Random(language)
    texts = [(row.source, row.target) for row in pairs(data, language) if row.target != "@@"]
    captions = [
        Pair("multi30k", *pair, links) for pair, links in zip(texts, align(texts), strict=True)
    ]
    save_aligned(
        [("tatoeba", *pair) for pair in tatoeba(data / "general", language)], work, language
    )
    everyday = clean_tatoeba(work, language)
    genders = Genders(captions + everyday, language)
    close = [pair for pair in captions if coverage(pair) >= 0.75]
    chosen = random.sample(close, CAPTIONS) + varied(everyday, EVERYDAY, random)
    english = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    documents = english.pipe(pair.source for pair in chosen)
    corpus = [
        parse(pair, document, genders, language)
        for pair, document in zip(chosen, documents, strict=True)
    ]
    augmenter = Augmenter(corpus, language, random, with_term, SWAPPED_SHARE)
    augmenter.add_nouns(Inventory.load().singular_terms(language))
    rows = []
    for parsed in [each for each in corpus if each.lexemes] * VERSIONS:
        edits = Edits(parsed.pair.source, parsed.pair.target)
        augmenter.add_terms(parsed, edits)
        rows.append(Row(*edits.applied()))
    write([row for row in rows if "⟪" in row.source], work / f"terms.{language}.jsonl")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
