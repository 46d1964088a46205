"""Calibrate bundled models again, in place. Do it whenever a model or a signal has changed.

python recipes/meaning/calibrate.py --data DATA --work WORK [MODEL ...]
"""

import argparse
from pathlib import Path

from corpora import multi30k, tatoeba
from own_lines import CALIBRATING, MODELS, labelled_lines

from ugmmt import Translator
from ugmmt.evaluation.calibrate import calibrate
from ugmmt.evaluation.judged_rows import Judged
from ugmmt.quality.calibration import FILE_NAME
from ugmmt.store.models import BUNDLED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="where sources.py wrote")
    parser.add_argument("models", nargs="*", default=MODELS)
    options = parser.parse_args()
    for name in options.models:
        folder, is_general = BUNDLED / name, name.startswith("general")
        # With no critic, references show that a person's wording may be right too.
        references, target = {}, name[-2:]
        if not is_general:
            pairs = tatoeba(options.data, target, True) + multi30k(options.data, target, "val")
            references = dict(pairs)
        rows = [
            Judged(
                e.segment,
                e.picture,
                e.translation,
                bool(e.rightness),
                references.get(e.english),
                e.wrong_words,
            )
            for e in labelled_lines(options.data, options.work, name)
            if e.origin in CALIBRATING
        ]
        (folder / FILE_NAME).unlink(missing_ok=True)
        translator = Translator.load(folder)
        print(name, calibrate(translator, rows, folder, open_domain=is_general))


if __name__ == "__main__":
    main()
