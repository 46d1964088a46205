"""Quality estimation: the last stage, which turns passages into records."""

from collections.abc import Sequence

from ugmmt.passage import Passage
from ugmmt.pipeline.record import record_of
from ugmmt.quality.review_rule import Assessor
from ugmmt.records import Translation


def estimate_quality(assessor: Assessor, passages: Sequence[Passage]) -> list[Translation]:
    return assessor.assess(passages, [record_of(passage) for passage in passages])
