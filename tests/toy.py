"""A tiny corpus whose translations name a colour that only the picture gives."""

import csv

import numpy as np
import torch

from ugmmt.data.prepare import PictureSources, prepare
from ugmmt.nn.interface import ModelInfo
from ugmmt.nn.layers import Architecture
from ugmmt.nn.transformer import Transformer
from ugmmt.text.subwords.vocabulary import Subwords

PEOPLE = {"A man": "Ein Mann", "A woman": "Eine Frau", "A boy": "Ein Junge", "A dog": "Ein Hund"}
ACTIONS = {"runs": "rennt", "sits": "sitzt", "jumps": "springt", "sleeps": "schläft"}
COLOURS = ["roten", "blauen", "grünen", "gelben"]
FEATURE_WIDTH = 16

TINY = {
    "width": 32,
    "feed_forward": 64,
    "heads": 2,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "dropout": 0.05,
    "update_tokens": 256,
    "learning_rate": 0.02,
    "copy_share": 0.0,
    "precision": "float32",
    "epochs": 10,
}


def picture(colour, rng=None):
    """Return the features of a picture of `COLOURS[colour]`."""
    features = 2 * np.repeat(np.eye(len(COLOURS), dtype=np.float32)[colour], 4)
    return features if rng is None else features + rng.normal(0, 0.2, FEATURE_WIDTH)


def prepare_toy(folder, train_rows=320, pictured=1.0, **options):
    """Write the corpus under `folder`, prepare it, and return the prepared folder."""
    rng = np.random.default_rng(0)
    corpus = folder / "corpus"
    corpus.mkdir(parents=True)
    names, features = [], []
    for split, count in {"train": train_rows, "val": 64}.items():
        with (corpus / f"{split}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "translation", "image"])
            for number in range(count):
                person, action = rng.choice(list(PEOPLE)), rng.choice(list(ACTIONS))
                colour = rng.integers(len(COLOURS))
                name = f"{split}{number}.jpg" if rng.random() < pictured else ""
                german = f"{PEOPLE[person]} im {COLOURS[colour]} Hemd {ACTIONS[action]}."
                writer.writerow([f"{person} in a shirt {action}.", german, name])
                if name:
                    names.append(name)
                    features.append(picture(colour, rng))
    np.save(folder / "features.npy", np.array(features, np.float32))
    (folder / "names.txt").write_text("\n".join(names) + "\n")
    pictures = PictureSources(
        features=(str(folder / "features.npy"),), feature_names=folder / "names.txt", **options
    )
    return prepare(corpus, folder / "data", source="en", target="de", pictures=pictures).folder


def random_model(fusion="gated", pre_norm=False, dropout=0.0, seed=0):
    """An untrained model, scaled so that its translations vary and end."""
    torch.manual_seed(seed)
    subwords = Subwords.learn(["a b c ab abc"] * 2, ["en", "de"], 288)
    architecture = Architecture(16, 24, 2, 2, 2, pre_norm, dropout, fusion)
    info = ModelInfo("en", "de", feature_width=FEATURE_WIDTH * (fusion != "none"))
    model = Transformer(info, architecture, subwords).eval()
    with torch.no_grad():
        for layer in model.decoder:
            layer.feed_out.weight *= 20
        model.embedding *= 2
        model.embedding[subwords.end] *= 2
    return model


def random_sentences(count, seed=0, longest=12):
    rng = np.random.default_rng(seed)
    return [
        [*rng.integers(60, 110, rng.integers(1, longest)).tolist(), Subwords.end]
        for _ in range(count)
    ]


def random_pictures(count, seed=0):
    """Features for two sentences in three."""
    rng = np.random.default_rng(seed)
    return [rng.normal(size=FEATURE_WIDTH) if number % 3 else None for number in range(count)]
