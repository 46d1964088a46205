"""Confidence: the chance that a word is right, and from that, that a line is acceptable."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ugmmt.passage import Part, Passage
from ugmmt.quality.domain import Vocabulary, Wording
from ugmmt.quality.regression import Regression, sigmoid
from ugmmt.quality.signals import Measured
from ugmmt.quality.word_confidence import Labels, WordModel
from ugmmt.quality.word_labels import right_words

_LINE_RIDGE = 6.0
_FEWEST_WRONG_WORDS = 50
_UNTRANSLATED_NAME = 0.5
"""Nothing shows whether a sentence that is only a name was one, or held unknown words."""


class Verdict(NamedTuple):
    """What is known of a line's quality."""

    acceptable: bool
    grade: float
    """From 0 to 1. A line that only just passes or fails teaches less than a clear case."""
    reference: str | None
    """A right translation, which shows which words are wrong."""


@dataclass(frozen=True)
class Sentences:
    """The sentences of some passages that have anything to judge: words, or at least a name."""

    parts: list[Part]
    rows: np.ndarray
    """The number of each one's passage."""
    wordings: list[Wording]
    familiarity: np.ndarray
    decoded: np.ndarray
    """The numbers of those that the model read."""

    @classmethod
    def of(cls, passages: Sequence[Passage], vocabulary: Vocabulary) -> Self:
        found = [
            (row, part)
            for row, passage in enumerate(passages)
            for part in passage.parts
            if part.scores is not None or part.sentence.names
        ]
        parts, rows = [part for _, part in found], np.array([row for row, _ in found], int)
        wordings = [vocabulary.read(part.sentence) for part in parts]
        decoded = np.flatnonzero([part.scores is not None for part in parts])
        return cls(parts, rows, wordings, vocabulary.familiarity(wordings), decoded)

    def measured(self, vocabulary: Vocabulary) -> Measured:
        parts = [self.parts[number] for number in self.decoded]
        return Measured(parts, [self.wordings[number] for number in self.decoded], vocabulary)


@dataclass(frozen=True)
class Estimator:
    vocabulary: Vocabulary
    words: WordModel | None
    """None if no row showed which words were wrong."""
    lines: Regression

    def confidences(self, sentences: Sentences) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the confidence of each sentence, and of each word that the model wrote.

        The fit has seen no foreign text, so the chance that a sentence is such counts against it.
        """
        lines = np.full(len(sentences.parts), _UNTRANSLATED_NAME)
        words = np.zeros(0)
        if len(sentences.decoded):
            measured = sentences.measured(self.vocabulary)
            words = _word_confidences(self.words, measured)
            lines[sentences.decoded] = sigmoid(self.lines.log_odds(measured.of_sentences(words)))
            words = words * sentences.familiarity[sentences.decoded][measured.sentence_of_word]
        return lines * sentences.familiarity, None if self.words is None else words

    @classmethod
    def fit(
        cls,
        passages: Sequence[Passage],
        verdicts: Sequence[Verdict],
        vocabulary: Vocabulary,
        earlier_words: WordModel | None = None,
    ) -> Self:
        """Every passage must have a hypothesis."""
        acceptable = np.array([verdict.acceptable for verdict in verdicts])
        sentences = Sentences.of(passages, vocabulary)
        measured, rows = sentences.measured(vocabulary), sentences.rows[sentences.decoded]
        labels = _word_labels(rows[measured.sentence_of_word], passages, verdicts)
        words = earlier_words
        if (labels.known & ~labels.right).sum() >= _FEWEST_WRONG_WORDS:
            words, confidences = WordModel.fit(measured, labels)
        else:
            confidences = _word_confidences(words, measured)
        signals = measured.of_sentences(confidences)

        # A verdict is on a whole line, and is put down to its weakest sentence.
        weakest = _lowest_of_each(signals["right_letters"], rows)
        grades = np.array([verdict.grade for verdict in verdicts])
        lines = Regression.fit(
            {name: s[weakest] for name, s in signals.items()}, grades, _LINE_RIDGE
        )
        log_odds = lines.log_odds(signals)
        lines = lines.rescaled(log_odds[_lowest_of_each(log_odds, rows)], acceptable)
        return cls(_used_to(vocabulary, sentences, acceptable), words, lines)


def _word_confidences(words: WordModel | None, measured: Measured) -> np.ndarray:
    return measured.of_words()["probability"] if words is None else words.confidences(measured)


def _word_labels(
    rows: np.ndarray, passages: Sequence[Passage], verdicts: Sequence[Verdict]
) -> Labels:
    rejected = [verdict.reference is not None for verdict in verdicts if not verdict.acceptable]
    # Right lines are kept only as often as wrong ones were corrected, or words would seem too good.
    kept = np.random.default_rng(0).random(len(verdicts)) < (np.mean(rejected) if rejected else 1)
    right: list[bool] = []
    for passage, verdict in zip(passages, verdicts, strict=True):
        words = [word for part in passage.parts for word in part.words]
        found = right_words([text for text, _ in words], verdict.reference or "")
        right += [each for each, (_, positions) in zip(found, words, strict=True) if positions]
    known = np.array([verdict.reference is not None for verdict in verdicts])
    known &= kept | ~np.array([verdict.acceptable for verdict in verdicts])
    return Labels(rows, known[rows], np.array(right, bool))


def _lowest_of_each(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the position of each row's lowest value."""
    order = np.lexsort((values, rows))
    return order[np.unique(rows[order], return_index=True)[1]]


def _used_to(vocabulary: Vocabulary, sentences: Sentences, acceptable: np.ndarray) -> Vocabulary:
    """Where good lines are full of rare words and names, those are no sign of foreign text."""
    good = [w for w, row in zip(sentences.wordings, sentences.rows, strict=True) if acceptable[row]]
    share = max(vocabulary.usual_rare_share, vocabulary.rare_share_of(good))
    return replace(vocabulary, usual_rare_share=share)
