import numpy as np
import pytest
import torch
from toy import FEATURE_WIDTH, random_model, random_pictures, random_sentences

from ugmmt.backends.neural.batches import batches
from ugmmt.nn.batch import Examples, lay_out, one_a_row
from ugmmt.nn.dropout import draw_masks
from ugmmt.nn.fusion import GatedFusion
from ugmmt.nn.interface import TextOnlyPass
from ugmmt.nn.ragged import Ragged

pytestmark = pytest.mark.usefixtures("with_and_without_kernels")

CPU = torch.device("cpu")
KINDS = [("attention", True), ("none", False), ("gated", False), ("gated", True), ("early", True)]


def batch_of(model, count=6, pictures=True):
    sources, targets = random_sentences(count, 1), random_sentences(count, 2)
    return next(batches(model, sources, targets, random_pictures(count) if pictures else None))[1]


@pytest.mark.parametrize(("fusion", "pre_norm"), KINDS)
@torch.no_grad()
def test_cached_decoding_equals_one_full_pass(fusion, pre_norm):
    model = random_model(fusion, pre_norm)
    batch = batch_of(model)
    whole, stepper = model.states(batch).multimodal, model.stepper(batch)
    rows = torch.arange(len(whole))
    reorderings = {1: [0, 0, 1, 2, 3, 3, 3, 5], 3: [1, 0, 6, 7]}
    for position in range(whole.size(1)):
        if position in reorderings:
            stepper.reorder(torch.tensor(reorderings[position]))
            rows = rows[reorderings[position]]
        stepped = stepper.step(batch.decoder_input[rows, position])
        real = batch.targets[rows, position] >= 0
        torch.testing.assert_close(stepped[real], whole[rows, position][real], atol=1e-4, rtol=0)


@pytest.mark.parametrize(("fusion", "pre_norm"), KINDS)
def test_packed_sentences_do_not_see_each_other(fusion, pre_norm):
    model = random_model(fusion, pre_norm)
    examples = Examples(
        Ragged.of(random_sentences(6, 1)),
        Ragged.of(random_sentences(6, 2)),
        np.tile(model.rules.prefix, (6, 1)),
        np.array([[0], [1], [-1], [2], [-1], [-1]]),
    )
    features = torch.randn(3, FEATURE_WIDTH)
    packed = lay_out(examples, np.array([0, 0, 0, 1, 1, 2]), (4, 40, 40), 4, 0, features, CPU)
    found, expected = (
        model.states(batch).multimodal[batch.targets >= 0]
        for batch in (packed, one_a_row(examples, 0, features, CPU))
    )
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("fusion", ["gated", "early"])
def test_text_only_pass_is_the_model_without_pictures_under_the_same_dropout(fusion):
    model = random_model(fusion, dropout=0.3).train()
    batch = batch_of(model)
    model.seed_dropout(5)
    states = model.states(batch, TextOnlyPass())
    model.seed_dropout(5)
    without = model.states(batch.map(torch.clone, pictured_rows=0)).multimodal
    rows = batch.pictured_rows
    torch.testing.assert_close(states.text_only, without[:rows], atol=1e-4, rtol=0)
    torch.testing.assert_close(states.multimodal[rows:], without[rows:], atol=1e-4, rtol=0)
    assert not torch.allclose(states.multimodal[:rows], without[:rows], atol=1e-2)
    assert not states.text_only.requires_grad


def test_gated_fusion_is_the_papers_formula_with_pictures_max_pooled():
    model = random_model()
    pictures = np.random.default_rng(0).normal(size=(3, FEATURE_WIDTH)).astype(np.float32)
    _, batch = next(batches(model, random_sentences(1), None, [pictures]))
    fusion, states = GatedFusion(16, FEATURE_WIDTH), torch.randn(*batch.source.shape, 16)
    p = fusion.project(torch.from_numpy(pictures)).max(0).values.expand_as(states)
    expected = states + torch.sigmoid(fusion.gate(torch.cat([states, p], -1))) * p
    torch.testing.assert_close(fusion(states, batch), expected)


def test_dropout_masks_differ_and_drop_at_the_rate():
    torch.manual_seed(0)
    first, second = draw_masks(2, (100, 500), 0.3, CPU)
    assert first.mean().item() == pytest.approx(0.7, abs=0.01)
    assert (first * second).mean().item() == pytest.approx(0.49, abs=0.01)
