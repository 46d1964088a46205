import math

import pytest
import torch

from ugmmt import uncertainty
from ugmmt.nn.kernels.logits import loss_in_place, summarise


@pytest.mark.parametrize("size", [1, 7, 64, 1001, 250_000])
@pytest.mark.parametrize(("spread", "shift"), [(1, 0), (3, 15), (60, -200)])
def test_summary_equals_double_precision(size, spread, shift):
    logits = torch.randn(5, size, generator=torch.Generator().manual_seed(0)) * spread + shift
    tokens = torch.distributions.Categorical(logits=logits.double())
    expected = [
        logits.double().logsumexp(1),
        uncertainty(logits.double()),
        tokens.entropy(),
        tokens.logits.amax(1),
    ]
    torch.testing.assert_close(
        summarise(logits).double(), torch.stack(expected, 1), atol=1e-4, rtol=1e-5
    )


@pytest.mark.parametrize("fault", [math.nan, -math.nan, math.inf])
@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_a_logit_that_is_not_finite_shows_in_the_loss(fault, smoothing):
    logits = torch.zeros(2, 200)
    logits[1, 77] = fault
    given = (torch.tensor([3, 3]), torch.ones(1, 2), torch.ones(6), smoothing)
    terms, _ = loss_in_place(logits[None], None, None, *given)
    assert terms[0, :, 0].isfinite().tolist() == [True, False]
