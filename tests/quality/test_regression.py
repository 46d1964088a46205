import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from ugmmt.quality.regression import Regression, sigmoid


@pytest.fixture
def cases():
    rng = np.random.default_rng(0)
    signals = {"a": rng.uniform(0, 9, 4000), "b": rng.uniform(-1, 0, 4000)}
    return signals, rng.random(4000) < sigmoid(0.5 * signals["a"] + 3 * signals["b"])


def test_fit_equals_scikit_learns(cases):
    signals, labels = cases
    columns = np.column_stack([(each - each.mean()) / each.std() for each in signals.values()])
    expected = LogisticRegression(C=1 / 50).fit(columns, labels).predict_proba(columns)[:, 1]
    found = sigmoid(Regression.fit(signals, labels, 50).log_odds(signals))
    assert found == pytest.approx(expected, abs=2e-3)


def test_a_constant_signal_is_left_out(cases):
    signals, labels = cases
    assert set(Regression.fit(signals | {"u": np.ones(4000)}, labels, 1).terms) == {"a", "b"}
    only_constant = {"u": np.ones(4000)}
    found = sigmoid(Regression.fit(only_constant, labels, 1).log_odds(only_constant))
    assert found == pytest.approx(labels.mean(), abs=1e-3)


def test_an_extreme_signal_counts_against_a_case_but_hardly_for_it(cases):
    extremes = {"a": np.array([-1e3, 1e3, 1e6]), "b": np.full(3, -0.5)}
    low, high, higher = Regression.fit(*cases, 1).log_odds(extremes)
    assert low < -100 and high == higher < 10


def test_rescaling_repairs_a_timid_fit(cases):
    signals, labels = cases
    timid = Regression.fit(signals, labels, 5000)
    repaired = timid.rescaled(timid.log_odds(signals), labels)
    truth = sigmoid(0.5 * signals["a"] + 3 * signals["b"])
    errors = [np.abs(sigmoid(each.log_odds(signals)) - truth).mean() for each in (timid, repaired)]
    assert errors[0] > 0.1 and errors[1] < 0.02


@pytest.mark.parametrize("label", [0.0, 1.0])
def test_labels_of_one_kind_give_a_finite_fit(cases, label):
    signals, labels = cases[0], np.full(4000, label)
    fit = Regression.fit(signals, labels, 10)
    found = sigmoid(fit.rescaled(fit.log_odds(signals), labels).log_odds(signals))
    assert found == pytest.approx(label, abs=0.01) and 0 < found.min() <= found.max() < 1
