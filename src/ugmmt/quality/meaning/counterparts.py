"""How well each word of a sentence pair is matched on the other side, as features.

Pairs come in batches, since one pair's arrays are too small to be worth a call of NumPy.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ugmmt.quality.meaning.table import Side, Stemmed, TranslationTable
from ugmmt.quality.meaning.tokens import Token, unaccented

# The shares of a stem's uses between which a link goes from meaning nothing to being sure.
_WEAKEST, _SURE = 0.004, 0.15
_ALIKE = 0.55
_SPELLING = str.maketrans("kzy", "cci")

Sentences = Sequence[Sequence[Token]]


class Matches(NamedTuple):
    """A value for each word of one side: [pairs, words]."""

    real: np.ndarray
    """False for padding, whose match is 1, so that it surprises nobody."""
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
    """[3, pairs, words]: its length, whether it has a capital, and whether only a part is known."""
    slots: np.ndarray
    """[pairs, words, other words]: how far their neighbours are each other's counterparts."""

    @property
    def surprise(self) -> np.ndarray:
        """Minus the log of the chance that a right translation matches the word so badly."""
        return (self.match - 1) * np.log(np.minimum(1.005 - self.reliability, 1))

    @property
    def mean_match(self) -> np.ndarray:
        return np.mean(self.match, 1, where=self.real)

    def excusing(self, chosen: np.ndarray) -> "Matches":
        """Return these matches with a sure counterpart for some words."""
        return self._replace(
            match=np.where(chosen, 1, self.match),
            forward=np.where(chosen, 0.8, self.forward),
            backward=np.where(chosen, 0.8, self.backward),
            links=np.where(chosen, 0.8 * self.counts, self.links),
        )


def match_words(
    table: TranslationTable, sources: Sentences, targets: Sentences
) -> tuple[Matches, Matches]:
    """Each sentence must have a word."""
    ours, theirs = _Words(table.source, sources), _Words(table.target, targets)
    # A word is matched as well as the best of its stem and its parts.
    scores = np.zeros((3, *ours.real.shape, theirs.real.shape[1]))
    for rows in ours.numbers[:, :, :, None]:
        for columns in theirs.numbers[:, :, None]:
            links = table.between(rows, columns)
            forward = links / (table.source.counts[rows] + 1)
            backward = links / (table.target.counts[columns] + 1)
            np.maximum(scores, [forward, backward, links], out=scores)
    strength = np.maximum(np.sqrt(scores[0] * scores[1]), 0.3 * scores[:2].max(0))
    match = np.clip(np.log(strength / _WEAKEST + 1e-9) / np.log(_SURE / _WEAKEST), 0, 1)

    for pair, row in np.argwhere((match.max(2) < 0.9) & ours.real).tolist():
        word = sources[pair][row].key
        for column, token in enumerate(targets[pair]):
            if _alike(word, token.key):
                match[pair, row, column] = 1
                scores[:2, pair, row, column] = 0.5
    slots = _neighbours(match.shape[1]) @ match**2 @ _neighbours(match.shape[2])
    slots = np.minimum(slots, 2) / 2
    turned = (each.swapaxes(-1, -2) for each in (match, scores[[1, 0, 2]], slots))
    return ours.matches(match, scores, slots), theirs.matches(*turned)


def features(source: Matches, target: Matches) -> np.ndarray:
    """Return [pairs, source words and then target words, features]."""
    return np.hstack([_side_features(source, target, 0), _side_features(target, source, 1)])


