"""What `ugmmt probe` leaves out: a role's gender from the photo, and JPEGs of other sizes.

DATA is Multi30K, prepared with the model's encoder. The model's target is German or French.
"""

import argparse
import io
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from ugmmt import Translator
from ugmmt.data.prepared import PreparedData
from ugmmt.evaluation.probes.hidden import hidden_cases, probe_hidden_words
from ugmmt.evaluation.trial import Trial
from ugmmt.text.visual_words import COLOURS
from ugmmt.vision.features import FeatureExtractor

SPLITS = ("val", "test_2016_flickr")
ROLES = ("player", "tennis player", "singer", "cyclist", "runner", "dancer")
WOMAN = re.compile(r"\b(?:wom[ae]n|lady|girls?|female)\b", re.IGNORECASE)
MAN = re.compile(r"\b(?:m[ae]n|guy|boys?|male)\b", re.IGNORECASE)
FEMININE = ("Eine ", "Une ")
SIZES = {"thumbnail": (128, 96), "large": (2000, 1500)}


def gender(trials: list[Trial]) -> dict[str, Any]:
    """Count the feminine translations of each role. A photo's own caption says whom it shows."""
    rows = [row for trial in trials for row in zip(trial.sources, trial.pictures, strict=True)]
    photos = {
        name: [
            photo for caption, photo in rows if one.search(caption) and not other.search(caption)
        ]
        for name, one, other in (("women", WOMAN, MAN), ("men", MAN, WOMAN))
    }

    def feminine(role: str, pictures: list[Any]) -> int:
        texts = [f"A {role} is smiling."] * len(pictures)
        records = trials[0].translator.translate(texts, pictures)
        return sum(record.translation.startswith(FEMININE) for record in records)

    return {
        "photos": {name: len(pictures) for name, pictures in photos.items()},
        "feminine": {role: {n: feminine(role, p) for n, p in photos.items()} for role in ROLES},
    }


def resized(data: PreparedData, trial: Trial, images: Path) -> dict[str, Any]:
    """Probe the hidden colours again, with each photo saved at another size and encoded anew."""
    file_of = {
        features.tobytes(): images / name
        for features, name in zip(data.features(), data.picture_names(), strict=True)
    }
    trial = trial.rows(sorted({row for row, _, _ in hidden_cases(trial, COLOURS)}))
    extractor = FeatureExtractor(data.encoder, trial.translator.backend.model.device)
    found = {}
    for name, size in SIZES.items():
        files = [as_jpeg(file_of[picture.tobytes()], size) for picture in trial.pictures]
        seen = replace(trial, pictures=list(extractor.extract(files)))
        found[name] = {"size": size} | probe_hidden_words(seen)["colours"]
    return found


def as_jpeg(file: Path, size: tuple[int, int]) -> bytes:
    saved = io.BytesIO()
    Image.open(file).resize(size).save(saved, "JPEG")
    return saved.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("--images", type=Path, required=True, help="the photos' folder")
    parser.add_argument("--output", type=Path, required=True)
    arguments = parser.parse_args()
    translator, data = Translator.load(arguments.model), PreparedData.open(arguments.data)
    trials = [Trial.open(translator, data, split).pictured() for split in SPLITS]
    report = {"gender": gender(trials), "colours": resized(data, trials[-1], arguments.images)}
    arguments.output.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main()
