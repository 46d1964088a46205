from collections import Counter

import numpy as np
import pytest
import torch

from ugmmt.data.prepare import prepare
from ugmmt.training.augmentation.epochs import Augmenter
from ugmmt.training.augmentation.picture_table import PictureTable
from ugmmt.training.building import build_model
from ugmmt.training.settings import Settings

TEXTS = {"en": "A dog runs", "de": "Ein Hund rennt", "fr": "Un chien court"}
ROWS = 2000


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    corpus = tmp_path_factory.mktemp("corpus")
    for language, text in TEXTS.items():
        for split, rows in (("train", ROWS), ("val", 2)):
            (corpus / f"{split}.{language}").write_text(f"{text}\n" * rows)
    return prepare(corpus, tmp_path_factory.mktemp("data"), source="en", target="de", also=["fr"])


def rows_of(ragged):
    return map(tuple, np.split(ragged.tokens, ragged.starts()[1:]))


def shares_in(epoch, data):
    """Tell each row's direction from its tokens."""
    settings = Settings(fusion="none", epochs=10, other_directions=2 / 3, focus_share=0.2)
    model = build_model(data, settings)
    augmenter = Augmenter(data, model, PictureTable(data, settings, torch.device("cpu")), settings)
    examples = augmenter.examples(epoch, np.random.default_rng(0))
    subwords, texts = model.tokenizer, list(TEXTS.values())
    read = dict(zip(map(tuple, subwords.encode_sources(texts)), TEXTS, strict=True))
    written = dict(zip(map(tuple, subwords.encode_targets(texts)), TEXTS, strict=True))
    sources = [read[row] for row in rows_of(examples.sources)]
    targets = [written[row] for row in rows_of(examples.targets)]
    assert examples.prefixes[:, 0].tolist() == list(map(subwords.start, targets))
    counts = Counter(map("-".join, zip(sources, targets, strict=True)))
    return {direction: count / ROWS for direction, count in counts.items()}


def test_other_directions_favour_those_from_the_source(data):
    back_and_across = dict.fromkeys(["de-en", "fr-en", "de-fr", "fr-de"], 1 / 12)
    expected = {"en-de": 1 / 3, "en-fr": 1 / 3} | back_and_across
    assert shares_in(8, data) == pytest.approx(expected, abs=0.025)


def test_the_last_epochs_have_one_direction(data):
    assert shares_in(9, data) == {"en-de": 1}
