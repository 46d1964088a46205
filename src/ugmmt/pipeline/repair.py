"""Repair: a translation that fails a meaning check gives way to the best candidate that passes."""

from collections.abc import Sequence
from dataclasses import replace

from ugmmt.backends.base import BaseBackend, Hypothesis
from ugmmt.backends.steering import missing_terms
from ugmmt.languages import misaddresses
from ugmmt.passage import Part, Passage, translatable, with_parts
from ugmmt.pipeline.generate import Waiting, adopt, runners_up
from ugmmt.pipeline.restore import restored
from ugmmt.quality.meaning.checker import MeaningChecker
from ugmmt.quality.meaning.comparison import Comparison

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
    finals = [(passage, restored(part)) for passage, part in waiting]
    compared = checker.of_parts(finals)
    exactly = [bool(p.lost) or c.fails_exactly for (_, p), c in zip(finals, compared, strict=True)]
    failing = [
        n
        for n, part in enumerate(parts)
        if exactly[n] or (compared[n].failures and len(part.sentence.text.split()) <= _MOST_WORDS)
    ]
    searched = runners_up(backend, [waiting[n] for n in failing], max(beam, _FEWEST_CANDIDATES))
    offered = [
        [each for each in found if _addresses_rightly(backend, *waiting[n], each)]
        for n, found in zip(failing, searched, strict=True)
    ]
    better = _best_sound(checker, waiting, dict(zip(failing, offered, strict=True)))
    adopted = adopt(backend, [waiting[n] for n in better], list(better.values()))
    for n, part in zip(better, adopted, strict=True):
        if exactly[n] or _is_about_as_likely(parts[n], part):
            parts[n] = part
    return with_parts(passages, parts)


def _addresses_rightly(
    backend: BaseBackend, passage: Passage, part: Part, other: Hypothesis
) -> bool:
    wrong = misaddresses(part.sentence.text, other.text, backend.target, passage.style.informal)
    return not (backend.takes_hints and wrong)


def _best_sound(
    checker: MeaningChecker, waiting: Waiting, offered: dict[int, list[Hypothesis]]
) -> dict[int, Hypothesis]:
    """Go rank by rank, so that the checks work in batches and stop at the first that passes."""
    chosen: dict[int, Hypothesis] = {}
    for rank in range(max(map(len, offered.values()), default=0)):
        finals = {
            n: (waiting[n][0], final)
            for n, found in offered.items()
            if n not in chosen
            and rank < len(found)
            and (final := _if_whole(waiting[n][1], found[rank]))
        }
        for n, comparison in zip(finals, checker.of_parts([*finals.values()]), strict=True):
            if _passes_clearly(comparison):
                chosen[n] = offered[n][rank]
    return chosen


def _if_whole(part: Part, other: Hypothesis) -> Part | None:
    final = restored(replace(part, hypothesis=other))
    if other.cut_off or not final.words or final.lost or len(final.doubts) > len(part.doubts):
        return None
    return None if missing_terms(part.terms, final.translation) else final


def _passes_clearly(comparison: Comparison) -> bool:
    return not comparison.failures and comparison.adequacy >= _LEAST_ADEQUACY


def _is_about_as_likely(part: Part, repaired: Part) -> bool:
    if part.scores is None or repaired.scores is None:
        return True
    lost = part.scores.log_probability.sum() - repaired.scores.log_probability.sum()
    return bool(lost <= _MOST_LOG_PROBABILITY_LOST)
