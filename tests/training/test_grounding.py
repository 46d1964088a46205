import csv

import numpy as np
import pytest
import torch
from toy import TINY, picture

from ugmmt import Translator, train
from ugmmt.data.prepare import PictureSources, prepare
from ugmmt.nn.saving import load_model
from ugmmt.text.visual_words import names_womans_role

HUES = {"red": "rot", "blue": "blau", "green": "grün", "yellow": "gelb"}
SETTINGS = TINY | {"picture_noise": 0.0, "dropout": 0.0}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Pictures show a colour, and a gender that the English never gives. Half the rows have one."""
    folder, rng = tmp_path_factory.mktemp("players"), np.random.default_rng(0)
    names, features = [], []
    for split, count in {"train": 400, "val": 16}.items():
        with (folder / f"{split}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "translation", "image"])
            for number in range(count):
                hue, woman = rng.integers(4), rng.random() < 0.3
                english, german = list(HUES.items())[hue]
                player = "Eine Spielerin" if woman else "Ein Spieler"
                name = f"{split}{number}.jpg" if number % 2 else ""
                writer.writerow([f"A player in {english}.", f"{player} in {german}.", name])
                if name:
                    names.append(name)
                    features.append(photo(hue, woman) + rng.normal(0, 0.2, 20))
    np.save(folder / "features.npy", np.array(features, np.float32))
    (folder / "names.txt").write_text("\n".join(names) + "\n")
    pictures = PictureSources(
        features=(str(folder / "features.npy"),), feature_names=folder / "names.txt"
    )
    return prepare(folder, folder / "data", source="en", target="de", pictures=pictures).folder


def photo(hue, woman):
    return np.append(picture(hue), [2.0 * woman] * 4).astype(np.float32)


def test_a_picture_starts_as_the_word_that_it_shows_and_only_a_mask_lets_it_in(data, tmp_path):
    untrained = SETTINGS | {"epochs": 1, "learning_rate": 0.0}
    run = train(data, tmp_path / "run", preset="best", settings=untrained)
    model = load_model(run / "model", torch.device("cpu")).model
    words = torch.tensor([tokens[0] for tokens in model.tokenizer.encode_sources(list(HUES))])
    photos = torch.from_numpy(np.stack([photo(hue, False) for hue in range(4)]))
    vectors = model.fusion.picture_vectors(photos[:, None])
    assert (vectors @ model.embedding[words].T).argmax(1).tolist() == [0, 1, 2, 3]

    def opening(tokens):
        return model.fusion.gate(torch.cat([model.embed(tokens, 3), vectors], 1)).sigmoid().mean()

    assert opening(words) < 0.3 < 0.7 < opening(torch.full_like(words, model.tokenizer.mask))


def test_best_takes_a_hidden_colour_and_an_unsaid_gender_from_the_picture(data, tmp_path):
    run = train(data, tmp_path / "run", preset="best", settings=SETTINGS | {"epochs": 16})
    records = Translator.load(run).translate(
        ["A player in <mask>."] * 2 + ["A player in red."] * 2,
        [photo(1, False), photo(2, False), photo(0, False), photo(0, True)],
    )
    assert [record.translation for record in records] == [
        "Ein Spieler in blau.",
        "Ein Spieler in grün.",
        "Ein Spieler in rot.",
        "Eine Spielerin in rot.",
    ]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Eine Tennisspielerin rennt.", "de", True),
        ("zwei ärztinnen", "de", True),
        ("Ein Spieler sitzt darin.", "de", False),
        ("Une joueuse de tennis court.", "fr", True),
        ("Un homme pousse une tondeuse.", "fr", False),
        ("Des cyclistes roulent.", "fr", False),
        ("Eine Spielerin", "xx", False),
    ],
)
def test_a_womans_role_is_told_from_other_words(text, language, expected):
    assert names_womans_role(text, language) is expected
