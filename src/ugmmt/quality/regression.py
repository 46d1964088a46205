"""Logistic regression over named signals."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ugmmt.errors import UgmmtError

Signals = Mapping[str, np.ndarray]
"""By name, a value for each case."""

_MOST_CREDIT = 3.0
_CONSTANT_BELOW = 1e-3
_STEPS = 50


class Term(NamedTuple):
    mean: float
    spread: float
    weight: float


@dataclass(frozen=True)
class Regression:
    terms: dict[str, Term]
    bias: float

    @classmethod
    def fit(cls, signals: Signals, targets: np.ndarray, ridge: float) -> Self:
        """Targets lie in [0, 1]. A signal that never varies, as u may not, is left out."""
        names = [name for name, values in signals.items() if values.std() > _CONSTANT_BELOW]
        columns = _matrix(signals, names)
        means, spreads = columns.mean(0), columns.std(0)
        weights, bias = _newton((columns - means) / spreads, targets, ridge, 0.0)
        terms = map(Term, means.tolist(), spreads.tolist(), weights.tolist())
        return cls(dict(zip(names, terms, strict=True)), bias)

    def log_odds(self, signals: Signals) -> np.ndarray:
        """A value far outside those of the fit counts against a case in full, but not for it."""
        if unknown := self.terms.keys() - signals.keys():
            raise UgmmtError(
                f"The model's calibration.json uses an unknown signal, {min(unknown)!r}. "
                "Delete it, and run `ugmmt calibrate` again."
            )
        means, spreads, weights = np.array(list(self.terms.values())).reshape(-1, 3).T
        shares = (_matrix(signals, list(self.terms)) - means) * (weights / spreads)
        return np.minimum(shares, _MOST_CREDIT * np.abs(weights)).sum(1) + self.bias

    def rescaled(self, log_odds: np.ndarray, labels: np.ndarray) -> Self:
        """Platt scaling: stretch and shift this model's `log_odds` until they suit the labels."""
        (slope,), shift = _newton(log_odds[:, None], labels, 1.0, 1.0)
        slope = max(float(slope), 0.0)
        terms = {name: t._replace(weight=slope * t.weight) for name, t in self.terms.items()}
        return replace(self, terms=terms, bias=slope * self.bias + shift)


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


def _matrix(signals: Signals, names: list[str]) -> np.ndarray:
    cases = len(next(iter(signals.values())))
    return np.array([signals[name] for name in names], float).reshape(len(names), cases).T


def _newton(
    columns: np.ndarray, targets: np.ndarray, ridge: float, prior: float
) -> tuple[np.ndarray, float]:
    """Return the weights, each drawn toward `prior`, and the bias."""
    design = np.column_stack([columns, np.ones(len(columns))])
    # As if one more case of each kind had been seen, so that no bias is infinite.
    targets = (targets * len(targets) + 1) / (len(targets) + 2)
    penalty = np.append(np.full(columns.shape[1], ridge), 1e-6)
    weights = np.zeros(design.shape[1])
    for _ in range(_STEPS):
        predicted = sigmoid(design @ weights)
        gradient = design.T @ (predicted - targets) + penalty * (weights - prior)
        curvature = design.T * (predicted * (1 - predicted)) @ design + np.diag(penalty)
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    return weights[:-1], float(weights[-1])
