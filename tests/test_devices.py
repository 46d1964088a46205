"""No GPU is used here: its failures are put in by hand."""

import pytest
import torch

from ugmmt import Translator, UgmmtError
from ugmmt.devices import choose_device


def test_a_gpu_that_pytorch_cannot_compute_on_is_passed_over(monkeypatch, capsys):
    def unsupported(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nmore")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", unsupported)
    assert choose_device(None).type == "cpu"
    assert "no kernel image" in capsys.readouterr().err


def test_running_out_of_gpu_memory_says_what_to_do(toy_run, monkeypatch):
    def exhausted(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("ugmmt.backends.neural.backend.n_best", exhausted)
    with pytest.raises(UgmmtError, match=r"out of memory\. Use a smaller --beam"):
        Translator.load(toy_run, device="cpu").translate(["A man runs."])
