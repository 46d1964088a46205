"""Short runs of Gated Fusion under the weights and readings that the paper leaves open.

DATA is Multi30K, prepared with `--paper` and features. Only validation is scored. Runs that the
output already holds are not repeated.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from ugmmt import Translator, train
from ugmmt.evaluation.metrics.scores import paper_bleu
from ugmmt.evaluation.ranking import rank_lines
from ugmmt.evaluation.trial import Trial
from ugmmt.training.allocator import keep_freed_memory

SHORT = {"epochs": 3}
CHANGES: dict[str, dict[str, Any]] = {
    "default": {},
    "cross-entropy alone": dict.fromkeys(
        ("evidence_terms", "uncertainty_term", "increase_term"), False
    ),
    "lambda 0.1": {"lambda_theta": 0.1},
    "lambda 10": {"lambda_theta": 10.0},
    "error and variance 1000": {"lambda_error": 1000.0, "lambda_variance": 1000.0},
    "beta 1 from the start": {"beta_epochs": 1},
    "softmax": {"expected": "softmax"},
}


def measure(data: Path, run: Path, settings: dict[str, Any]) -> dict[str, Any]:
    trial = Trial.open(Translator.load(train(data, run, settings=settings)), data, "val")
    results = trial.translate()
    bleu = paper_bleu([result.translation for result in results], trial.references)
    signals = (rank_lines(results, trial.references, 50) or {})["signals"]
    last = json.loads((run / "log.jsonl").read_text().splitlines()[-1])
    return {
        "val_bleu": round(bleu.score, 2),
        "val_cross_entropy": round(last["val_cross_entropy"], 4),
        "auroc": {signal: round(judged["auroc"], 3) for signal, judged in signals.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the runs")
    parser.add_argument("--output", type=Path, required=True, help="a JSON line for each run")
    parser.add_argument("--only", nargs="+", choices=CHANGES, default=list(CHANGES))
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    keep_freed_memory()
    arguments.output.touch()
    done = [json.loads(line) for line in arguments.output.read_text().splitlines()]
    for seed in range(1, arguments.seeds + 1):
        for name in arguments.only:
            line = {"name": name, "settings": SHORT | CHANGES[name] | {"seed": seed}}
            if any(earlier["settings"] == line["settings"] for earlier in done):
                continue
            run = arguments.out / f"{name.replace(' ', '-')}.{seed}"
            line |= measure(arguments.data, run, line["settings"])
            with arguments.output.open("a") as file:
                print(json.dumps(line), file=file)


if __name__ == "__main__":
    main()
