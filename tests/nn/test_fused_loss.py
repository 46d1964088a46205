import pytest
import torch
import torch.nn.functional as F

from ugmmt import UncertaintyGuidedLoss, uncertainty
from ugmmt.nn.fused_loss import Head

pytestmark = pytest.mark.usefixtures("with_and_without_kernels")

# Error and variance are tiny in a large vocabulary; heavy weights let a fault in them show.
LAMBDAS = {"lambda_error": 300.0, "lambda_variance": 5000.0}
both_readings = pytest.mark.parametrize("expected", ["dirichlet", "softmax"])


def problem(vocabulary, shift, passes=1, tokens=120):
    """States whose first dimension, with the weights', shifts every logit by `shift`."""
    torch.manual_seed(0)
    states, text = torch.randn(passes, tokens, 8), torch.randn(passes, tokens, 8)
    weight, bias = torch.randn(vocabulary, 8), torch.randn(vocabulary)
    states[..., 0] = text[..., 0] = 1
    weight[:, 0] = shift
    targets = torch.randint(vocabulary, (tokens,))
    targets[::7] = -100
    return [states, weight, bias], text, targets


def plain(inputs, text, targets, consistency, expected):
    states, weight, bias = inputs = [tensor.double().requires_grad_() for tensor in inputs]
    logits = F.linear(states, weight, bias)
    loss = UncertaintyGuidedLoss(**LAMBDAS, expected=expected)
    loss._warned = True
    terms = loss(
        logits, F.linear(text.double(), weight, bias), targets.expand(len(states), -1), 0.7
    )
    total = terms.total
    if consistency:
        p, q = logits[:, targets >= 0].log_softmax(-1)
        for one, other in ((p, q), (q, p)):
            divergence = F.kl_div(one, other, log_target=True, reduction="batchmean")
            total = total + consistency * divergence / 2
    return total, torch.stack(terms[1:]), torch.autograd.grad(total, inputs)


def fast(inputs, text, targets, consistency, expected, dtype):
    inputs = [tensor.clone().requires_grad_() for tensor in inputs]
    head = Head(0.1, dtype=dtype, by_softmax=expected == "softmax")
    text_uncertainty = head.uncertainty(text.flatten(0, 1), *inputs[1:]).view(text.shape[:2])
    weights = torch.tensor([*UncertaintyGuidedLoss(**LAMBDAS)._weights(0.7), consistency])
    total, terms = head(*inputs, targets, text_uncertainty, weights)
    count = (targets >= 0).sum()
    return total / count, terms[:5] / count, torch.autograd.grad(total / count, inputs)


def assert_agree(found, expected, tolerance):
    torch.testing.assert_close(found[0].double(), expected[0], rtol=tolerance, atol=0)
    torch.testing.assert_close(found[1].double(), expected[1], rtol=tolerance, atol=tolerance / 10)
    for gradient, wanted in zip(found[2], expected[2], strict=True):
        assert (gradient - wanted).norm() <= tolerance * wanted.norm()


@both_readings
@pytest.mark.parametrize("vocabulary", [7, 1000, 45_000])
@pytest.mark.parametrize("shift", [-30, 0, 15])
def test_fast_head_equals_plain_loss(vocabulary, shift, expected):
    case = *problem(vocabulary, shift), 0.0, expected
    assert_agree(fast(*case, torch.float32), plain(*case), 5e-4)


@both_readings
@pytest.mark.parametrize("shift", [0, 15])
def test_consistency_is_the_symmetric_kl_of_two_passes(shift, expected):
    case = *problem(300, shift, passes=2), 2.0, expected
    assert_agree(fast(*case, torch.float32), plain(*case), 2e-4)


@both_readings
def test_bfloat16_keeps_its_precision_when_logits_are_shifted(expected):
    case = *problem(200, 100, tokens=40), 0.0, expected
    assert_agree(fast(*case, torch.bfloat16), plain(*case), 2e-2)


def test_fast_uncertainty_equals_plain():
    (states, weight, bias), _, _ = problem(20_000, 1)
    torch.testing.assert_close(
        Head(0.1).uncertainty(states[0], weight, bias), uncertainty(states[0] @ weight.T + bias)
    )
