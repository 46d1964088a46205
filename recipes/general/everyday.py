"""Choosing among Tatoeba's sentences."""

import re
from collections import Counter
from pathlib import Path
from random import Random

from corpus import WORD, Pair, load
from phrases import coverage

from ugmmt.backends.general.vocabulary import ADDED_LETTERS

EACH_LETTER, EACH_LETTERED_WORD = 220, 14
_LETTERED = re.compile(rf"\w*([{ADDED_LETTERS}])\w*")
_MARKS = re.compile(r"[][#|]")


def is_clean(pair: Pair) -> bool:
    """Return whether the pair is free of the model's marks, and adds no quotes or brackets."""
    alike = all(pair.source.count(sign) == pair.target.count(sign) for sign in '"(')
    return alike and not _MARKS.search(pair.source + pair.target)


def clean_tatoeba(work: Path, language: str) -> list[Pair]:
    return [pair for pair in load(work, language) if pair.origin == "tatoeba" and is_clean(pair)]


def varied(pairs: list[Pair], size: int, random: Random) -> list[Pair]:
    """Draw the closest translations of sentences that are long and have rare words."""
    # Of equally close ones the shortest, which in French is the unmarked gender and number.
    ordered = sorted(pairs, key=lambda pair: (coverage(pair), -len(pair.target)))
    closest = {pair.source: pair for pair in ordered if coverage(pair) >= 0.75}
    counts = Counter(word for source in closest for word in WORD.findall(source.lower()))

    def rank(pair: Pair) -> float:
        words = WORD.findall(pair.source.lower())
        weight = len(words) * sum(counts[word] ** -0.5 for word in words)
        return random.expovariate(weight * (0.4 if "Tom" in pair.source else 1))

    return sorted(closest.values(), key=rank)[:size]


def lettered(pairs: list[Pair], random: Random) -> list[Pair]:
    """Draw translations with the added letters, in as many words as there are."""
    chosen: list[Pair] = []
    counts: Counter[str] = Counter()
    for pair in random.sample(pairs, len(pairs)):
        word = _LETTERED.search(pair.target)
        limit = 10 * EACH_LETTERED_WORD if word and len(word[0]) < 3 else EACH_LETTERED_WORD
        if not word or coverage(pair) < 0.6:
            continue
        if counts[word[1]] < EACH_LETTER and counts[f"{word[0]} "] < limit:
            counts.update([word[1], f"{word[0]} "])
            chosen.append(pair)
    return chosen
