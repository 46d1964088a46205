import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tiny_backbones import ENGLISH, GERMAN
from toy import COLOURS, picture, prepare_toy

from ugmmt import Translator, UgmmtError, train, uncertainty
from ugmmt.backends.neural.backend import NeuralBackend
from ugmmt.backends.neural.batches import batches
from ugmmt.data.prepared import PreparedData
from ugmmt.nn.interface import TextOnlyPass
from ugmmt.nn.saving import StoredModel, save_model
from ugmmt.pipeline.stages import Pipeline
from ugmmt.training.building import build_model
from ugmmt.training.objective import Objective
from ugmmt.training.settings import resolve_settings
from ugmmt.training.updater import Updater

TEXTS, TRANSLATIONS = ENGLISH[::5], GERMAN[::5]
PICTURES = [picture(0), None, picture(2), None]
SHORT = {"precision": "float32", "update_tokens": 512, "max_updates": 4}


def built(data, folder, **changes):
    settings = resolve_settings("cpu", None, {"backbone": str(folder), **changes})
    return build_model(PreparedData.open(data), settings), settings


def one_batch(model):
    tokenizer = model.tokenizer
    sides = tokenizer.encode_sources(TEXTS), tokenizer.encode_targets(TRANSLATIONS)
    ((_, batch),) = batches(model, *sides, PICTURES)
    return batch


@pytest.fixture(scope="module")
def tuned(backbone, toy_data, tmp_path_factory):
    settings = {"backbone": str(backbone("t5")), "precision": "float32", "epochs": 4}
    settings |= {"mask_share": 0.0, "learning_rate": 0.01, "update_tokens": 256}
    return train(toy_data, tmp_path_factory.mktemp("tuned"), settings=settings, device="cpu")


@pytest.mark.parametrize(
    ("family", "fusion"), [("t5", "early"), ("marian", "early"), ("nllb", "gated")]
)
def test_before_any_update_the_model_translates_as_its_backbone(family, fusion, backbone, toy_data):
    model, _ = built(toy_data, backbone(family), fusion=fusion)
    new = Translator(Pipeline.around(NeuralBackend(StoredModel(model.eval())))).translate(
        TEXTS, PICTURES, beam=2
    )
    old = Translator.load(backbone(family), source="en", target="de").translate(TEXTS, beam=2)
    assert [record.translation for record in new] == [record.translation for record in old]
    assert [record.image_gain for record in new] == pytest.approx([0, None, 0, None], abs=1e-4)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("family", ["t5-gated", "marian-separate", "m2m100", "mbart"])
def test_every_weight_that_learns_gets_a_gradient(family, whole, backbone, toy_data):
    model, settings = built(toy_data, backbone(family), full_fine_tuning=whole)
    Objective(model, settings, torch.float32, False).train()(one_batch(model))[0].backward()
    learning = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    assert [name for name, weight in learning.items() if weight.grad is None] == []
    assert any("lora" in name for name in learning) != whole
    assert model.network.get_encoder().embed_tokens.weight.requires_grad == whole


def test_the_offset_gives_evidence_to_a_model_that_had_none(backbone, toy_data, tmp_path, capsys):
    from transformers import AutoModelForSeq2SeqLM

    sunk = shutil.copytree(backbone("marian"), tmp_path / "sunk")
    network = AutoModelForSeq2SeqLM.from_pretrained(backbone("marian"))
    network.final_logits_bias -= 30
    network.save_pretrained(sunk)
    Translator.load(backbone("marian"))
    assert "about 1" not in capsys.readouterr().err
    (record,) = Translator.load(sunk).translate(TEXTS[:1], beam=1)
    assert record.uncertainty == 1
    assert capsys.readouterr().err.count("`uncertainty` is about 1") == 1

    model, _ = built(toy_data, sunk)
    states = model.states(one_batch(model)).multimodal
    lifted = uncertainty(torch.nn.functional.linear(states, *model.output_layer())).mean()
    lifted.backward()
    assert lifted < 0.9
    assert model.offset.grad < 0


