import json

import pytest
import torch
from toy import random_model

from ugmmt import UgmmtError
from ugmmt.nn.saving import WEIGHTS, StoredModel, load_model, save_model
from ugmmt.store.models import CONFIG

CPU = torch.device("cpu")


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 0), (True, 1 / 250)])
def test_a_saved_model_loads_with_its_weights(tmp_path, int8, tolerance):
    model = random_model("early")
    model.fusion.adapt_to(torch.randn(9, 16))
    save_model(StoredModel(model), tmp_path, int8=int8)
    loaded = load_model(tmp_path, CPU).model
    assert loaded.info == model.info
    for name, weight in model.state_dict().items():
        assert (loaded.state_dict()[name] - weight).abs().max() <= tolerance * weight.abs().max()


def test_loading_leaves_the_callers_random_state_alone(tmp_path):
    save_model(StoredModel(random_model()), tmp_path)
    before = torch.get_rng_state()
    load_model(tmp_path, CPU)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_newer_or_damaged_model_is_refused(tmp_path):
    save_model(StoredModel(random_model()), tmp_path)
    (tmp_path / WEIGHTS).write_bytes((tmp_path / WEIGHTS).read_bytes()[:999])
    with pytest.raises(UgmmtError, match="damaged"):
        load_model(tmp_path, CPU)
    config = json.loads((tmp_path / CONFIG).read_text())
    (tmp_path / CONFIG).write_text(json.dumps(config | {"version": 99}))
    with pytest.raises(UgmmtError, match="Upgrade"):
        load_model(tmp_path, CPU)


def test_whoever_may_read_the_config_may_read_the_weights(tmp_path):
    save_model(StoredModel(random_model()), tmp_path)
    assert (tmp_path / WEIGHTS).stat().st_mode == (tmp_path / CONFIG).stat().st_mode
