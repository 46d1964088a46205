"""Score a model of the `best` preset by the paper's protocol, and keep its translations.

Choose on validation first. This scores the test sets, so it is for a final model.
"""

import argparse
import gzip
import json
from pathlib import Path

from ugmmt import Translator
from ugmmt.data.prepared import PreparedData
from ugmmt.evaluation.metrics.scores import paper_bleu
from ugmmt.evaluation.paper.grid import TEST_SPLITS
from ugmmt.evaluation.trial import Trial
from ugmmt.text.moses import paper_tokenise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="the prepared folder that it learnt from")
    parser.add_argument("--command", required=True, help="that which trained it")
    parser.add_argument("--commit", required=True, help="that of the code which trained it")
    parser.add_argument("--output", type=Path, default=Path("results/best.jsonl"))
    arguments = parser.parse_args()
    translator, data = Translator.load(arguments.model), PreparedData.open(arguments.data)
    pair, output = f"{data.source}-{data.target}", arguments.output
    output.touch()
    output.with_suffix("").mkdir(exist_ok=True)
    lines = [json.loads(line) for line in output.read_text().splitlines()]
    lines = [line for line in lines if line["pair"] != pair]
    for split in ("val", *TEST_SPLITS):
        trial = Trial.open(translator, data, split)
        written = paper_tokenise([each.translation for each in trial.translate()], data.target)
        text = "".join(f"{line}\n" for line in written)
        kept = output.with_suffix("") / f"{pair}.{split}.txt.gz"
        kept.write_bytes(gzip.compress(text.encode(), mtime=0))
        bleu = paper_bleu(written, paper_tokenise(trial.references, data.target))
        lines.append(
            {
                "pair": pair,
                "split": split,
                "bleu": round(bleu.score, 2),
                "signature": bleu.signature,
                "picture_coverage": trial.coverage()["picture_coverage"],
                "command": arguments.command,
                "commit": arguments.commit,
            }
        )
    output.write_text("".join(json.dumps(line) + "\n" for line in lines))


if __name__ == "__main__":
    main()
