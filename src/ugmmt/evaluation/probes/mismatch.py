"""How well the model notices a picture that doesn't belong to its caption."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ugmmt.evaluation.metrics.significance import share_interval
from ugmmt.evaluation.trial import Trial
from ugmmt.quality.review_rule import MISMATCH
from ugmmt.records import Translation

FALSE_ALARMS = 0.05


def probe_mismatches(
    right: Trial,
    wrong: Trial,
    for_right: Sequence[Translation],
    for_wrong: Sequence[Translation],
) -> dict[str, Any] | None:
    """Count the reasons that users get, and what a threshold set on these very rows would catch.

    The trials hold the same sentences, all with a picture. None if the model has no matcher.
    """
    matcher = right.translator.pipeline.assessor.matcher
    if matcher is None or right.retrieved:
        return None
    own, swapped = (
        matcher.scores(trial.sources, [p for p in trial.pictures if p is not None])
        for trial in (right, wrong)
    )
    threshold = np.sort(own)[int(FALSE_ALARMS * len(own))]
    return {
        "caught": _share_told(for_wrong),
        "false_alarms": _share_told(for_right),
        "caught_at_5_percent": share_interval(swapped < threshold).interval(),
    }


def _share_told(results: Sequence[Translation]) -> dict[str, float]:
    return share_interval([MISMATCH in result.reasons for result in results]).interval()
