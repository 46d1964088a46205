import pytest
import torch
import torch.nn.functional as F

from ugmmt.nn import linear as module


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("shape", [(1,), (16,), (17,), (3, 7), (1031,)])
@pytest.mark.parametrize("biased", [True, False])
def test_fast_product_equals_the_plain_one(monkeypatch, shape, biased):
    monkeypatch.setattr(module, "_ONEDNN", True)
    torch.manual_seed(0)
    weight, bias = torch.randn(40, 24), torch.randn(40) if biased else None
    with torch.inference_mode():
        inputs = torch.randn(*shape, 48)[..., :24]
        torch.testing.assert_close(
            module.linear(inputs, weight, bias), F.linear(inputs, weight, bias)
        )
