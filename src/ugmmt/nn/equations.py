"""The paper's equations, one function each. Logits are [..., vocabulary], the rest [...]."""

import torch
import torch.nn.functional as F
from torch import Tensor

EPSILON = 1e-8


def evidence(logits: Tensor) -> Tensor:
    """Return the Dirichlet parameters α = ReLU(z) + 1. [..., vocabulary]"""
    # A sum over thousands of half-precision values would lose the evidence.
    return logits.to(torch.promote_types(logits.dtype, torch.float32)).relu() + 1


def strength(logits: Tensor) -> Tensor:
    """Return S = Σα."""
    return evidence(logits).sum(-1)


def belief(logits: Tensor) -> Tensor:
    """Return b = (α − 1) / S (equation 1), which adds up to 1 − u. [..., vocabulary]"""
    return (evidence(logits) - 1) / strength(logits).unsqueeze(-1)


def uncertainty(logits: Tensor) -> Tensor:
    """Return u = V / S (equation 1): 1 with no evidence, near 0 with much."""
    return logits.size(-1) / strength(logits)


def expected_probability(logits: Tensor) -> Tensor:
    """Return the Dirichlet's mean, p̂ = α / S. [..., vocabulary]"""
    return evidence(logits) / strength(logits).unsqueeze(-1)


def error(probability: Tensor, targets: Tensor) -> Tensor:
    """Return Σ(y − p̂)² (equation 2)."""
    of_target = probability.gather(-1, targets.unsqueeze(-1)).squeeze(-1)
    return 1 - 2 * of_target + probability.square().sum(-1)


def variance(probability: Tensor, strength: Tensor) -> Tensor:
    """Return Σp̂(1 − p̂) / (S + 1) (equation 3)."""
    return (probability * (1 - probability)).sum(-1) / (strength + 1)


def increase(multimodal: Tensor, text_only: Tensor) -> Tensor:
    """Return Δu (equation 5): by what share the picture raised the uncertainty, if it did."""
    return F.relu(multimodal / (text_only + EPSILON) - 1)
