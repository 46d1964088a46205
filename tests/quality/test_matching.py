from dataclasses import replace

import numpy as np
import pytest

from ugmmt.data.prepared import PreparedData
from ugmmt.errors import UgmmtError
from ugmmt.quality.picture_match import WEIGHTS, Matcher, fit_matcher
from ugmmt.quality.review_rule import MISMATCH
from ugmmt.training import export
from ugmmt.training.settings import Settings
from ugmmt.translator import Translator

THINGS = [first + second for first in "bdfgk" for second in ("an", "et", "ip", "ol")]
LOOKS = np.random.default_rng(0).normal(size=(len(THINGS), 16))


def scenes(count, seed):
    """Captions that name two things, and pictures that show them."""
    rng = np.random.default_rng(seed)
    shown = rng.integers(len(THINGS), size=(count, 2))
    captions = [f"A {THINGS[first]} and a {THINGS[second]}." for first, second in shown]
    return captions, (LOOKS[shown].sum(1) + rng.normal(0, 0.7, (count, 16))).astype(np.float32)


@pytest.fixture(scope="module")
def matcher():
    captions, pictures = scenes(3000, 1)
    return fit_matcher(captions, np.arange(3000), pictures)


def test_swaps_are_caught_at_one_false_alarm_in_twenty(matcher):
    captions, pictures = scenes(2000, 2)
    assert 0.03 < np.mean(matcher.scores(captions, pictures) < matcher.threshold) < 0.07
    assert np.mean(matcher.scores(captions, pictures[::-1]) < matcher.threshold) > 0.9


@pytest.mark.parametrize("text", ["A ban and a <mask>.", "A ban, a derailleur.", "", "42"])
def test_a_caption_that_gives_too_little_raises_no_alarm(matcher, text):
    assert matcher.scores([text], [-LOOKS[0]])[0] > matcher.threshold
    assert matcher.scores(["A ban."], [-LOOKS[0]])[0] < matcher.threshold


def test_there_is_no_matcher_for_few_or_unrelated_pictures():
    captions, pictures = scenes(1000, 1)
    assert fit_matcher(captions[:400], np.arange(400), pictures) is None
    assert fit_matcher(captions, np.arange(1000), pictures[::-1]) is None


def test_a_saved_matcher_scores_alike_and_a_damaged_one_is_refused(matcher, tmp_path):
    matcher.save(tmp_path)
    loaded, pairs = Matcher.load(tmp_path), scenes(20, 3)
    assert loaded.threshold == matcher.threshold
    assert loaded.scores(*pairs) == pytest.approx(matcher.scores(*pairs), abs=1e-5)
    (tmp_path / WEIGHTS).write_bytes(b"cut")
    with pytest.raises(UgmmtError, match="damaged"):
        Matcher.load(tmp_path)


def test_only_the_row_with_the_wrong_picture_gets_the_reason(matcher, toy_run):
    translator = Translator.load(toy_run, device="cpu")
    translator = Translator(
        replace(
            translator.pipeline, assessor=replace(translator.pipeline.assessor, matcher=matcher)
        )
    )
    records = translator.translate(["A ban."] * 3, [None, LOOKS[0], -LOOKS[0]], beam=1)
    assert [MISMATCH in record.reasons for record in records] == [False, False, True]
    assert records[2].review


def test_a_failing_matcher_loses_no_trained_model(toy_run, toy_data, tmp_path, monkeypatch, capsys):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(export, "add_matcher", fail)
    model = Translator.load(toy_run, device="cpu").backend.model
    export.store_model(model, PreparedData.open(toy_data), Settings(), {}, tmp_path)
    assert "swapped pictures" in capsys.readouterr().err
    assert Translator.load(tmp_path, device="cpu").translate(["A man runs."])[0].translation