@pytest.mark.parametrize("family", ["t5", "marian"])
def test_the_text_only_pass_repeats_the_dropout_if_asked_to(family, backbone, toy_data):
    model, _ = built(toy_data, backbone(family), dropout=0.3)
    batch = one_batch(model.train())
    same, other = (model.states(batch, TextOnlyPass(repeat)) for repeat in (True, False))
    torch.testing.assert_close(same.text_only, same.multimodal[:2], atol=1e-4, rtol=0)
    assert not torch.allclose(other.text_only, other.multimodal[:2], atol=1e-2)


def test_fine_tuning_learns_what_only_the_picture_tells(tuned):
    translator, colours = Translator.load(tuned), range(len(COLOURS))
    translations = [f"Ein Mann im {colour} Hemd rennt." for colour in COLOURS]
    for shown in colours:
        records = translator.score([TEXTS[0]] * 4, translations, [picture(shown)] * 4)
        assert np.argmax([record.image_gain for record in records]) == shown


def test_a_run_stores_only_what_it_learnt_and_where_its_backbone_is(tuned, backbone):
    names = load_file(tuned / "model/weights.safetensors")
    assert all("lora_" in name or name.startswith(("fusion.", "offset")) for name in names)
    described = json.loads((tuned / "model/ugmmt.json").read_text())["model"]
    assert described["backbone"] == str(backbone("t5").resolve())


def test_merged_adapters_are_saved_again_unmerged(tuned, tmp_path):
    first = Translator.load(tuned)
    save_model(first.backend.stored, tmp_path)
    second = Translator.load(tmp_path)
    assert second.translate(TEXTS, PICTURES) == first.translate(TEXTS, PICTURES)


def test_a_resumed_run_equals_an_unbroken_one(backbone, tmp_path, monkeypatch):
    data = prepare_toy(tmp_path, train_rows=100, pictured=0.1)
    settings = SHORT | {"backbone": str(backbone("t5")), "dropout": 0.1, "checkpoint_seconds": 0}
    unbroken = train(data, tmp_path / "unbroken", settings=settings, device="cpu")
    apply, left = Updater.apply, iter([True, True])

    def twice(self, *arguments):
        if not next(left, False):
            raise KeyboardInterrupt
        apply(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Updater, "apply", twice)
        train(data, tmp_path / "resumed", settings=settings, device="cpu")
    resumed = train(data, tmp_path / "resumed", settings=settings, device="cpu")
    first, second = (load_file(run / "model/weights.safetensors") for run in (unbroken, resumed))
    torch.testing.assert_close(first, second, atol=0, rtol=0)


def test_full_fine_tuning_changes_and_stores_the_backbones_weights(backbone, toy_data, tmp_path):
    settings = SHORT | {"backbone": str(backbone("marian")), "full_fine_tuning": True}
    run = train(toy_data, tmp_path, settings=settings | {"fusion": "none"}, device="cpu")
    after, before = (Translator.load(each) for each in (run, backbone("marian")))
    gains = [
        new.log_probability - old.log_probability
        for new, old in zip(*(t.score(TEXTS, TRANSLATIONS) for t in (after, before)), strict=True)
    ]
    assert np.mean(gains) > 0.01


def test_a_backbone_that_changed_or_went_is_refused(backbone, tmp_path):
    folder = shutil.copytree(backbone("marian"), tmp_path / "backbone")
    save_model(Translator.load(folder).backend.stored, tmp_path / "saved")
    shutil.copy(backbone("marian-separate") / "target_vocab.json", folder)
    with pytest.raises(UgmmtError, match="whose files have changed"):
        Translator.load(tmp_path / "saved")
    shutil.rmtree(folder)
    with pytest.raises(UgmmtError, match="which is gone"):
        Translator.load(tmp_path / "saved")


def test_the_recipe_for_a_backbone_lies_between_the_preset_and_the_users_settings():
    settings = resolve_settings("best", None, {"backbone": "a/b", "epochs": 3})
    assert (settings.epochs, settings.optimiser, settings.int8_weights) == (3, "adam", False)
    whole = resolve_settings("cpu", None, {"backbone": "a/b", "full_fine_tuning": "true"})
    assert whole.learning_rate < settings.learning_rate
