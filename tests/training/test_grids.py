"""Cross-attention over a grid of patches."""

import csv

import numpy as np
import pytest
from toy import TINY, random_model, random_sentences

from ugmmt import Translator, UgmmtError, train
from ugmmt.backends.neural.forced_decoding import force
from ugmmt.data.prepare import PictureSources, prepare

THINGS = {"shirt": "Hemd", "hat": "Hut"}
COLOURS = ["rot", "blau", "gelb"]


def grid_of(colours, rng):
    """A patch for each thing holds which it is and its colour. Their order tells nothing."""
    patches = np.zeros((4, 16), np.float32)
    for thing, colour in enumerate(colours):
        patches[thing, [thing, 4 + colour]] = 2
    return rng.permutation(patches) + rng.normal(0, 0.05, patches.shape)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder, rng, grids = tmp_path_factory.mktemp("grids"), np.random.default_rng(0), []
    for split, count in {"train": 600, "val": 20}.items():
        with (folder / f"{split}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "translation", "image"])
            for _ in range(count):
                colours, thing = rng.integers(3, size=2), rng.integers(2)
                english, german = list(THINGS.items())[thing]
                writer.writerow(
                    [f"The {english}.", f"{german} in {COLOURS[colours[thing]]}.", len(grids)]
                )
                grids.append(grid_of(colours, rng))
    np.save(folder / "grids.npy", np.array(grids))
    (folder / "names").write_text("\n".join(map(str, range(len(grids)))))
    return folder, {"features": [folder / "grids.npy"], "feature_names": folder / "names"}


def test_each_word_finds_its_own_patch(sources, tmp_path):
    corpus, given = sources
    data = prepare(
        corpus, tmp_path / "data", source="en", target="de", pictures=PictureSources(**given)
    )
    settings = TINY | {"fusion": "attention", "epochs": 20, "learning_rate": 0.01}
    translator = Translator.load(
        train(data.folder, tmp_path / "run", settings=settings, device="cpu"), device="cpu"
    )
    rng = np.random.default_rng(1)
    for shirt, hat in ((0, 1), (1, 0), (2, 1)):
        found = translator.translate(["The shirt.", "The hat."], [grid_of((shirt, hat), rng)] * 2)
        assert [each.translation for each in found] == [
            f"Hemd in {COLOURS[shirt]}.",
            f"Hut in {COLOURS[hat]}.",
        ]


def test_a_companion_with_more_patches_changes_nothing():
    model, sentences = random_model("attention"), random_sentences(3)
    rng = np.random.default_rng(0)
    pictures = [rng.normal(size=(3, 16)), rng.normal(size=(7, 16)), None]
    together = force(model, sentences, sentences, pictures)
    for sentence, picture, scored in zip(sentences, pictures, together, strict=True):
        (alone,) = force(model, [sentence], [sentence], [picture])
        np.testing.assert_allclose(scored.log_probability, alone.log_probability, atol=1e-4)


def test_retrieval_refuses_a_grid(sources, tmp_path):
    corpus, given = sources
    pictures = PictureSources(**given, retrieval_features=corpus / "grids.npy")
    with pytest.raises(UgmmtError, match="not a grid"):
        prepare(corpus, tmp_path / "data", source="en", target="de", pictures=pictures)
