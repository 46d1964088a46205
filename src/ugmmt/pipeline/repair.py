"""Repair: a translation that fails a meaning check gives way to the best candidate that passes."""

from collections.abc import Sequence
from dataclasses import replace

from ugmmt.backends.base import BaseBackend, Hypothesis
from ugmmt.backends.steering import missing_terms
from ugmmt.passage import Part, Passage, translatable, with_parts
from ugmmt.pipeline.generate import adopt, candidates
from ugmmt.pipeline.restore import restored
from ugmmt.quality.meaning.checker import MeaningChecker

_FEWEST_CANDIDATES = 5
_MOST_WORDS = 14
"""A longer sentence's candidates seldom differ in the word that the learnt check misses."""
_LEAST_ADEQUACY = 0.6
"""Among several candidates one may scrape through by luck, so it must pass clearly."""
_MOST_LOG_PROBABILITY_LOST = 1.5
"""The learnt check also fails good free translations. A far less likely one is just literal."""


def repair(
    backend: BaseBackend, checker: MeaningChecker, passages: Sequence[Passage], beam: int
) -> list[Passage]:
    """Take passages as they were generated. A model of the paper's is left to its own search."""
    if backend.paper or not backend.has_runners_up:
        return list(passages)
    waiting = translatable(passages)
    parts = [part for _, part in waiting]
    failing = [n for n, (passage, part) in enumerate(waiting) if _fails(checker, passage, part)]
    count = max(beam, _FEWEST_CANDIDATES)
    offered = candidates(backend, [waiting[n] for n in failing], count, count)
    better = {
        n: chosen
        for n, found in zip(failing, offered, strict=True)
        if (chosen := next((h for h in found if _is_sound(checker, *waiting[n], h)), None))
    }
    adopted = adopt(backend, [waiting[n] for n in better], list(better.values()))
    for number, part in zip(better, adopted, strict=True):
        if _is_worth_it(checker, *waiting[number], part):
            parts[number] = part
    return with_parts(passages, parts)


def _fails(checker: MeaningChecker, passage: Passage, part: Part) -> bool:
    final = restored(part)
    if _fails_exactly(checker, passage, final):
        return True
    is_short = len(part.sentence.text.split()) <= _MOST_WORDS
    return is_short and bool(checker.of_part(passage, final).failures)


def _fails_exactly(checker: MeaningChecker, passage: Passage, final: Part) -> bool:
    return bool(final.lost) or checker.of_part(passage, final).fails_exactly


def _is_worth_it(checker: MeaningChecker, passage: Passage, part: Part, repaired: Part) -> bool:
    if _fails_exactly(checker, passage, restored(part)):
        return True
    if part.scores is None or repaired.scores is None:
        return True
    lost = part.scores.log_probability.sum() - repaired.scores.log_probability.sum()
    return bool(lost <= _MOST_LOG_PROBABILITY_LOST)


def _is_sound(checker: MeaningChecker, passage: Passage, part: Part, other: Hypothesis) -> bool:
    final = restored(replace(part, hypothesis=other))
    if other.cut_off or not final.words or final.lost or len(final.doubts) > len(part.doubts):
        return False
    if missing_terms(part.terms, final.translation):
        return False
    comparison = checker.of_part(passage, final)
    return not comparison.failures and comparison.adequacy >= _LEAST_ADEQUACY
