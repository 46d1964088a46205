import numpy as np
import pytest
import torch
from toy import FEATURE_WIDTH, random_model, random_sentences

from ugmmt.nn.batch import Examples
from ugmmt.nn.batching import Batcher
from ugmmt.nn.ragged import Ragged
from ugmmt.training.augmentation.synthetic_features import predict_features
from ugmmt.training.objective import Objective
from ugmmt.training.settings import Settings

cuda = pytest.param(
    "cuda",
    marks=[
        pytest.mark.gpu,
        pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    ],
)


@pytest.mark.parametrize("expected", ["dirichlet", "softmax"])
@pytest.mark.parametrize("device", ["cpu", cuda])
def test_fused_objective_equals_the_plain_loss_on_whole_logits(device, expected):
    model = random_model(dropout=0.2).to(device).train()
    examples = Examples(
        Ragged.of(random_sentences(20, 1)),
        Ragged.of(random_sentences(20, 2)),
        np.tile(model.rules.prefix, (20, 1)),
        np.array([[number if number % 3 else -1] for number in range(20)]),
    )
    features = 3 * torch.randn(20, FEATURE_WIDTH, device=device)
    batcher = Batcher(256, 1, 32, 0, features, torch.device(device))
    batch = batcher.updates(examples, np.random.default_rng(0))[0].batches[0]
    objective = Objective(
        model, Settings(expected=expected), torch.float32, compiled=device == "cuda"
    )
    objective.set_beta(0.5)

    results = []
    for compute in (
        objective,
        lambda batch: objective._plain(batch, model.states(batch, objective._text_only)),
    ):
        model.seed_dropout(0)
        total, terms = compute(batch)
        results.append((total, terms, torch.autograd.grad(total, list(model.learnt().values()))))
    assert results[1][1][4] > 0, "the pictures should raise u somewhere"
    torch.testing.assert_close(*results, atol=2e-3, rtol=1e-3)


def test_stand_ins_carry_what_a_captions_words_predict():
    captions = ["a red hat", "a blue hat"] * 100 + ["the red car", "the blue car"]
    features = torch.tensor([[1.0, 0.0], [0.0, 1.0]] * 100)
    red, blue = predict_features(captions, range(200), features)[200:]
    assert red[0] > 0.6 > 0.4 > red[1] and blue[1] > 0.6 > 0.4 > blue[0]
