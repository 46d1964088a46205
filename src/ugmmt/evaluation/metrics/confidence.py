"""How well a score tells good results from bad ones.

Throughout, a label is true for a good result, and a higher score means surer that it is good.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class RiskCoverage(NamedTuple):
    """A point for each distinct score, from the highest down."""

    coverage: np.ndarray
    """The share of all results that score at least the threshold."""
    risk: np.ndarray
    """The share of those that are bad."""
    thresholds: np.ndarray

    @property
    def area(self) -> float:
        """The mean risk over all coverages. Lower is better."""
        return float(np.diff(self.coverage, prepend=0.0) @ self.risk)


def auroc(scores: ArrayLike, labels: ArrayLike) -> float | None:
    """Return the chance that a good result outscores a bad one, ties counting half.

    None if all the labels are the same.
    """
    _, good, bad = _tally(scores, labels)
    if not good.sum() or not bad.sum():
        return None
    return float(good @ (np.cumsum(bad) - bad / 2) / (good.sum() * bad.sum()))


def calibration_error(confidences: ArrayLike, labels: ArrayLike, bins: int = 10) -> float:
    """Return the mean gap between confidence and the share that is good, in equal-width bins."""
    confidences, labels = np.asarray(confidences, dtype=float), np.asarray(labels, dtype=bool)
    which = np.minimum((confidences * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidences - labels)).sum() / len(labels))


def risk_coverage(scores: ArrayLike, labels: ArrayLike) -> RiskCoverage:
    """Return what passing everything at or above each threshold would cover and let through."""
    thresholds, good, bad = (column[::-1] for column in _tally(scores, labels))
    passed = np.cumsum(good + bad)
    return RiskCoverage(passed / passed[-1], np.cumsum(bad) / passed, thresholds)


def _tally(scores: ArrayLike, labels: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct scores, rising, and the number of good and of bad results at each."""
    labels = np.asarray(labels, dtype=bool)
    distinct, which = np.unique(np.asarray(scores, dtype=float), return_inverse=True)
    return distinct, np.bincount(which, labels), np.bincount(which, ~labels)
