import math

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_ind

from ugmmt import UgmmtError
from ugmmt.evaluation.metrics.scores import (
    bleu,
    bleu_metric,
    chrf,
    meteor,
    paper_bleu,
    sentence_chrf,
)
from ugmmt.evaluation.metrics.significance import (
    mean_interval,
    paired_bootstrap,
    share_interval,
    student_p_value,
)


def test_paper_bleu_equals_a_worked_example():
    # 5/6, 4/5, 3/4 and 2/3 of the n-grams match; 6 words stand against 7.
    expected = 100 * math.exp(1 - 7 / 6) * (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25
    result = paper_bleu(["a b c d e x"], ["A b c d e f g"])
    assert result.score == pytest.approx(expected)
    assert "case:lc" in result.signature and "tok:none" in result.signature


def test_only_ordinary_bleu_splits_punctuation_and_minds_case():
    assert bleu(["Ein Hund rennt weg ."], ["Ein Hund rennt weg."]).score == pytest.approx(100)
    assert paper_bleu(["Ein Hund rennt weg ."], ["Ein Hund rennt weg."]).score < 60
    assert bleu(["ein hund rennt weg."], ["Ein Hund rennt weg."]).score < 60


def test_sentence_chrf_scores_each_line_alone():
    assert sentence_chrf(["Hund", "xyz", ""], ["Hund"] * 3) == [100, 0, 0]


def test_meteor_equals_a_worked_example_and_has_no_synonyms():
    # "dogs" matches by its stem, "big" doesn't match "large": 3 of 4 words, in 2 chunks.
    result = meteor(["the big dogs run"], ["the large dog run"])
    assert result.score == pytest.approx(100 * 0.75 * (1 - 0.5 * (2 / 3) ** 3))
    assert "nltk" in result.signature and "synonyms:off" in result.signature


@pytest.mark.parametrize("metric", [bleu, paper_bleu, chrf, meteor])
def test_unequal_line_counts_are_refused(metric):
    with pytest.raises(UgmmtError, match=r"2 translations .* 1 references"):
        metric(["a", "b"], ["a"])


def test_paired_bootstrap_tells_a_gain_from_noise():
    rng = np.random.default_rng(0)
    words = rng.integers(50, size=(80, 10))

    def spoilt(rate):
        noisy = np.where(rng.random(words.shape) < rate, 99, words)
        return [" ".join(map(str, row)) for row in noisy]

    references, first = spoilt(0), spoilt(0.3)
    baseline, same, alike, better = paired_bootstrap(
        [first, first, spoilt(0.3), spoilt(0.1)], references, bleu_metric(tokenised=True)
    )
    assert baseline.p_value is None
    assert baseline.low < paper_bleu(first, references).score == baseline.value < baseline.high
    assert same.p_value == 1
    assert alike.p_value > 0.05
    assert better.p_value < 0.01 and better.low > baseline.high


def test_mean_interval_is_the_normal_one_and_repeats_do_not_narrow_it():
    values = np.random.default_rng(1).normal(size=400)
    estimate = mean_interval(values)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    repeated = mean_interval(np.repeat(values, 4), np.repeat(np.arange(400), 4))
    assert (repeated.low, repeated.high) == pytest.approx((estimate.low, estimate.high))


@pytest.mark.parametrize("count", [0, 7, 30])
def test_share_interval_equals_scipy(count):
    expected = binomtest(count, 30).proportion_ci(method="wilson")
    estimate = share_interval(np.arange(30) < count)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("sizes", [(1, 2), (3, 1), (3, 3), (5, 20)])
@pytest.mark.parametrize("gap", [0, 1, 8])
def test_student_p_value_equals_scipy(sizes, gap):
    rng = np.random.default_rng(2)
    first, second = rng.normal(gap, 1, sizes[0]), rng.normal(0, 1, sizes[1])
    expected = ttest_ind(first, second).pvalue
    assert student_p_value(first, second) == pytest.approx(expected, rel=1e-4)


def test_student_p_value_finds_nothing_in_two_values_or_in_equal_ones():
    assert student_p_value([1], [9]) is None
    assert student_p_value([2, 2], [2]) == 1


@pytest.mark.parametrize(
    ("language", "text"), [("zh-CN", "一只狗在草地上奔跑。"), ("ja", "犬が草の上を走る。")]
)
def test_a_script_without_spaces_scores_100_against_itself(language, text):
    assert bleu([text], [text], language).score == pytest.approx(100)
