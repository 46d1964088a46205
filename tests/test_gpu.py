"""A GPU takes other paths than a CPU: graphs, compiled kernels, NCCL. `make gpu` runs these."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from tiny_general import save_general
from toy import COLOURS, TINY, picture, prepare_toy

from ugmmt import Translator, train
from ugmmt.training.updater import Updater
from ugmmt.vision.captions import CaptionVectors, unit
from ugmmt.vision.features import FeatureExtractor

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
]

# Adam would blow rounding errors up into whole steps; a short, slow run keeps them small.
GENTLE = TINY | {"epochs": 2, "dropout": 0.0, "learning_rate": 1e-3, "compile": "none"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return prepare_toy(tmp_path_factory.mktemp("half"), train_rows=200, pictured=0.5)


def losses(run):
    return [json.loads(line)["val_loss"] for line in (run / "log.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    "changes",
    [{}, {"compile": "all"}, {"fusion": "early", "consistency": 1.0, "compile": "head"}],
    ids=["graphs", "compiled", "r-drop"],
)
def test_gpu_learns_what_the_cpu_learns(data, tmp_path, changes):
    cpu, gpu = (
        losses(train(data, tmp_path / device, settings=GENTLE | changes, device=device))
        for device in ("cpu", "cuda")
    )
    assert cpu[1] < cpu[0] - 0.01
    assert gpu == pytest.approx(cpu, abs=2e-3)


def test_bfloat16_learns_an_answer_that_is_only_in_the_picture(toy_data, tmp_path):
    settings = TINY | {"precision": "bfloat16", "compile": "none"}
    translator = Translator.load(train(toy_data, tmp_path, settings=settings, device="cuda"))
    results = translator.translate(["A man in a shirt runs."] * 4, map(picture, range(4)))
    assert [result.words[3].text for result in results] == COLOURS


def test_resumed_run_equals_unbroken_run(data, tmp_path, monkeypatch):
    settings = GENTLE | {"dropout": 0.2, "checkpoint_seconds": 0}
    monkeypatch.setattr("ugmmt.training.loop._UPDATES_BETWEEN_CHECKS", {"cuda": 1})
    unbroken = train(data, tmp_path / "unbroken", settings=settings, device="cuda")
    apply, countdown = Updater.apply, iter(range(6, -(10**6), -1))

    def interrupted(self, *arguments):
        if not next(countdown):
            raise KeyboardInterrupt
        apply(self, *arguments)

    monkeypatch.setattr(Updater, "apply", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path / "resumed", settings=settings, device="cuda")
    resumed = train(data, tmp_path / "resumed", settings=settings, device="cuda")
    assert losses(resumed) == pytest.approx(losses(unbroken), abs=1e-4)
    embeddings = [
        load_file(run / "model/weights.safetensors")["embedding"] for run in (resumed, unbroken)
    ]
    torch.testing.assert_close(*embeddings, atol=1e-4, rtol=0)


def test_replayed_updates_never_wait_for_the_gpu(data, tmp_path, monkeypatch):
    apply, strict_updates = Updater.apply, []

    def strictly(self, update, *arguments):
        recorded = self._graphs.get(update.batches[0].pictured_rows) is not None
        strict_updates.append(recorded)
        torch.cuda.set_sync_debug_mode("error" if recorded else "default")
        try:
            apply(self, update, *arguments)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(Updater, "apply", strictly)
    train(data, tmp_path, settings=GENTLE, device="cuda")
    assert sum(strict_updates) > len(strict_updates) / 2


def test_torchrun_trains_through_nccl(data, tmp_path):
    settings = [part for name, value in GENTLE.items() for part in ("--set", f"{name}={value}")]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
    launcher += ["--local-addr=127.0.0.1", "--nproc-per-node=gpu", "-m", "ugmmt.app"]
    subprocess.run([*launcher, "train", data, "--out", tmp_path / "team", *settings], check=True)
    alone = train(data, tmp_path / "alone", settings=GENTLE, device="cuda")
    assert losses(tmp_path / "team") == pytest.approx(losses(alone), abs=2e-3)


def test_gpu_translates_and_scores_as_the_cpu_does(toy_run):
    texts = ["A man in a shirt runs.", "A dog in a shirt sleeps.", "A boy in a shirt sits."]
    images = [picture(0), picture(3), picture(1)]
    cpu, gpu = (Translator.load(toy_run, device=device) for device in ("cpu", "cuda"))
    expected = cpu.translate(texts, images)
    scored = gpu.score(texts, [result.translation for result in expected], images)
    for results in (gpu.translate(texts, images), scored):
        for result, wanted in zip(results, expected, strict=True):
            assert result.translation == wanted.translation
            assert result.uncertainty == pytest.approx(wanted.uncertainty, abs=1e-4)
            assert result.image_gain == pytest.approx(wanted.image_gain, abs=1e-4)


def test_general_is_tuned_on_a_gpu_as_on_the_cpu(toy_data, tmp_path):
    save_general(tmp_path)
    settings = {"start_from": str(tmp_path / "model"), "epochs": 2, "learning_rate": 0.05}
    cpu, gpu = (
        losses(train(toy_data, tmp_path / device, settings=settings, device=device))
        for device in ("cpu", "cuda")
    )
    assert gpu[1] < gpu[0]
    assert gpu == pytest.approx(cpu, rel=0.1)


def test_gpu_encodes_pictures_and_captions_as_the_cpu_does(tiny_encoder):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 8, 8, 3), np.uint8)

    def vectors(device):
        found = FeatureExtractor(str(tiny_encoder), device).extract(
            list(map(Image.fromarray, pixels))
        )
        return np.vstack([unit(found), CaptionVectors(str(tiny_encoder), device)(["a red dog"])])

    assert np.vecdot(vectors("cpu"), vectors("cuda")).min() > 0.99
