"""How well u, log-probability and `confidence` find the lines that a person should check."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ugmmt.evaluation.metrics.confidence import auroc, calibration_error, risk_coverage
from ugmmt.evaluation.metrics.scores import sentence_chrf
from ugmmt.quality.word_labels import right_words
from ugmmt.records import Translation

_COVERAGES = np.arange(1, 21) / 20


def rank_lines(
    results: Sequence[Translation], references: Sequence[str], acceptable_chrf: float
) -> dict[str, Any] | None:
    """Judge each signal on the lines that have figures; None if no line has."""
    rows = [row for row, result in enumerate(results) if result.log_probability is not None]
    if not rows:
        return None
    results, references = [results[row] for row in rows], [references[row] for row in rows]
    chrf = sentence_chrf([result.translation for result in results], references)
    acceptable = np.array(chrf) >= acceptable_chrf

    def column(field: str) -> np.ndarray:
        return np.array([getattr(result, field) for result in results], dtype=float)

    # Each signal is read as a probability that the line is acceptable.
    signals = {
        "uncertainty": 1 - column("uncertainty"),
        "log_probability": np.exp(column("log_probability")),
    }
    signals = {name: each for name, each in signals.items() if not np.isnan(each).any()}
    review = None
    if not np.isnan(column("confidence")).any():
        signals["confidence"] = column("confidence")
        passed = column("review") == 0
        risk = float(1 - acceptable[passed].mean()) if passed.any() else None
        review = {"passed": float(passed.mean()), "risk": risk}
    return {
        "acceptable_chrf": acceptable_chrf,
        "lines": len(rows),
        "acceptable": float(acceptable.mean()),
        "signals": {name: _judge(scores, acceptable) for name, scores in signals.items()},
        "review": review,
        "words": _word_confidence(results, references),
    }


def _judge(probabilities: np.ndarray, acceptable: np.ndarray) -> dict[str, Any]:
    curve = risk_coverage(probabilities, acceptable)
    points = np.unique(np.searchsorted(curve.coverage, _COVERAGES))
    bins = np.array_split(np.argsort(probabilities), min(10, len(probabilities)))
    return {
        "auroc": auroc(probabilities, acceptable),
        "calibration_error": calibration_error(probabilities, acceptable),
        "mean_risk": curve.area,
        "risk_coverage": np.column_stack([curve.coverage, curve.risk])[points].tolist(),
        "reliability": [
            [float(probabilities[b].mean()), float(acceptable[b].mean())] for b in bins
        ],
    }


def _word_confidence(
    results: Sequence[Translation], references: Sequence[str]
) -> dict[str, Any] | None:
    judged = [
        (word.confidence, right)
        for result, reference in zip(results, references, strict=True)
        for word, right in zip(
            result.words, right_words([word.text for word in result.words], reference), strict=True
        )
        if word.confidence is not None
    ]
    if not judged:
        return None
    confidences, labels = zip(*judged, strict=True)
    return {
        "words": len(judged),
        "auroc": auroc(confidences, labels),
        "calibration_error": calibration_error(confidences, labels),
    }
