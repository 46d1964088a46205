import pytest
from tiny_multi30k import write_checkout
from toy import TINY

from ugmmt import Translator
from ugmmt.data.prepare import PictureSources
from ugmmt.evaluation.paper.grid import grid
from ugmmt.evaluation.paper.reproduce import reproduce


@pytest.fixture(scope="session")
def sighted(toy_run):
    return Translator.load(toy_run, device="cpu")


@pytest.fixture(scope="session")
def shut_eyed(toy_run):
    """The same model, whose every picture projects to the same vector."""
    translator = Translator.load(toy_run, device="cpu")
    translator.backend.model.fusion.project.weight.data.zero_()
    return translator


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    return write_checkout(tmp_path_factory.mktemp("multi30k"))


@pytest.fixture(scope="session")
def short():
    return TINY | {"epochs": 3, "workers": 1}


@pytest.fixture(scope="session")
def pictures(checkout, tiny_encoder):
    return PictureSources(
        features=[checkout / "features.npy"],
        feature_names=checkout / "names.txt",
        encoder=str(tiny_encoder),
        retriever=str(tiny_encoder),
    )


@pytest.fixture(scope="session")
def reproduced(checkout, pictures, short, tmp_path_factory):
    out = tmp_path_factory.mktemp("reproduced")
    cells = grid(["gated", "gated+ug", "rmmt+ug"], ["en-de"], "cpu", 1)
    reproduce(checkout, out, cells, pictures, short, "cpu")
    return out