def _side_features(own: Matches, other: Matches, side: int) -> np.ndarray:
    surprise, opposite = own.surprise, other.surprise
    count, other_count = (each.real.sum(1, keepdims=True) for each in (own, other))
    places = (np.arange(surprise.shape[1]) + 0.5) / count
    other_places = (np.arange(opposite.shape[1]) + 0.5) / other_count
    distances = np.abs(places[:, :, None] - other_places[:, None])
    nearness = np.exp(-distances * np.maximum(count, other_count)[:, None] / 5)
    unmatched = 1 - other.match
    padded = np.pad(surprise, ((0, 0), (2, 2)))
    letters, other_letters = (each.shape[0].sum(1, keepdims=True) for each in (own, other))

    def highest(weights: np.ndarray, of_other_words: np.ndarray) -> np.ndarray:
        return (weights * of_other_words[:, None]).max(2)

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
        highest(own.slots, opposite) / 2,
        highest(own.slots, unmatched * other.concentration),
        (own.slots * np.minimum(surprise[:, :, None], opposite[:, None])).max(2),
        *own.shape,
        (padded[:, 1:-3] + padded[:, 3:-1]) / 3,
        (padded[:, :-4] + padded[:, 4:]) / 3,
        np.log1p(np.maximum(surprise.sum(1, keepdims=True) - surprise, 0)),
        highest(nearness, opposite) / 2,
        # A word that the table hardly knows may be the counterpart of anything.
        highest(nearness, unmatched / (1 + other.counts / 5)),
        highest(nearness, unmatched * other.shape[0]),
    ]
    of_sentences = [
        side,
        opposite.max(1, keepdims=True) / 2,
        np.log1p(opposite.sum(1, keepdims=True)),
        own.mean_match[:, None],
        other.mean_match[:, None],
        np.log(count) / 2,
        2 * np.log((letters + 1) / (other_letters + 1)),
    ]
    return np.stack(np.broadcast_arrays(*of_words, *of_sentences), 2, dtype=np.float32)


class _Words:
    """What the table knows of one side's words."""

    def __init__(self, side: Side, sentences: Sentences) -> None:
        self._side = side
        self._entries = [[side.entry(token.key) for token in tokens] for tokens in sentences]
        lengths = np.array(list(map(len, sentences)))
        self.real = np.arange(lengths.max()) < lengths[:, None]
        entries = [entry for each in self._entries for entry in each]
        most = max(len(entry.numbers) for entry in entries)
        self.numbers = self._padded([(entry.numbers * most)[:most] for entry in entries])
        """[stems and parts, pairs, words]"""
        (self._main,) = self._padded([(entry.number,) for entry in entries])
        tokens = (token for each in sentences for token in each)
        self._shape = self._padded(
            [
                (min(len(key), 20) / 8, start > 0 and text[0].isupper(), entry.is_part)
                for (text, key, start), entry in zip(tokens, entries, strict=True)
            ]
        )

    def matches(self, match: np.ndarray, scores: np.ndarray, slots: np.ndarray) -> Matches:
        best = np.where(self.real, match.max(2), 1)
        for pair, entries in enumerate(self._entries):
            for places in _repeats(entries):
                # A repeated word needs as many counterparts, though a translator may save one.
                found = sorted(match[pair, places[0]].tolist(), reverse=True) + [0.0] * len(places)
                for place, own in zip(places, found, strict=False):
                    best[pair, place] = (own + best[pair, place]) / 2
        forward, backward, links = scores.max(3)
        side = self._side
        counts, reliability, concentration = (
            each[self._main] for each in (side.counts, side.reliability, side.concentration)
        )
        known = counts, reliability, concentration
        return Matches(self.real, best, forward, backward, links, *known, self._shape, slots)

    def _padded(self, rows: Sequence[Sequence[float]]) -> np.ndarray:
        """[all words, values] -> [values, pairs, words]"""
        values = np.array(rows).T
        padded = np.zeros((len(values), *self.real.shape), values.dtype)
        padded[:, self.real] = values
        return padded


def _repeats(entries: Sequence[Stemmed]) -> list[list[int]]:
    uses: dict[str, list[int]] = {}
    for place, entry in enumerate(entries):
        uses.setdefault(entry.stem, []).append(place)
    return [places for places in uses.values() if len(places) > 1]


@lru_cache(64)
def _neighbours(length: int) -> np.ndarray:
    distances = np.abs(np.arange(length)[:, None] - np.arange(length))
    return (distances == 1) + 0.4 * (distances == 2)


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
