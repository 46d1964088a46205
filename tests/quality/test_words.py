from types import SimpleNamespace

import numpy as np
import pytest

from ugmmt.evaluation.metrics.confidence import auroc
from ugmmt.quality.calibration import FILE_NAME, Calibration
from ugmmt.quality.domain import Vocabulary
from ugmmt.quality.estimator import Estimator
from ugmmt.quality.word_confidence import Labels, WordModel


def spelt(numbers):
    return ["wört" + "".join("abcdefghij"[int(d)] for d in str(number)) for number in numbers]


def fit(keys, right, words_a_row=10):
    """Fit on words whose signals say nothing."""
    noise = {"noise": np.random.default_rng(1).random(len(keys))}
    measured = SimpleNamespace(keys=keys, of_words=lambda: noise)
    labels = Labels(np.arange(len(keys)) // words_a_row, np.ones(len(keys), bool), right)
    return measured, *WordModel.fit(measured, labels)


def test_a_word_that_was_often_wrong_is_doubted():
    rng = np.random.default_rng(0)
    numbers = rng.integers(20, size=4000)
    chance = np.where(numbers < 5, 0.2, 0.9)
    measured, model, _ = fit(spelt(numbers), rng.random(4000) < chance)
    assert model.confidences(measured) == pytest.approx(chance, abs=0.12)


def test_a_rows_own_labels_do_not_flatter_the_fit():
    right = np.repeat(np.random.default_rng(0).random(2000) < 0.5, 2)
    _, _, confidences = fit(spelt(np.arange(4000) // 2), right)
    assert auroc(confidences, right) < 0.55


def test_the_file_of_a_large_fit_is_small_and_reads_back_alike(tmp_path):
    rng = np.random.default_rng(0)
    keys = [*spelt(rng.integers(10_000, size=30_000)), "https://example.com/private"]
    _, words, _ = fit(keys, rng.random(len(keys)) < 0.6)
    estimator = Estimator(Vocabulary.of_sentences(keys[:-1]), words, words.regression)
    calibration = Calibration(estimator, 0.8, ["abcdef"] * 2000)
    calibration.save(tmp_path)
    assert Calibration.load(tmp_path, None) == calibration
    stored = (tmp_path / FILE_NAME).read_bytes()
    assert len(stored) < 45_000 and b"private" not in stored
