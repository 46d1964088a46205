"""Train the `best` preset briefly, once whole and once with each change.

DATA is the output of hold_out.py, prepared with `--vocabulary 6000` and SigLIP 2 features. With
grids of patches in their place, it compares two ways to read those.
"""

import argparse
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path
from typing import Any

from ugmmt import Translator, train
from ugmmt.data.prepared import PreparedData
from ugmmt.evaluation.metrics.scores import paper_bleu
from ugmmt.evaluation.probes.controls import with_wrong_pictures, without_pictures
from ugmmt.evaluation.probes.hidden import probe_hidden_words
from ugmmt.evaluation.ranking import rank_lines
from ugmmt.evaluation.trial import Trial
from ugmmt.text.moses import paper_tokenise
from ugmmt.training.allocator import keep_freed_memory

# A few epochs need more updates and less dropout than 40 do, and must reach the loss's full weight.
SHORT = {"update_tokens": 2048, "dropout": 0.1, "average_epochs": 1, "beta_epochs": 2}
CHANGES: dict[str, dict[str, Any]] = {
    "whole": {},
    "another seed": {"seed": 2},
    "no uncertainty loss": dict.fromkeys(
        ("evidence_terms", "uncertainty_term", "increase_term"), False
    ),
    "no subword dropout": {"source_subword_dropout": 0.0},
    "Adam for Muon": {"optimiser": "adam", "learning_rate": 0.002},
    "no hidden words": {"mask_share": 0.0},
    "no grounding": {"grounding": False},
    "no stand-in pictures": {"stand_ins": False},
    "pictures always shown as they are": dict.fromkeys(
        ("picture_noise", "picture_dropout", "picture_swap"), 0.0
    ),
    "late gate": {"fusion": "gated"},
}
GRID_CHANGES: dict[str, dict[str, Any]] = {
    "grid, attention": {"fusion": "attention"},
    "grid, max-pooled": {"fusion": "gated"},
}


def measure(data: Path, out: Path, name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Score validation and the held-out rows as one set."""
    keep_freed_memory()
    run = train(data, out / name.replace(" ", "-"), preset="best", settings=settings)
    translator = Translator.load(run)
    val, held = (Trial.open(translator, data, split) for split in ("val", "test_held_out"))
    trial = replace(
        val,
        sources=[*val.sources, *held.sources],
        references=[*val.references, *held.references],
        pictures=[*val.pictures, *held.pictures],
    )
    references = paper_tokenise(trial.references, trial.target)

    def bleu(results: list[Any], rows: int | None = None) -> float:
        texts = paper_tokenise([result.translation for result in results[:rows]], trial.target)
        return round(paper_bleu(texts, references[:rows]).score, 2)

    results = trial.translate()
    hidden = probe_hidden_words(trial)
    signals = (rank_lines(results, trial.references, 50) or {})["signals"]
    last = json.loads((run / "log.jsonl").read_text().splitlines()[-1])
    return {
        "name": name,
        "encoder": translator.backend.encoder,
        "settings": settings,
        "bleu": bleu(results),
        "val_bleu": bleu(results, len(val)),
        "bleu_without_pictures": bleu(without_pictures(trial).translate()),
        "bleu_with_wrong_pictures": bleu(with_wrong_pictures(trial).translate()),
        "val_cross_entropy": round(last["val_cross_entropy"], 4),
        "hidden": {
            kind: {"cases": found["cases"]}
            | {picture: round(found[picture]["value"], 3) for picture in ("right", "wrong", "none")}
            for kind, found in hidden.items()
        },
        "auroc": {signal: judged["auroc"] for signal, judged in signals.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the runs")
    parser.add_argument("--output", type=Path, required=True, help="a JSON line for each run")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    parser.add_argument("--changes", type=Path, help="a JSON object to use in place of CHANGES")
    arguments = parser.parse_args()
    changes = GRID_CHANGES if PreparedData.open(arguments.data).features().ndim > 2 else CHANGES
    if arguments.changes:
        changes = json.loads(arguments.changes.read_text())
    common = SHORT | {"epochs": arguments.epochs}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(arguments.jobs, context, max_tasks_per_child=1) as pool:
        jobs = [
            pool.submit(measure, arguments.data, arguments.out, name, common | change)
            for name, change in changes.items()
        ]
        for job in as_completed(jobs):
            with arguments.output.open("a") as file:
                print(json.dumps(job.result()), file=file)


if __name__ == "__main__":
    main()
