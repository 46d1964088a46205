import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import sacrebleu
from typer.testing import CliRunner

from ugmmt import Translator, UgmmtError, evaluate
from ugmmt.app.main import app
from ugmmt.data.prepared import PreparedData
from ugmmt.evaluation.paper import cell as cell_module
from ugmmt.evaluation.paper.grid import TEST_SPLITS, Cell, grid
from ugmmt.evaluation.paper.report import write_report
from ugmmt.evaluation.paper.reproduce import plan, reproduce
from ugmmt.evaluation.paper.results import read_result, read_results


@pytest.fixture
def cells(pictures):
    found = grid(["gated", "gated+ug", "rmmt+ug"], ["en-de"], "cpu", 1)
    return {cell.system: cell.seeing(pictures.encoder) for cell in found}


@pytest.fixture
def cells_only(reproduced, tmp_path):
    shutil.copytree(reproduced / "cells", tmp_path / "out" / "cells")
    return tmp_path / "out"


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("ugmmt.evaluation.plots.can_plot", lambda: False)


def lines_of(out):
    return [json.loads(line) for line in (out / "paper.jsonl").read_text().splitlines()]


def test_each_run_and_split_has_a_line_that_its_kept_translations_give(cells, reproduced, checkout):
    lines = lines_of(reproduced)
    assert [(line["system"], line["split"]) for line in lines] == [
        (cell.system, split) for cell in cells.values() for split in TEST_SPLITS
    ]
    translations = read_result(reproduced, cells["gated+ug"]).translations(TEST_SPLITS[0])
    references = (checkout / f"data/task1/tok/{TEST_SPLITS[0]}.lc.norm.tok.de").read_text("utf-8")
    bleu = sacrebleu.corpus_bleu(translations, [references.splitlines()], tokenize="none").score
    assert lines[3]["bleu"] == pytest.approx(bleu, abs=1e-4) and bleu > 0
    assert [line["baseline"] for line in lines[::3]] == [None, "gated", None]
    assert [line["picture_coverage"] for line in lines[3:]] == [0.75, 0, 0, 1, 1, 1]


def test_a_cell_keeps_the_validation_bleu_that_evaluate_gives(cells, reproduced):
    cell = cells["gated+ug"]
    data = next((reproduced / "data").glob("en-de+pictures.*"))
    bleu = evaluate(reproduced / "runs" / cell.name, data)["scores"]["paper_bleu"]["score"]
    assert bleu > 0
    assert read_result(reproduced, cell).record["val_bleu"] == pytest.approx(bleu, abs=0.01)


def test_the_report_is_made_again_from_the_cells_and_the_corpus(reproduced, cells_only, checkout):
    command = ["reproduce", str(checkout), "--out", str(cells_only), "--tables-only"]
    assert CliRunner().invoke(app, command).exit_code == 0
    names = {path.name for path in cells_only.iterdir()}
    assert names == {"cells", "paper.jsonl", "tables.md", "figure-2.png", "curves-cpu.png"}
    for name in ("paper.jsonl", "tables.md"):
        assert (cells_only / name).read_bytes() == (reproduced / name).read_bytes()


def test_other_references_are_refused(cells_only, checkout, tmp_path):
    other = shutil.copytree(checkout, tmp_path / "other")
    path = other / f"data/task1/tok/{TEST_SPLITS[1]}.lc.norm.tok.de"
    path.write_text(path.read_text("utf-8").replace("hemd", "hut"), "utf-8")
    with pytest.raises(UgmmtError, match=f"another {TEST_SPLITS[1]}"):
        write_report(other, cells_only)


def test_what_is_done_is_skipped(cells, cells_only, checkout, pictures, short, no_figures):
    text = Cell("text", preset="cpu")
    reproduce(
        checkout, cells_only, [cells["gated"], cells["rmmt+ug"], text], pictures, short, "cpu"
    )
    assert [path.name for path in (cells_only / "runs").glob("cpu*")] == [text.name]
    assert not list((cells_only / "data").glob("*retrieval*"))
    assert len(lines_of(cells_only)) == 12


def test_a_finished_run_does_not_pass_for_other_settings(
    cells, cells_only, checkout, pictures, short
):
    as_typed = {name: str(value) for name, value in short.items()} | {"workers": "2"}
    assert plan(checkout, cells_only, [cells["gated"]], pictures, as_typed) == {
        cells["gated"]: "done"
    }
    with pytest.raises(UgmmtError, match="made with the settings"):
        plan(checkout, cells_only, [cells["gated"]], pictures, short | {"epochs": 4})
    namesake = replace(pictures, encoder=f"another/{cells['gated'].encoder_label}")
    with pytest.raises(UgmmtError, match="made with the encoder"):
        plan(checkout, cells_only, [cells["gated"]], namesake, short)


def test_another_encoders_run_stands_beside_the_first(
    cells, cells_only, checkout, pictures, short, no_figures
):
    reproduce(
        checkout, cells_only, [cells["gated+ug"]], replace(pictures, encoder="a/b"), short, "cpu"
    )
    assert (cells_only / "cells" / "cpu.en-de.gated+ug.1.b").is_dir()
    guided = [line for line in lines_of(cells_only) if line["system"] == "gated+ug"]
    assert {line["encoder"]: line["baseline"] for line in guided} == {
        pictures.encoder: "gated",
        "a/b": None,
    }


