import pytest
import torch
import torch.nn.functional as F

from ugmmt.nn.kernels.attention import Spans, attend_in_spans


def plain(query, key, value, visible):
    parts = [part.transpose(0, 1) for part in (query, key, value)]
    return F.scaled_dot_product_attention(*parts, visible).transpose(0, 1)


@pytest.mark.parametrize("depth", [1, 5, 32, 64, 80])
@pytest.mark.parametrize("sharpness", [1, 30])
def test_attention_and_its_gradients_equal_pytorchs(depth, sharpness):
    torch.manual_seed(0)
    query = (sharpness * torch.randn(40, 3, depth)).requires_grad_()
    memory = torch.randn(70, 2, 3, depth, requires_grad=True)
    first, count = torch.randint(30, (40, 1)), torch.arange(1, 41)[:, None]
    visible = (torch.arange(70) >= first) & (torch.arange(70) < first + count)
    found = attend_in_spans(query, *memory.unbind(1), Spans.of(visible[None]))
    expected = plain(query.double(), *memory.double().unbind(1), visible).float()
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)
    direction = torch.randn_like(found)
    for one, other in zip(
        *(torch.autograd.grad(result, (query, memory), direction) for result in (found, expected)),
        strict=True,
    ):
        assert (one - other).norm() < 1e-4 * other.norm()


def test_a_query_that_sees_nothing_gets_zeros_and_sends_no_gradient():
    parts = torch.randn(3, 4, 2, 8, requires_grad=True)
    attended = attend_in_spans(*parts, Spans.of(torch.zeros(1, 4, 4, dtype=torch.bool)))
    attended.sum().backward()
    assert not attended.any()
    assert not parts.grad.any()


def test_an_order_picks_the_keys():
    torch.manual_seed(0)
    query, (key, value) = torch.randn(2, 2, 8), torch.randn(2, 9, 2, 8)
    spans = Spans(torch.tensor([[0, 3], [3, 2]]), torch.tensor([8, 0, 4, 0, 5]))
    visible = torch.zeros(2, 9, dtype=torch.bool)
    visible[0, [8, 0, 4]] = visible[1, [0, 5]] = True
    torch.testing.assert_close(
        attend_in_spans(query, key, value, spans), plain(query, key, value, visible)
    )


def test_a_span_past_the_keys_is_not_read():
    with pytest.raises(AssertionError):
        attend_in_spans(*torch.randn(3, 1, 2, 8), Spans(torch.tensor([[0, 2]])))
