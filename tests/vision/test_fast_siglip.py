"""SigLIP 2's fast towers against their plain twins, with the real weights."""

from pathlib import Path

import numpy as np
import pytest
import torch

from ugmmt.vision import int8
from ugmmt.vision.captions import unit
from ugmmt.vision.encoders import CaptionEncoder
from ugmmt.vision.fast_siglip import FastCaptionEncoder
from ugmmt.vision.features import DEFAULT_ENCODER, FeatureExtractor

CPU = torch.device("cpu")
PICTURES = [Path(__file__).parents[2] / f"examples/{n}.png" for n in ("dog", "bicycle", "girl")]
pytestmark = pytest.mark.skipif(not int8.is_supported(CPU), reason="needs an x86 processor")


def test_an_outlier_in_one_row_costs_no_other_row():
    random = torch.Generator().manual_seed(0)
    weight, bias, inputs = (
        torch.randn(*s, generator=random) for s in ((24, 64), (24,), (2, 5, 64))
    )
    inputs[0, 0, 0] = 1e4
    inputs[1, 1] = 0
    inputs[1, 2] += 10
    found = int8.Int8Linear(weight, bias)(inputs)
    errors = (found - torch.nn.functional.linear(inputs, weight, bias)).norm(dim=-1)
    assert (errors <= 0.03 * inputs.norm(dim=-1) * 24**0.5).all()


def test_fast_picture_vectors_are_near_the_exact_ones_and_never_stand_in_for_them():
    fast = FeatureExtractor(DEFAULT_ENCODER, CPU, exact=False)
    found = np.stack(fast.extract([path.read_bytes() for path in PICTURES[:1]] + PICTURES))
    exact = np.stack(FeatureExtractor(DEFAULT_ENCODER, CPU).extract(PICTURES))
    cosines = unit(found[1:]) @ unit(exact).T
    assert ((cosines.diagonal() > 0.93) & (cosines.diagonal() < 0.9999)).all()
    assert cosines.argmax(1).tolist() == [0, 1, 2]
    assert np.array_equal(np.stack(fast.extract(PICTURES)), found[1:])
    (alone,) = fast.extract([PICTURES[0].read_bytes()])
    assert unit(alone) @ unit(found[0]) > 0.995


def test_fast_caption_vectors_are_near_the_exact_ones():
    texts = ["a brown dog runs on the grass.", "fledermaus", "a very long text. " * 30]
    found, exact = FastCaptionEncoder()(texts), CaptionEncoder(DEFAULT_ENCODER, CPU)(texts)
    assert ((unit(found) * unit(exact)).sum(1) > 0.98).all()
