"""The review threshold, by Learn-then-Test (Angelopoulos et al. 2021).

Each candidate threshold is a hypothesis: "more than `risk` of the lines that reach it are
unacceptable". They are tested from the strictest down, in an order fixed before any row is seen.

Whoever tries again after a failure gets more than one chance to be lucky. So the attempts share
the allowed chance of error between them (alpha spending), whatever changes from one to the next.
"""

from math import ceil, log

import numpy as np

FAILURE = 0.1
"""The chance that a certified threshold lets through more than its risk."""

# Where testing starts, as doubt (1 - confidence) in units of the risk, and each start's share of
# the allowance. At the very top too few lines pass for any test to succeed; at a doubt equal to the
# risk, a calibrated model's lines are well within it. The other two allow for a poorer fit.
_STARTS = {0.5: 0.15, 1.0: 0.65, 2.0: 0.2}
_STEPS_A_RISK = 20
# A good model could pass every line within its risk, even those that it expects to be wrong.
_MOST_DOUBT = 0.5
_WEIGHT_OF_CONFIDENCE = 10
_MOST_ROWS = 100_000


def allowance(attempt: int) -> float:
    """Return an attempt's part of FAILURE. The parts 4/5, 1/10, 1/30, 1/60, … add up to 1."""
    return FAILURE * (0.8 if attempt == 1 else 0.2 / (attempt * (attempt - 1)))


def certify(
    confidences: np.ndarray, acceptable: np.ndarray, risk: float, attempt: int = 1
) -> float | None:
    """Return the lowest threshold that is shown to be safe, or None if none is.

    A line that is flagged whatever its confidence has -1. A success hands its share of the
    allowance to the next test and a failure loses it, so all the tests together stay within it.
    """
    safe, level = None, 0.0
    for threshold, share in _sequence(risk).items():
        level += share * allowance(attempt)
        if not level:
            continue
        passed = acceptable[confidences >= threshold]
        if binomial_tail(int((~passed).sum()), len(passed), risk) <= level:
            safe = threshold
        else:
            level = 0.0
    return safe


def binomial_tail(errors: int, lines: int, risk: float) -> float:
    """Return the chance of at most `errors` among `lines`, if each errs with chance `risk`."""
    counts = np.arange(errors)
    ratios = np.log((lines - counts) / (counts + 1) * risk / (1 - risk))
    terms = lines * log(1 - risk) + np.append(0.0, np.cumsum(ratios))
    return float(np.exp(terms).sum())


def fewest_lines(risk: float, attempt: int = 1) -> int:
    """Return how many lines must pass, with not one error, at the likeliest start."""
    return ceil(log(allowance(attempt) * max(_STARTS.values())) / log(1 - risk))


def rows_needed(
    confidences: np.ndarray, acceptable: np.ndarray, risk: float, attempt: int = 1
) -> int | None:
    """Estimate how many rows like these would certify a threshold. None if no number would."""
    sizes = np.unique(np.geomspace(len(confidences) + 1, _MOST_ROWS, 100).astype(int))
    enough = []
    for threshold, share in _sequence(risk).items():
        passing = confidences >= threshold
        if not share or not passing.any():
            continue
        # A handful of labels says less about the error rate than the confidences do.
        doubt = _WEIGHT_OF_CONFIDENCE * (1 - confidences[passing].mean())
        rate = ((~acceptable[passing]).sum() + doubt) / (passing.sum() + _WEIGHT_OF_CONFIDENCE)
        for size in sizes if rate < risk else ():
            lines = int(size * passing.mean())
            if binomial_tail(ceil(rate * lines), lines, risk) <= share * allowance(attempt):
                enough.append(int(size))
                break
    return min(enough, default=None)


def _sequence(risk: float) -> dict[float, float]:
    """Return the falling thresholds, and the share of the allowance that joins at each."""
    shares: dict[float, float] = {}
    most_doubt = max(_MOST_DOUBT, risk)
    for step in range(1, ceil(_STEPS_A_RISK * most_doubt / risk) + 1):
        shares[round(1 - min(risk * step / _STEPS_A_RISK, most_doubt), 6)] = 0.0
    for doubt, share in _STARTS.items():
        shares[min(shares, key=lambda threshold: abs(threshold - (1 - risk * doubt)))] += share
    return shares
