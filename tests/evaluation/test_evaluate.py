import json

import pytest
import sacrebleu
from typer.testing import CliRunner

from ugmmt import Translation, Translator, UgmmtError
from ugmmt.app.main import app
from ugmmt.data.prepared import PreparedData
from ugmmt.evaluation.evaluate import evaluate
from ugmmt.evaluation.ranking import rank_lines
from ugmmt.evaluation.trial import raised_uncertainty


def test_scores_are_sacrebleus_for_what_users_get_and_a_gain_is_significant(
    sighted, shut_eyed, toy_data
):
    data = PreparedData.open(toy_data)
    split = data.split("val")
    results = shut_eyed.translate(split.texts["en"], data.features()[split.picture_rows])
    expected = sacrebleu.corpus_bleu([r.translation for r in results], [split.texts["de"]]).score

    report = evaluate(shut_eyed, data, against=sighted)
    compared = report["against"]["scores"]["bleu"]
    assert report["scores"]["bleu"]["score"] == pytest.approx(expected)
    assert list(report["scores"]) == ["bleu", "chrf", "paper_bleu", "meteor"]
    assert compared["model"]["value"] == pytest.approx(expected)
    assert compared["difference"] < -20 and compared["p_value"] < 0.01


def test_table_1_counts_only_sentences_with_a_picture():
    def scored(u, text_only_u, gain):
        return Translation("", None, "", -1, u, text_only_u, gain)

    rows = [scored(0.3, 0.2, 0.0), scored(0.2, 0.2, 0.1), scored(0.1, 0.2, 0.1)]
    assert raised_uncertainty([*rows, scored(0.2, 0.2, None)]).value == pytest.approx(1 / 3)
    assert raised_uncertainty([scored(0.2, 0.2, None)]) is None


def test_each_signal_is_judged_by_how_it_ranks_the_unacceptable_lines():
    good = Translation("", None, "Hund", -0.1, uncertainty=0.9, confidence=0.75, review=False)
    bad = Translation("", None, "xyz", -2.0, uncertainty=0.1, confidence=0.75, review=False)
    blank = Translation("", None, "")
    ranking = rank_lines([good, good, good, bad, blank], ["Hund"] * 5, 50)
    aurocs = {name: signal["auroc"] for name, signal in ranking["signals"].items()}
    assert aurocs == {"uncertainty": 0, "log_probability": 1, "confidence": 0.5}
    assert ranking["signals"]["confidence"]["calibration_error"] == 0
    assert ranking["signals"]["log_probability"]["risk_coverage"] == [[0.75, 0], [1, 0.25]]
    assert (ranking["lines"], ranking["review"]) == (4, {"passed": 1, "risk": 0.25})


def test_features_of_another_encoder_are_not_used(reproduced, toy_data):
    model = Translator.load(next(reproduced.glob("runs/cpu.en-de.gated.1.*")), device="cpu")
    report = evaluate(model, toy_data, beam=1)
    assert report["pictured"] == 0
    assert any("pictures are not used" in note for note in report["notes"])


def test_a_cased_model_is_not_scored_on_the_papers_text(sighted, reproduced):
    with pytest.raises(UgmmtError, match="without --paper"):
        evaluate(sighted, next(reproduced.glob("data/en-de+pictures.*")))


def test_the_command_prints_a_report_or_json_and_plots(toy_run, toy_data, tmp_path):
    command = ["evaluate", str(toy_run), str(toy_data), "--beam", "1"]
    plot = tmp_path / "risk.svg"
    text = CliRunner().invoke(app, [*command, "--against", str(toy_run), "--plot", str(plot)])
    report = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert report["scores"]["bleu"]["signature"] in text.stdout
    assert text.stdout.split()[-2:] == ["+0.00", "1.000"]
    assert "Risk and coverage" in plot.read_text()

    refused = CliRunner().invoke(app, [*command, "--plot", str(tmp_path / "risk.txt")])
    assert isinstance(refused.exception, UgmmtError) and not refused.stdout


def test_anyones_translations_get_the_scores_that_their_model_gets(shut_eyed, toy_data, tmp_path):
    split = PreparedData.open(toy_data).split("val")
    pictures = PreparedData.open(toy_data).features()[split.picture_rows]
    lines = [record.translation for record in shut_eyed.translate(split.texts["en"], pictures)]
    (tmp_path / "mine.de").write_text("\n".join(lines) + "\n\n", "utf-8")
    (tmp_path / "perfect.de").write_text("\n".join(split.texts["de"]), "utf-8")
    arguments = [
        "--translations",
        tmp_path / "mine.de",
        toy_data,
        "--against",
        tmp_path / "perfect.de",
    ]
    command = ["evaluate", *map(str, arguments)]
    report = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert report["scores"] == evaluate(shut_eyed, toy_data)["scores"]
    assert report["against"]["scores"]["bleu"]["other"]["value"] == pytest.approx(100)
    assert "val: 64 sentences" in CliRunner().invoke(app, command).stdout

    (tmp_path / "mine.de").write_text("\n".join(lines[1:]), "utf-8")
    assert "63 translations, but the split has 64" in str(
        CliRunner().invoke(app, command).exception
    )
