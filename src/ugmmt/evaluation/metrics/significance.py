"""Telling a difference from noise, by resampling sentences or by comparing seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest, Result

from ugmmt.evaluation.metrics.scores import check_parallel

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def interval(self) -> dict[str, float]:
        return {"value": self.value, "low": self.low, "high": self.high}


@dataclass(frozen=True)
class Compared(Estimate):
    """One system's score in a paired test."""

    p_value: float | None
    """Of its difference from the baseline; None for the baseline itself."""
    signature: str


def paired_bootstrap(
    systems: Sequence[Sequence[str]], references: Sequence[str], metric: Metric
) -> list[Compared]:
    """Score each system's translations, and test it against the first, with sacrebleu."""
    for translations in systems:
        check_parallel(translations, references)
    named: list[tuple[str, Sequence[str]]] = [
        (str(number), list(translations)) for number, translations in enumerate(systems)
    ]
    test = PairedTest(named, {"": metric}, [list(references)], test_type="bs", n_samples=RESAMPLES)
    signatures, table = test()
    ((name, signature),) = signatures.items()
    results = cast(list[Result], table[name])

    compared = []
    for result in results:
        score, margin, p_value = float(result.score), float(result.ci or 0), result.p_value
        # sacrebleu gives equal scores its smallest p-value, though they show no difference.
        if p_value is not None and abs(score - results[0].score) < 1e-9:
            p_value = 1.0
        low, high = max(score - margin, 0.0), min(score + margin, 100.0)
        compared.append(Compared(score, low, high, p_value, str(signature)))
    return compared


def mean_interval(values: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """Return the mean, with a percentile bootstrap interval. For a paired one, give differences.

    Values with the same label in `groups`, such as the words of one sentence, are drawn together.
    """
    values = np.asarray(values, dtype=float)
    labels = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sums, counts = np.bincount(labels, values), np.bincount(labels)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    means = [sums[draw].sum() / counts[draw].sum() for draw in draws]
    low, high = np.quantile(means, [0.025, 0.975])
    return Estimate(float(values.mean()), float(low), float(high))


def student_p_value(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return the two-sided p of Student's t-test for equal means. It takes three values in all."""
    from scipy.stats import ttest_ind_from_stats

    groups = [np.asarray(values, dtype=float) for values in (first, second)]
    if sum(map(len, groups)) < 3:
        return None
    statistics = [(g.mean(), g.std(ddof=min(len(g) - 1, 1)), len(g)) for g in groups]
    p_value = float(ttest_ind_from_stats(*statistics[0], *statistics[1]).pvalue)
    return 1.0 if np.isnan(p_value) else p_value  # All the values are equal.


def share_interval(flags: ArrayLike) -> Estimate:
    """Return the share of true flags, with Wilson's interval, which stays wide at 0 and at 1."""
    flags = np.asarray(flags, dtype=bool)
    share, count, z = float(flags.mean()), len(flags), 1.959964
    centre = share + z * z / (2 * count)
    margin = z * (share * (1 - share) / count + z * z / (4 * count * count)) ** 0.5
    scale = 1 + z * z / count
    return Estimate(share, max((centre - margin) / scale, 0.0), min((centre + margin) / scale, 1.0))
