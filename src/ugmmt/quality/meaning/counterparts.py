"""How well each word of a sentence pair is matched on the other side, as features."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ugmmt.quality.meaning.table import Entry, Side, TranslationTable
from ugmmt.quality.meaning.tokens import Token, unaccented

# The shares of a stem's uses between which a link goes from meaning nothing to being sure.
_WEAKEST, _SURE = 0.004, 0.15
_ALIKE = 0.55
_SPELLING = str.maketrans("kzy", "cci")


class Matches(NamedTuple):
    """A value for each word of one side."""

    match: np.ndarray
    """From 0, with no counterpart, to 1."""
    forward: np.ndarray
    """The highest chance of a word of the other side, given this one."""
    backward: np.ndarray
    links: np.ndarray
    counts: np.ndarray
    reliability: np.ndarray
    concentration: np.ndarray
    shape: np.ndarray
    """[words, 3]: its length, whether it has a capital, and whether only a part is known."""
    slots: np.ndarray
    """[words, other words]: how far two words' neighbours are each other's counterparts."""

    @property
    def surprise(self) -> np.ndarray:
        """Minus the log of the chance that a right translation matches the word so badly."""
        return (self.match - 1) * np.log(1.005 - self.reliability)

    def excusing(self, words: Collection[int]) -> "Matches":
        """Return these matches with a sure counterpart for some words."""
        if not words:
            return self
        chosen = np.isin(np.arange(len(self.match)), list(words))
        return self._replace(
            match=np.where(chosen, 1, self.match),
            forward=np.where(chosen, 0.8, self.forward),
            backward=np.where(chosen, 0.8, self.backward),
            links=np.where(chosen, 0.8 * self.counts, self.links),
        )


def match_words(
    table: TranslationTable, source: Sequence[Token], target: Sequence[Token]
) -> tuple[Matches, Matches]:
    """Each side must have a word."""
    ours = [table.source.entry(token.key) for token in source]
    theirs = [table.target.entry(token.key) for token in target]
    (rows, row_starts), (columns, column_starts) = _numbers(ours), _numbers(theirs)
    links = table.between(rows, columns)
    forward = links / (table.source.counts[rows, None] + 1)
    backward = links / (table.target.counts[columns] + 1)
    # A word is matched as well as the best of its stem and its parts.
    scores = np.maximum.reduceat(np.stack([forward, backward, links]), row_starts, 1)
    scores = np.maximum.reduceat(scores, column_starts, 2)
    strength = np.maximum(np.sqrt(scores[0] * scores[1]), 0.3 * scores[:2].max(0))
    match = np.clip(np.log(strength / _WEAKEST + 1e-9) / np.log(_SURE / _WEAKEST), 0, 1)

    for row in np.flatnonzero(match.max(1) < 0.9).tolist():
        for column, token in enumerate(target):
            if _alike(source[row].key, token.key):
                match[row, column] = 1
                scores[:2, row, column] = 0.5
    slots = np.minimum(_neighbours(len(source)) @ match**2 @ _neighbours(len(target)), 2) / 2
    turned = scores[[1, 0, 2]].transpose(0, 2, 1)
    return (
        _matches(table.source, source, ours, match, scores, slots),
        _matches(table.target, target, theirs, match.T, turned, slots.T),
    )


def features(source: Matches, target: Matches) -> np.ndarray:
    """Return a row for each source word, and then for each target word."""
    return np.concatenate([_side_features(source, target, 0), _side_features(target, source, 1)])


def _side_features(own: Matches, other: Matches, side: int) -> np.ndarray:
    surprise, opposite = own.surprise, other.surprise
    count, other_count = len(surprise), len(opposite)
    places = (np.arange(count) + 0.5) / count
    distances = np.abs(places[:, None] - (np.arange(other_count) + 0.5) / other_count)
    nearness = np.exp(-distances * max(count, other_count) / 5)
    # A word that the table hardly knows may be the counterpart of anything.
    obscure = (1 - other.match) / (1 + other.counts / 5)
    padded = np.concatenate([[0, 0], surprise, [0, 0]])
    of_words = [
        own.match,
        surprise / 2,
        np.sqrt(own.forward),
        np.sqrt(own.backward),
        np.log1p(own.links) / 5,
        np.log1p(own.counts) / 5,
        own.reliability,
        own.concentration,
        (1 - own.match) * own.concentration,
        (own.slots * opposite).max(1) / 2,
        (own.slots * (1 - other.match) * other.concentration).max(1),
        (own.slots * np.minimum(surprise[:, None], opposite)).max(1),
        *own.shape.T,
        (padded[1:-3] + padded[3:-1]) / 3,
        (padded[:-4] + padded[4:]) / 3,
        np.log1p(np.maximum(surprise.sum() - surprise, 0)),
        (nearness * opposite).max(1) / 2,
        (nearness * obscure).max(1),
        (nearness * (1 - other.match) * other.shape[:, 0]).max(1),
    ]
    of_sentence = [
        side,
        opposite.max() / 2,
        np.log1p(max(opposite.sum(), 0)),
        own.match.sum() / count,
        other.match.sum() / other_count,
        np.log(count) / 2,
        2 * np.log((own.shape[:, 0].sum() + 1) / (other.shape[:, 0].sum() + 1)),
    ]
    rows = np.empty((count, len(of_words) + len(of_sentence)), np.float32)
    rows[:, : len(of_words)] = np.array(of_words).T
    rows[:, len(of_words) :] = of_sentence
    return rows


def _matches(
    side: Side,
    tokens: Sequence[Token],
    entries: list[Entry],
    match: np.ndarray,
    scores: np.ndarray,
    slots: np.ndarray,
) -> Matches:
    best = match.max(1)
    uses: dict[str, list[int]] = {}
    for position, entry in enumerate(entries):
        uses.setdefault(entry.stem, []).append(position)
    for positions in uses.values():
        if len(positions) > 1:
            # A repeated word needs as many counterparts, though a translator may save one.
            found = np.sort(match[positions[0]])[::-1][: len(positions)]
            found = np.append(found, np.zeros(len(positions) - len(found)))
            best[positions] = (found + best[positions]) / 2
    numbers = [entry.number for entry in entries]
    shape = [
        (min(len(token.key), 20) / 8, token.start > 0 and token.text[0].isupper(), entry.is_part)
        for token, entry in zip(tokens, entries, strict=True)
    ]
    forward, backward, links = scores.max(2)
    known = side.counts[numbers], side.reliability[numbers], side.concentration[numbers]
    return Matches(best, forward, backward, links, *known, np.array(shape), slots)


@lru_cache(64)
def _neighbours(length: int) -> np.ndarray:
    distances = np.abs(np.arange(length)[:, None] - np.arange(length))
    return (distances == 1) + 0.4 * (distances == 2)


def _numbers(entries: list[Entry]) -> tuple[np.ndarray, list[int]]:
    numbers: list[int] = []
    starts = []
    for entry in entries:
        starts.append(len(numbers))
        numbers += entry.numbers
    return np.array(numbers), starts


def _alike(one: str, other: str) -> bool:
    """Tell whether two words are a name, a loan word or cognates: "dynamic" and "dynamisch"."""
    if len(one) < 4 or len(other) < 4:
        return one == other
    ours, theirs = _trigrams(one), _trigrams(other)
    shared = len(ours & theirs)
    return shared >= 3 and (
        2 * shared >= _ALIKE * (len(ours) + len(theirs)) or one in other or other in one
    )


@lru_cache(20_000)
def _trigrams(word: str) -> frozenset[str]:
    word = " " + unaccented(word).translate(_SPELLING)
    return frozenset(word[start : start + 3] for start in range(len(word) - 2))
