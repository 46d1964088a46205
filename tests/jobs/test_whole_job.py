"""The commands around a real model and a real encoder, both tiny."""

import json
import shutil
from pathlib import Path

import pytest
from backends_for_tests import Identity
from outputs import column, read_output
from PIL import Image
from web import browser, watched_page  # noqa: F401

from ugmmt import Translator, translate_file
from ugmmt.data.prepared import PreparedData

TEXTS = ["A man in a shirt runs.", "A dog in a shirt sits.", "", "A boy in a shirt jumps."]
TRANSLATE = "translate --model model --input in.csv"


@pytest.fixture
def encoder(command, toy_run, tiny_encoder, tmp_path):
    """The folder of the encoder that `model` names. It may be taken away."""
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    config = shutil.copytree(Path(toy_run) / "model", tmp_path / "model") / "ugmmt.json"
    settings = json.loads(config.read_text("utf-8"))
    settings["info"]["encoder"] = str(folder)
    config.write_text(json.dumps(settings))
    Image.new("CMYK", (40, 30), (0, 200, 200, 0)).save("a 1.jpg")
    Image.new("RGBA", (30, 40), (0, 0, 255, 128)).save("b.webp")
    rows = zip(["007", "008", "", "009"], TEXTS, ["a 1.jpg", "b.webp", "", "gone.png"], strict=True)
    Path("in.csv").write_text("sku;Text;Image\n" + "".join(";".join(row) + "\n" for row in rows))
    return folder


def test_score_repeats_what_translate_reported(encoder, command):
    assert command(f"{TRANSLATE} --output out.xlsx").status == 1
    written = read_output("out.xlsx")
    assert [row["image_gain"] is not None for row in written] == [True, True, False, False]
    assert "gone.png was not found" in written[3]["error"] and written[3]["translation"]

    scored = command("score --model model --input out.xlsx").out.splitlines()
    for row, record in zip(written, map(json.loads, scored), strict=True):
        for name in ("log_probability", "uncertainty", "image_gain"):
            assert record[name] == pytest.approx(row[name], abs=1e-4)


def test_a_review_goes_back_into_the_table_and_into_training(encoder, command, browser):  # noqa: F811
    command(f"{TRANSLATE} --output first.jsonl")
    command(f"{TRANSLATE} --reuse first.jsonl --output report.html")
    with watched_page(browser) as page:
        page.goto(Path("report.html").resolve().as_uri())
        page.click("#line-0 [name=edit]")
        page.fill("#line-0 textarea", "=Ein Herr rennt.")
        page.click("#line-0 [name=save]")
        page.click("#line-1 [name=right]")
        with page.expect_download() as started:
            page.click("#download")
        started.value.save_as("train.csv")

    done = command(f"{TRANSLATE} --reuse train.csv --output final.jsonl")
    assert "4 rows, 3 reused, 1 to review" in done.err and "note" not in done.err
    first, final = read_output("first.jsonl"), read_output("final.jsonl")
    translations = ["=Ein Herr rennt.", *column("first.jsonl", "translation")[1:]]
    assert [row["translation"] for row in final] == translations
    assert [row["review_status"] for row in final] == ["corrected", "approved", *["machine"] * 2]
    for name in ("sku", "review", "reasons", "error"):
        assert final[3][name] == first[3][name]
    for name in ("log_probability", "uncertainty", "text_only_uncertainty"):
        assert final[3][name] == pytest.approx(first[3][name], rel=1e-3)

    shutil.copy("train.csv", "val.csv")
    done = command(f"prepare . --source en --target de --out data --images . --encoder {encoder}")
    assert "train.csv: rows that nobody marked, which are taken as right: 1" in done.err
    train = PreparedData.open("data").split("train")
    assert train.texts["de"] == list(filter(None, translations))
    assert train.picture_rows.tolist() == [0, 1, -1]

    Image.new("RGB", (9, 9), "green").save("a 1.jpg")
    done = command(f"{TRANSLATE} --reuse train.csv")
    assert "Herr" in done.out and "check: row 1: The picture has changed" in done.err


def test_rows_whose_encoder_was_away_are_not_reused(encoder, command):
    weights = encoder / "model.safetensors"
    weights.rename("aside")
    assert "3 with errors" in command(f"{TRANSLATE} --output old.csv").err
    Path("aside").rename(weights)
    done = command(f"{TRANSLATE} --reuse old.csv --output new.csv")
    assert "1 reused, 1 to review, 1 with errors" in done.err


def test_each_photo_is_decoded_once_for_all_columns_and_targets(command, tiny_encoder, monkeypatch):
    from ugmmt.vision import pictures

    def seeing(target):
        members = {"target": target, "encoder": str(tiny_encoder), "feature_width": 16}
        return Translator.from_backend(type("Seeing", (Identity,), members)())

    decoded, decode = [], pictures._decode
    monkeypatch.setattr(pictures, "_decode", lambda *given: decoded.append(1) or decode(*given))
    for name, colour in [("a.png", (1, 2, 3)), ("b.png", (4, 5, 6))]:
        Image.new("RGB", (20, 20), colour).save(name)
    Path("in.csv").write_text("title,body,image\na,b,a.png\nc,d,b.png\ne,f,a.png\n")
    models = [seeing("de"), seeing("fr")]
    summary = translate_file("in.csv", "out.csv", model=models, text_column=["title", "body"])
    assert (summary.lines, summary.errors, len(decoded)) == (12, 0, 2)
