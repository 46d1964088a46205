"""Quality estimation: the last stage, which turns passages into records."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ugmmt.passage import Part, Passage
from ugmmt.pipeline.record import record_of
from ugmmt.quality.meaning.checker import MeaningChecker
from ugmmt.quality.review_rule import Assessor
from ugmmt.records import Translation

_AMOUNT = re.compile(r"(?P<sign>[$€£]?)\d+(?:,\d{3})*(?:\.\d+)?")


def estimate_quality(assessor: Assessor, passages: Sequence[Passage]) -> list[Translation]:
    passages = [
        replace(each, parts=tuple(_with_numbers(assessor.checker, each, p) for p in each.parts))
        if any(part.lost for part in each.parts)
        else each
        for each in passages
    ]
    return assessor.assess(passages, [record_of(passage) for passage in passages])


def _with_numbers(checker: MeaningChecker, passage: Passage, part: Part) -> Part:
    """A number is not lost if the translation has its value: "siebzehn" for 17."""
    found = checker.of_parts([(passage, part)])[0].numbers.split()
    lost = [
        span
        for span in part.lost
        if not (
            (amount := _AMOUNT.fullmatch(span))
            and span.removeprefix(amount["sign"]) in found
            and amount["sign"] in part.translation
        )
    ]
    return replace(part, lost=lost)
