import json
import math
import warnings

import pytest
import torch
import torch.nn.functional as F

import ugmmt
from ugmmt import UncertaintyGuidedLoss
from ugmmt.nn import equations


def test_loss_equals_the_worked_cases(shared):
    for case in json.loads((shared / "cases/loss.json").read_text()):
        logits, text = (torch.tensor(case[key]).double() for key in ("logits", "text_logits"))
        loss = UncertaintyGuidedLoss()
        loss._warned = True
        terms = loss(logits, text, torch.tensor(case["targets"]), beta=case["beta"])._asdict()
        assert {name: term.item() for name, term in terms.items()} == pytest.approx(
            case["expected"], abs=1e-9
        )


def test_loss_equals_an_example_worked_by_hand():
    # α = (3, 1), S = 4, p̂ = (3/4, 1/4); without the picture S = 8.
    loss = UncertaintyGuidedLoss(label_smoothing=0)(
        torch.tensor([[2.0, -1.0]]), torch.tensor([[5.0, 1.0]]), torch.tensor([0]), beta=0.5
    )
    cross_entropy = math.log(1 + math.exp(-3))
    expected = [cross_entropy, 1 / 8, 3 / 40, 1 / 2, 1]
    assert [term.item() for term in loss[1:]] == pytest.approx(expected, abs=1e-6)
    assert loss.total.item() == pytest.approx(sum(expected) - 0.5, abs=1e-6)


def test_belief_and_uncertainty_add_up_to_one():
    logits = torch.randn(5, 9, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(
        equations.belief(logits).sum(-1) + ugmmt.uncertainty(logits), torch.ones(5)
    )


@pytest.fixture
def example():
    torch.manual_seed(0)
    logits, text = (torch.randn(3, 4, 11, requires_grad=True) for _ in range(2))
    targets = torch.randint(11, (3, 4))
    targets[0, 2:] = -100
    return logits, text, targets


@pytest.mark.parametrize(
    ("switch", "terms"),
    [
        ("cross_entropy_term", ["cross_entropy"]),
        ("evidence_terms", ["error", "variance"]),
        ("uncertainty_term", ["uncertainty"]),
        ("increase_term", ["increase"]),
    ],
)
def test_a_switch_takes_out_only_its_terms(example, switch, terms):
    full = UncertaintyGuidedLoss()(*example)
    taken_out = sum(getattr(full, term) for term in terms)
    assert taken_out > 0
    torch.testing.assert_close(
        UncertaintyGuidedLoss(**{switch: False})(*example).total, full.total - taken_out
    )


def test_cross_entropy_is_pytorchs_and_padding_counts_for_nothing(example):
    logits, _, targets = example
    expected = F.cross_entropy(logits.flatten(0, 1), targets.flatten(), label_smoothing=0.1)
    loss = UncertaintyGuidedLoss()(logits, None, targets)
    torch.testing.assert_close(loss.cross_entropy, expected)
    assert loss.increase == 0
    assert UncertaintyGuidedLoss()(logits, None, torch.full_like(targets, -100)).total == 0


@pytest.mark.parametrize("asked", [False, True])
def test_text_only_logits_get_a_gradient_only_if_asked(example, asked):
    UncertaintyGuidedLoss(text_only_gradient=asked)(*example).total.backward()
    assert (example[1].grad is not None) == asked


def test_log_probabilities_draw_one_warning(example):
    logits, _, targets = example
    loss = UncertaintyGuidedLoss()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        loss(logits, None, targets)
        assert not caught
        for _ in range(2):
            loss(logits.log_softmax(-1), None, targets)
    assert len(caught) == 1


def test_shapes_that_do_not_match_are_named(example):
    logits, text, targets = example
    with pytest.raises(ValueError, match=r"\(3, 11, 4\)"):
        UncertaintyGuidedLoss()(logits.transpose(1, 2), text, targets)
