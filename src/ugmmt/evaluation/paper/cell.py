"""Training one cell of the grid and storing what the tables need of it."""

import json
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

import ugmmt
from ugmmt.data.prepared import PreparedData
from ugmmt.errors import UgmmtError
from ugmmt.evaluation.metrics.scores import paper_bleu
from ugmmt.evaluation.paper import published
from ugmmt.evaluation.paper.grid import SYSTEMS, TEST_SPLITS, Cell
from ugmmt.evaluation.paper.results import read_result, write_result
from ugmmt.evaluation.probes.controls import distinct_pictures
from ugmmt.evaluation.probes.uncertainty import probe_uncertainty
from ugmmt.evaluation.probes.wrong_pictures import probe_pictures
from ugmmt.evaluation.trial import Trial, raised_uncertainty
from ugmmt.store.files import exclusive, fingerprint
from ugmmt.store.models import read_config
from ugmmt.text.lexicon import Lexicon
from ugmmt.training.loop import MODEL
from ugmmt.training.run import data_of_run, train
from ugmmt.training.settings import resolve_settings
from ugmmt.translator import Translator


def run_cell(
    data_folder: str | Path,
    out: str | Path,
    cell: Cell,
    settings: Mapping[str, Any] | None = None,
    device: str | None = None,
    commit: str | None = None,
) -> Path:
    """Train `cell` in OUT/runs, resuming if need be, and return its folder in OUT/cells.

    A finished cell is left as it is. Other processes may run other cells into `out` meanwhile.
    """
    data, out = PreparedData.open(data_folder), Path(out)
    cell = cell.seeing(data.encoder)
    _check_data(data, cell)
    conditions = {"settings": changed_settings(cell, settings or {}), "data": _describe(data, cell)}
    run = _run_folder(out, cell, data)
    run.parent.mkdir(parents=True, exist_ok=True)
    with exclusive(lock_path(out, cell), run):
        if finished := read_result(out, cell):
            check_conditions(finished.folder, finished.record, conditions)
            return finished.folder
        commit = commit or _current_commit()
        everything = {**(settings or {}), **cell.settings}
        train(data.folder, run, preset=cell.preset, settings=everything, device=device)
        translator = Translator.load(run, device=device)
        measured, translations = _measure(translator, data, cell)
        curve = [json.loads(line) for line in (run / "log.jsonl").read_text("utf-8").splitlines()]
        training = read_config(run / MODEL)["training"]
        record = {
            **conditions,
            "recipe": training["settings"],
            "commit": commit,
            "device": training["device"],
            "torch": torch.__version__,
            "updates": curve[-1]["updates"],
            "seconds": curve[-1]["seconds"],
            "val_bleu": _validation_bleu(translator, data),
            **measured,
            "curve": curve,
        }
        return write_result(out, cell, record, translations)


def _run_folder(out: Path, cell: Cell, data: PreparedData) -> Path:
    """A run that was begun on this data resumes, though its folder lacks the encoder's name."""
    unnamed = out / "runs" / cell.seeing(None).name
    return unnamed if data_of_run(unnamed) == data.fingerprint else out / "runs" / cell.name


def lock_path(out: Path, cell: Cell) -> Path:
    return out / "runs" / f".{cell.name}.lock"


def changed_settings(cell: Cell, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of `settings` that differ from the cell's preset and bear on the result."""
    if fixed := sorted(settings.keys() & cell.settings.keys()):
        raise UgmmtError(
            f"The grid itself sets {', '.join(fixed)}. Choose with --systems and --seeds instead."
        )
    preset = resolve_settings(cell.preset).of_the_result()
    chosen = resolve_settings(cell.preset, overrides=settings).of_the_result()
    return {name: value for name, value in chosen.items() if value != preset[name]}


def check_conditions(folder: Path, record: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Refuse to pass off a finished cell as the result of other settings or data."""
    for key, value in wanted.items():
        if record[key] != value:
            raise UgmmtError(
                f"{folder} was made with the {key} {record[key]}, not {value}. "
                "Give the same again, or write to another folder."
            )


def _check_data(data: PreparedData, cell: Cell) -> None:
    if not data.paper or f"{data.source}-{data.target}" != cell.pair:
        raise UgmmtError(f"{cell.name} needs {cell.pair} prepared with --paper, not {data.folder}.")
    if not set(TEST_SPLITS) & set(data.split_names):
        raise UgmmtError(
            f"{data.folder} has none of the paper's test sets ({', '.join(TEST_SPLITS)}). "
            "Give a Multi30K checkout as the corpus."
        )


def _describe(data: PreparedData, cell: Cell) -> dict[str, Any]:
    """Return what the cell learns from, in terms that are the same on every machine."""
    counts = data.summary()["splits"]["train"]
    fuses = cell.fusion != "none"
    return {
        "sentences": counts["rows"],
        "pictures": counts["with_picture"] if fuses else 0,
        "encoder": data.encoder if fuses else None,
        "retriever": data.retriever if cell.fusion == "rmmt" else None,
    }


def _validation_bleu(translator: Translator, data: PreparedData) -> float:
    """Settings are chosen by this, never by a test set."""
    trial = Trial.open(translator, data)
    translations = [result.translation for result in trial.translate()]
    return round(paper_bleu(translations, trial.references).score, 2)


def _measure(
    translator: Translator, data: PreparedData, cell: Cell
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    splits, translations, examples = {}, {}, {}
    for name in (name for name in TEST_SPLITS if name in data.split_names):
        trial = Trial.open(translator, data, name)
        if SYSTEMS[cell.system].noise_pictures:
            trial = _with_training_noise(trial, data)
        results = trial.translate()
        raised = raised_uncertainty(trial.pictured().score())
        translations[name] = [result.translation for result in results]
        controlled = name == TEST_SPLITS[0] and len(distinct_pictures(trial)) > 1
        splits[name] = {
            **trial.coverage(),
            "raised_uncertainty": raised and raised.interval(),
            "references": fingerprint(trial.references),
            "pictures": probe_pictures(trial) if controlled else None,
            "uncertainty": probe_uncertainty(trial),
        }
        for source, picture, result in zip(trial.sources, trial.pictures, results, strict=True):
            if source in published.TABLE_4 or source == published.FIGURE_2_SOURCE:
                examples[source] = {
                    "pictured": picture is not None,
                    "words": [word.text for word in result.words],
                    "uncertainty": [word.uncertainty for word in result.words],
                }
    lexicon = Lexicon.load(data.folder)
    counts = {w: lexicon.source_count(w) for w in published.FIGURE_2_UNCERTAINTY} if lexicon else {}
    return {"splits": splits, "examples": examples, "training_counts": counts}, translations


def _with_training_noise(trial: Trial, data: PreparedData) -> Trial:
    """A model that only ever saw noise is tested on new noise of the same kind."""
    features, rng = data.features(), np.random.default_rng(1)
    assert features is not None
    spread = features.std(dtype=np.float32)
    pictures = [None if p is None else rng.normal(0, spread, p.shape) for p in trial.pictures]
    return replace(trial, pictures=pictures)


def _current_commit() -> str | None:
    """Return the commit of the checkout that this code runs from, if it runs from one."""
    root = Path(ugmmt.__file__).parents[2]
    if not (root / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()
