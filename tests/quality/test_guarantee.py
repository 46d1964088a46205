import numpy as np
import pytest
from scipy.stats import binom

from ugmmt.quality.guarantee import FAILURE, binomial_tail, certify, fewest_lines, rows_needed

GRID = np.linspace(0, 1, 20_001)[1:]
# For lines whose confidence is uniform: the true chance that a line is unacceptable.
WORLDS = {
    "calibrated": lambda confidence: 1 - confidence,
    "overconfident": lambda confidence: 1 - confidence**2,
    "just too risky everywhere": lambda confidence: np.full_like(confidence, 0.205),
    "worst at the top": lambda confidence: np.where(confidence > 0.9, 0.5, 0.17),
}


def sample(world, rows, rng):
    confidences = rng.random(rows)
    return confidences, rng.random(rows) >= WORLDS[world](confidences)


def share_of_broken_promises(choose, world, trials=300):
    rng, broken = np.random.default_rng(0), 0
    for _ in range(trials):
        threshold = choose(*sample(world, 500, rng), 0.2)
        broken += threshold is not None and WORLDS[world](GRID[threshold <= GRID]).mean() > 0.2
    return broken / trials


@pytest.mark.parametrize("world", WORLDS)
def test_true_risk_exceeds_the_promise_at_most_one_time_in_ten(world):
    assert share_of_broken_promises(certify, world) <= FAILURE


@pytest.mark.parametrize("world", ["calibrated", "just too risky everywhere"])
def test_the_simulation_catches_a_threshold_that_only_suits_the_sample(world):
    def naive(confidences, acceptable, risk):
        order = np.argsort(-confidences)
        risks = np.cumsum(~acceptable[order]) / np.arange(1, len(order) + 1)
        return min(confidences[order][risks <= risk], default=None)

    assert share_of_broken_promises(naive, world) > 3 * FAILURE


def test_adding_rows_after_each_failure_keeps_the_promise():
    def broken(attempt_of):
        """Every line is just too risky, and all are equally confident: any success is false."""
        rng, count = np.random.default_rng(0), 0
        for _ in range(300):
            acceptable = rng.random(3200) >= 0.2001
            count += any(
                certify(np.full(rows, 0.95), acceptable[:rows], 0.2, attempt_of(look)) is not None
                for look, rows in enumerate((50, 100, 200, 400, 800, 1600, 3200), 1)
            )
        return count / 300

    assert broken(lambda look: look) <= FAILURE < broken(lambda look: 1)


def test_five_hundred_rows_pass_most_of_what_could_pass():
    rng = np.random.default_rng(1)
    thresholds = [certify(*sample("calibrated", 500, rng), 0.2) or 1.0 for _ in range(50)]
    assert 0.6 <= np.median(thresholds) <= 0.72  # Exactly 40% could pass.


def test_lines_that_are_always_flagged_do_not_count():
    confidences = np.repeat([0.95, -1.0], 100)
    assert certify(confidences, confidences > 0, 0.1) is not None


def test_a_line_that_is_probably_wrong_never_passes_however_good_the_rest():
    assert certify(np.linspace(0, 1, 2000), np.ones(2000, bool), 0.1) == 0.5


@pytest.mark.parametrize(("errors", "lines"), [(0, 0), (0, 9), (3, 40), (7, 7), (4_900, 25_000)])
def test_binomial_tail_equals_scipys(errors, lines):
    assert binomial_tail(errors, lines, 0.2) == pytest.approx(binom.cdf(errors, lines, 0.2))


@pytest.mark.parametrize("risk", [0.01, 0.1, 0.3, 0.7])
def test_fewest_lines_are_enough_and_one_fewer_is_not(risk):
    def flawless(lines):
        return certify(np.full(lines, 1.001 - risk), np.ones(lines, bool), risk)

    assert flawless(fewest_lines(risk)) is not None
    if risk < 0.5:
        assert flawless(fewest_lines(risk) - 1) is None


def test_the_rows_said_to_be_needed_usually_suffice():
    rng, sufficed = np.random.default_rng(2), []
    while len(sufficed) < 40:
        few = sample("calibrated", 30, rng)
        if certify(*few, 0.2) is None and (needed := rows_needed(*few, 0.2)):
            assert needed > 30
            sufficed.append(certify(*sample("calibrated", needed, rng), 0.2) is not None)
    assert np.mean(sufficed) >= 0.5


def test_no_number_of_rows_is_promised_to_a_bad_model():
    assert rows_needed(np.full(200, 0.95), np.arange(200) % 2 == 0, 0.1) is None