def test_cells_and_runs_stored_without_the_encoders_name_still_count(
    cells, reproduced, cells_only, checkout, pictures, short, no_figures
):
    gated, guided = cells["gated"], cells["gated+ug"]
    (cells_only / "cells" / gated.name).rename(cells_only / "cells" / "cpu.en-de.gated.1")
    shutil.rmtree(cells_only / "cells" / guided.name)
    shutil.copytree(reproduced / "runs" / guided.name, cells_only / "runs" / "cpu.en-de.gated+ug.1")
    reproduce(checkout, cells_only, [gated, guided], pictures, short, "cpu")
    assert [path.name for path in (cells_only / "runs").glob("cpu*")] == ["cpu.en-de.gated+ug.1"]
    assert [line["bleu"] for line in lines_of(cells_only)] == [
        line["bleu"] for line in lines_of(reproduced)
    ]


def test_photos_get_the_papers_encoder(checkout, tmp_path):
    command = [
        "reproduce",
        str(checkout),
        "--out",
        str(tmp_path),
        "--dry-run",
        "--images",
        str(tmp_path),
    ]
    lines = (
        CliRunner().invoke(app, [*command, "--systems", "text,gated", "--pairs", "en-de"]).stdout
    )
    assert [line.split()[0] for line in lines.splitlines()] == [
        "paper.en-de.text.1",
        "paper.en-de.gated.1.resnet50.tv_in1k",
    ]


def test_a_stop_after_training_loses_nothing(
    cells, reproduced, checkout, pictures, short, tmp_path
):
    def stop(*arguments):
        raise KeyboardInterrupt

    data = next((reproduced / "data").glob("en-de+pictures.*"))
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cell_module, "write_result", stop)
        cell_module.run_cell(data, tmp_path, cells["gated"], short, "cpu")
    assert plan(checkout, tmp_path, [cells["gated"]], pictures, short) == {
        cells["gated"]: "to resume"
    }
    log = (tmp_path / "runs" / cells["gated"].name / "log.jsonl").stat()
    cell_module.run_cell(data, tmp_path, cells["gated"], short, "cpu")
    assert (
        tmp_path / "runs" / cells["gated"].name / "log.jsonl"
    ).stat().st_mtime_ns == log.st_mtime_ns
    resumed, unbroken = (read_result(out, cells["gated"]).record for out in (tmp_path, reproduced))
    assert resumed["splits"] == unbroken["splits"]


def test_a_dry_run_writes_nothing_and_says_why_rmmt_is_skipped(checkout, tmp_path):
    command = ["reproduce", str(checkout), "--out", str(tmp_path / "out"), "--dry-run"]
    command += ["--systems", "gated,rmmt", "--features", str(checkout / "features.npy")]
    lines = CliRunner().invoke(app, command).stdout.splitlines()
    assert lines[0].split() == ["paper.en-de.gated.1", "to", "run"]
    assert lines[3].startswith("paper.en-fr.rmmt.1") and "--retrieval-features" in lines[3]
    assert not list(tmp_path.iterdir())


def test_a_saved_rmmt_model_translates_new_text_with_no_picture(cells, reproduced, tmp_path):
    folder = shutil.copytree(
        reproduced / "runs" / cells["rmmt+ug"].name / "model", tmp_path / "model"
    )
    (result,) = Translator.load(folder, device="cpu").translate(["A woman reads a book."])
    record = result.to_dict()
    assert record["translation"] and record["image"] is None and record["image_gain"] is not None
    assert len(set(record["retrieved"])) == 5


def test_only_training_photos_are_in_the_index(cells, reproduced):
    data = PreparedData.open(next((reproduced / "data").glob("en-de+retrieval.*")))
    index = Translator.load(
        reproduced / "runs" / cells["rmmt+ug"].name, device="cpu"
    ).backend.stored.retrieval
    names = data.picture_names()
    assert set(index.names) == {name for name in names if name.startswith("train")} != set(names)
    found = {names[line] for name in data.split_names for line in data.split(name).retrieved.flat}
    assert found <= set(index.names)


def test_a_cell_runs_with_trainings_libraries_alone(reproduced, short, tmp_path):
    absent = ["sacremoses", "nltk", "matplotlib", "transformers", "charset_normalizer", "scipy"]
    script = f"""
import sys
sys.modules.update(dict.fromkeys({absent}))
import ugmmt.evaluation.evaluate, ugmmt.evaluation.probe
from ugmmt.evaluation.paper.cell import Cell, run_cell
run_cell(*sys.argv[1:], Cell("rmmt", preset="cpu"), {short | {"epochs": 1}}, "cpu")
"""
    data = next((reproduced / "data").glob("en-de+retrieval.*"))
    subprocess.run([sys.executable, "-c", script, data, tmp_path], check=True)
    (result,) = read_results(tmp_path)
    assert len(result.translations(TEST_SPLITS[0])) == 12
