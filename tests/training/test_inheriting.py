import json

import pytest
import torch
from toy import COLOURS, TINY, picture, prepare_toy

from ugmmt import Translator, UgmmtError, train
from ugmmt.data.prepare import prepare
from ugmmt.nn.saving import load_model

UNCHANGED = {"epochs": 1, "learning_rate": 0.0, "copy_share": 0.0}


def model_of(run):
    return load_model(run / "model", torch.device("cpu")).model


def test_a_run_starts_with_its_parents_sizes_and_skills(toy_data, toy_run, tmp_path):
    run = train(toy_data, tmp_path / "run", settings=UNCHANGED | {"start_from": str(toy_run)})
    assert json.loads((run / "run.json").read_text())["settings"]["width"] == TINY["width"]
    (result,) = Translator.load(run).translate(["A man in a shirt runs."], images=[picture(2)])
    assert result.translation == f"Ein Mann im {COLOURS[2]} Hemd rennt."


def test_subwords_are_matched_by_their_text_in_another_language_pair(toy_run, tmp_path):
    for split in ("train", "val"):
        (tmp_path / f"{split}.en").write_text("A dog runs.\nA dog sleeps.\n" * 4)
        (tmp_path / f"{split}.fr").write_text("Un chien court.\nUn chien dort.\n" * 4)
    data = prepare(tmp_path, tmp_path / "data", source="en", target="fr").folder
    run = train(data, tmp_path / "run", settings=UNCHANGED | {"start_from": str(toy_run)})
    parent, child = model_of(toy_run), model_of(run)
    old, new = (model.tokenizer.encode_sources(["dog"])[0] for model in (parent, child))
    assert old != new
    assert torch.equal(parent.embedding[old], child.embedding[new])
    assert torch.equal(parent.decoder[0].feed_in.weight, child.decoder[0].feed_in.weight)
    assert child.fusion is None


def test_features_of_another_encoder_get_a_new_fusion(toy_run, tmp_path):
    data = prepare_toy(tmp_path, train_rows=40, encoder="another/encoder")
    run = train(data, tmp_path / "run", settings=UNCHANGED | {"start_from": str(toy_run)})
    parent, child = model_of(toy_run), model_of(run)
    assert torch.equal(parent.encoder[0].feed_in.weight, child.encoder[0].feed_in.weight)
    assert not torch.allclose(parent.fusion.project.weight, child.fusion.project.weight)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"start_from": "en-xx"}, "start_from=en-xx is not a finished run"),
        ({"start_from": "en-de", "backbone": "a/b"}, "not both"),
    ],
)
def test_a_parent_that_cannot_be_used_is_refused_before_writing(
    toy_data, tmp_path, settings, message
):
    with pytest.raises(UgmmtError, match=message):
        train(toy_data, tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()
