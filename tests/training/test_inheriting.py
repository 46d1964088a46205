import json

import pytest
import torch
from toy import COLOURS, TINY, picture, prepare_toy

from ugmmt import Translator, UgmmtError, train
from ugmmt.data.prepare import prepare
from ugmmt.nn.saving import load_model
from ugmmt.text.lexicon import Lexicon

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


def cats(folder):
    for split in ("train", "val"):
        (folder / f"{split}.en").write_text("A cat runs.\nA cat sleeps.\n" * 4)
        (folder / f"{split}.de").write_text("Eine Katze rennt.\nEine Katze schläft.\n" * 4)
    return folder


def test_a_model_that_keeps_its_parents_subwords_keeps_its_words(toy_run, tmp_path):
    parent = Translator.load(toy_run)
    sentence = "A man in a shirt runs."
    settings = UNCHANGED | {"start_from": str(toy_run)}
    for name, subwords_of in (("kept", toy_run), ("new", None)):
        data = prepare(
            cats(tmp_path), tmp_path / name, source="en", target="de", subwords_of=subwords_of
        )
        run = train(data.folder, tmp_path / f"{name}-run", settings=settings)
        lexicon = Lexicon.load(run / "model")
        assert lexicon.source_count("cat") == 8
        assert (
            bool(lexicon.source_count("shirt"))
            == bool(lexicon.target_count("Hemd"))
            == (name == "kept")
        )
    assert torch.equal(model_of(tmp_path / "kept-run").embedding, model_of(toy_run).embedding)
    (before,), (after,) = (
        t.translate([sentence]) for t in (parent, Translator.load(tmp_path / "kept-run"))
    )
    assert after.translation == before.translation


def test_a_folder_with_subwords_of_its_own_is_not_taken_for_one_with_a_models(toy_run, tmp_path):
    prepare(cats(tmp_path), tmp_path / "data", source="en", target="de")
    with pytest.raises(UgmmtError, match="prepared from other input or settings"):
        prepare(tmp_path, tmp_path / "data", source="en", target="de", subwords_of=toy_run)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subwords_of": "general-de"}, "ugmmt's own architecture. Bundled: en-de, en-fr."),
        ({"subwords_of": "en-fr"}, "are for en, fr, not for de"),
        ({"subwords_of": "en-de", "paper": True}, "trained without --paper"),
        ({"subwords_of": "en-de", "vocabulary": 500}, "Leave out --vocabulary"),
    ],
)
def test_subwords_that_cannot_be_kept_are_refused_before_writing(tmp_path, options, message):
    with pytest.raises(UgmmtError, match=message):
        prepare(cats(tmp_path), tmp_path / "data", source="en", target="de", **options)
    assert not (tmp_path / "data").exists()
