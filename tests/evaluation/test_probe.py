from dataclasses import replace

import numpy as np
import pytest
from toy import COLOURS, picture
from typer.testing import CliRunner

from ugmmt import Translation, Translator, UgmmtError
from ugmmt.app.main import app
from ugmmt.evaluation.probe import probe
from ugmmt.evaluation.probes.contrastive import ContrastiveSet, probe_contrastive
from ugmmt.evaluation.probes.controls import with_wrong_pictures
from ugmmt.evaluation.probes.hidden import hidden_cases, probe_hidden_words
from ugmmt.evaluation.probes.mismatch import probe_mismatches
from ugmmt.evaluation.probes.verdict import verdict
from ugmmt.evaluation.trial import Trial
from ugmmt.quality.review_rule import MISMATCH
from ugmmt.text.visual_words import COLOURS as COLOUR_CONCEPTS


def test_probe_says_yes_for_a_model_that_needs_its_picture(sighted, toy_data):
    report = probe(sighted, toy_data, beam=1)
    bleu = {name: found["bleu"] for name, found in report["pictures"]["conditions"].items()}
    assert report["verdict"]["uses_picture"] == "yes"
    assert all(bleu["right"]["low"] > bleu[name]["high"] for name in ("wrong", "noise", "none"))


def test_probe_says_no_for_a_model_that_ignores_its_picture(shut_eyed, toy_data):
    report = probe(shut_eyed, toy_data, beam=1)
    assert report["verdict"]["uses_picture"] == "no"
    assert report["pictures"]["conditions"]["right"]["gate_opening"] > 0
    # Only the colour can be wrong, and the model is right to doubt it.
    assert report["uncertainty"]["auroc"]["probability"] > 0.8


@pytest.mark.parametrize(
    ("wrong", "none", "expected"),
    [(0.5, 0.5, "yes"), (0.5, 0.0, "no"), (0.0, 0.5, "no"), (0.015, 0.5, "unclear")],
)
def test_the_right_picture_must_beat_both_a_wrong_one_and_none(wrong, none, expected):
    conditions = {
        name: {"right_minus_this": {"value": lead, "low": lead - 0.01, "high": lead + 0.01}}
        for name, lead in {"wrong": wrong, "none": none}.items()
    }
    pictures = {"sentences": 100, "conditions": conditions}
    report = {"pictures": pictures, "hidden_words": None, "contrastive": None}
    assert verdict(report)["uses_picture"] == expected


def test_probe_gives_no_verdict_on_a_few_sentences(reproduced):
    run, data = (
        next(reproduced.glob("runs/cpu.en-de.gated.1.*")),
        next(reproduced.glob("data/en-de+pictures.*")),
    )
    result = CliRunner().invoke(app, ["probe", str(run), str(data), "--beam", "1"])
    assert "gate opening" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("Verdict: unclear.")


def test_no_row_keeps_its_picture_even_if_rows_share_one(sighted):
    pictures = [None, *(picture(colour) for colour in (0, 0, 0, 1, 2))]
    wrong = with_wrong_pictures(Trial(sighted, [""] * 6, [""] * 6, pictures)).pictures
    assert wrong[0] is None
    assert not any(map(np.array_equal, pictures[1:], wrong[1:]))


def test_a_word_is_hidden_only_if_the_reference_has_it_and_nothing_gives_it_away(sighted):
    sources = ["An orange hat.", "A red hat.", "A red hat and a red bag."]
    references = ["Ein oranger Hut.", "Ein Hut.", "Ein roter Hut und eine rote Tasche."]
    cases = hidden_cases(Trial(sighted, sources, references, [None] * 3), COLOUR_CONCEPTS)
    assert [(row, text) for row, _, text in cases] == [(0, "A <mask> hat.")]


def test_only_the_right_picture_restores_a_hidden_colour(sighted):
    sources = [f"A man in a {colour} shirt runs." for colour in ("red", "blue", "green", "yellow")]
    references = [f"Ein Mann im {colour} Hemd rennt." for colour in COLOURS]
    trial = Trial(sighted, sources, references, list(map(picture, range(4))))
    found = probe_hidden_words(trial, beam=1)["colours"]
    assert [found[name]["value"] for name in ("right", "wrong", "right_minus_wrong")] == [1, 0, 1]
    assert found["none"]["value"] <= 0.25


def test_swapped_pictures_are_counted_as_told_and_at_five_percent_false_alarms(sighted):
    class FirstFeature:
        def scores(self, texts, features):
            return np.array(features)[:, 0]

    assessor = replace(sighted.pipeline.assessor, matcher=FirstFeature())
    translator = Translator(replace(sighted.pipeline, assessor=assessor))
    right = Trial(translator, [""] * 100, [""] * 100, list(np.arange(100.0)[:, None]))
    wrong = replace(right, pictures=list(np.arange(-75.0, 25)[:, None]))

    def told(count):
        return [Translation("", None, "", reasons=[MISMATCH] * (n < count)) for n in range(100)]

    found = probe_mismatches(right, wrong, told(2), told(70))
    shares = {name: share["value"] for name, share in found.items()}
    assert shares == {"caught": 0.7, "false_alarms": 0.02, "caught_at_5_percent": 0.8}


def test_contrastive_accuracy_is_chance_without_the_picture(sighted, shut_eyed):
    red, blue = (f"Ein Mann im {colour} Hemd rennt." for colour in COLOURS[:2])
    sources = ["A man in a shirt runs."] * 2
    cases = ContrastiveSet(sources, [red, blue], [blue, red], [picture(0), picture(1)])
    assert probe_contrastive(sighted, cases)["accuracy"]["value"] == 1
    assert probe_contrastive(shut_eyed, cases)["accuracy"]["value"] == 0.5


def test_a_contrastive_checkout_is_read_and_a_lost_photo_costs_its_sentence(reproduced, tmp_path):
    from PIL import Image

    pair = tmp_path / "en-de"
    pair.mkdir()
    (tmp_path / "images").mkdir()
    for colour in ("red", "blue"):
        Image.new("RGB", (40, 30), colour).save(tmp_path / "images" / f"{colour}.jpeg")
    (pair / "src.en").write_text("A man runs.\nA man runs.\nA dog sits.\nA dog sits.\n")
    (pair / "correct.de").write_text("Ein Mann.\nEine Frau.\nEin Hund.\nEin Junge.\n")
    (pair / "incorrect.de").write_text("Eine Frau.\nEin Mann.\nEin Junge.\nEin Hund.\n")
    (pair / "img.order").write_text("red.jpeg\nblue.jpeg\nred.jpeg\nlost.jpeg\n")
    model = Translator.load(next(reproduced.glob("runs/cpu.en-de.gated.1.*")), device="cpu")
    found = probe_contrastive(model, ContrastiveSet.read(tmp_path, "en", "de"))
    assert (found["lines"], found["pictures_used"], found["left_out"]) == (2, 2, 2)

    (pair / "img.order").write_text("red.jpeg\n")
    with pytest.raises(UgmmtError, match=r"src\.en 4, .* img\.order 1"):
        ContrastiveSet.read(pair, "en", "de")
