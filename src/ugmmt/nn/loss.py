"""The UG-MMT loss (equations 4 and 6, Algorithm 1), for anyone's logits."""

import warnings
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ugmmt.nn import equations


class Loss(NamedTuple):
    """Means over the real target tokens. A term that is switched off is left out of `total`."""

    total: Tensor
    cross_entropy: Tensor
    error: Tensor
    variance: Tensor
    uncertainty: Tensor
    increase: Tensor


class UncertaintyGuidedLoss(nn.Module):
    """u + β·Δu + λ·(cross-entropy + λ₁·error + λ₂·variance).

    Args:
        lambda_theta, lambda_error, lambda_variance: λ, λ₁ and λ₂.
        label_smoothing: As in PyTorch's cross-entropy.
        ignore_index: The target that marks padding.
        cross_entropy_term, uncertainty_term, increase_term: Whether each is in the total.
        evidence_terms: Whether error and variance are.
        expected: Whether p̂ is the Dirichlet's mean or the softmax.
        text_only_gradient: Whether Δu also sends a gradient to the text-only logits.
    """

    def __init__(
        self,
        *,
        lambda_theta: float = 1.0,
        lambda_error: float = 1.0,
        lambda_variance: float = 1.0,
        label_smoothing: float = 0.1,
        ignore_index: int = -100,
        cross_entropy_term: bool = True,
        evidence_terms: bool = True,
        uncertainty_term: bool = True,
        increase_term: bool = True,
        expected: Literal["dirichlet", "softmax"] = "dirichlet",
        text_only_gradient: bool = False,
    ) -> None:
        super().__init__()
        if expected not in ("dirichlet", "softmax"):
            raise ValueError(f"expected must be 'dirichlet' or 'softmax', not {expected!r}")
        self._smoothing = label_smoothing
        self._ignore_index = ignore_index
        self._expected = expected
        self._text_only_gradient = text_only_gradient
        self._cross_entropy_weight = lambda_theta * cross_entropy_term
        self._error_weight = lambda_theta * lambda_error * evidence_terms
        self._variance_weight = lambda_theta * lambda_variance * evidence_terms
        self._uncertainty_weight = float(uncertainty_term)
        self._increase_weight = float(increase_term)
        self._warned = False

    def _weights(self, beta: float) -> tuple[float, ...]:
        """Return the weight of each term, in the order of `Loss` after its total."""
        return (
            self._cross_entropy_weight,
            self._error_weight,
            self._variance_weight,
            self._uncertainty_weight,
            self._increase_weight * beta,
        )

    def forward(
        self, logits: Tensor, text_logits: Tensor | None, targets: Tensor, beta: float = 1.0
    ) -> Loss:
        """[..., vocabulary] with and without the picture (None: Δu is 0), and [...] targets."""
        _check_shapes(logits, text_logits, targets)
        real = targets != self._ignore_index
        logits = logits[real].to(torch.promote_types(logits.dtype, torch.float32))
        targets = targets[real].long()
        self._warn_if_no_evidence(logits)

        if self._expected == "dirichlet":
            probability = equations.expected_probability(logits)
        else:
            probability = logits.softmax(-1)
        multimodal = equations.uncertainty(logits)
        if text_logits is None:
            increase = torch.zeros_like(multimodal)
        else:
            text_only = equations.uncertainty(text_logits[real])
            increase = equations.increase(
                multimodal, text_only if self._text_only_gradient else text_only.detach()
            )
        by_token = (
            F.cross_entropy(logits, targets, reduction="none", label_smoothing=self._smoothing),
            equations.error(probability, targets),
            equations.variance(probability, equations.strength(logits)),
            multimodal,
            increase,
        )
        terms = torch.stack(by_token).sum(-1) / max(len(targets), 1)
        return Loss((terms * terms.new_tensor(self._weights(beta))).sum(), *terms)

    def _warn_if_no_evidence(self, logits: Tensor) -> None:
        if not self._warned and logits.numel() and logits.max() <= 0:
            self._warned = True
            warnings.warn(
                "No logit is positive, so u is 1 everywhere and passes no gradient. Give raw "
                "logits, not log-probabilities; if these are raw, add a learnt offset to them.",
                stacklevel=2,
            )


def _check_shapes(logits: Tensor, text_logits: Tensor | None, targets: Tensor) -> None:
    if logits.shape[:-1] != targets.shape:
        raise ValueError(
            f"logits {tuple(logits.shape)} must be targets {tuple(targets.shape)} "
            "with the vocabulary as a last dimension"
        )
    if text_logits is not None and text_logits.shape != logits.shape:
        raise ValueError(
            f"text_logits {tuple(text_logits.shape)} must have the shape of "
            f"logits {tuple(logits.shape)}"
        )
