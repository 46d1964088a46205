import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ugmmt.evaluation.metrics.confidence import auroc, calibration_error, risk_coverage
from ugmmt.quality.word_labels import right_words


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=2, max_size=30))
def test_auroc_is_the_share_of_pairs_in_the_right_order(rows):
    wins = [(a > b) + (a == b) / 2 for a, good in rows if good for b, other in rows if not other]
    assume(wins)
    assert auroc(*zip(*rows, strict=True)) == pytest.approx(sum(wins) / len(wins))


def test_auroc_is_undefined_with_one_kind_of_label():
    assert auroc([0.1, 0.9], [True, True]) is None
    assert auroc([], []) is None


def test_calibration_error_equals_a_worked_example():
    # The bin at 0.25 is exact. The top bin promises 0.95 and delivers 0.5, for 2 of 6 rows.
    confidences, labels = [0.25] * 4 + [0.9, 1.0], [1, 0, 0, 0, 1, 0]
    assert calibration_error(confidences, labels) == pytest.approx(0.45 * 2 / 6)


def test_risk_coverage_passes_tied_scores_together():
    curve = risk_coverage([0.5, 0.9, 0.1, 0.5], [True, True, False, False])
    assert list(curve.thresholds) == [0.9, 0.5, 0.1]
    assert list(curve.coverage) == [0.25, 0.75, 1]
    assert curve.risk == pytest.approx([0, 1 / 3, 1 / 2])
    assert curve.area == pytest.approx(0.5 / 3 + 0.25 / 2)


@pytest.mark.parametrize(
    ("translation", "reference", "expected"),
    [
        ("Ein roter Hund.", "ein Hund rennt.", "+-+"),
        ("rennt ein Hund", "Ein Hund rennt", "+++"),
        ("der Mann und der Hund", "ein Mann und der Hund", "-++++"),
        ("ein hund , .", "ein hund .", "++-+"),
        ("", "ein Hund", ""),
    ],
)
def test_each_reference_word_vouches_for_one_word(translation, reference, expected):
    assert right_words(translation.split(), reference) == [mark == "+" for mark in expected]
