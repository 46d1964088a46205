"""The output layer and the loss as one step: the fast twin of `loss.py`.

Logits exist for one chunk of tokens at a time, and their gradient is formed in the same pass.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch import Tensor

from ugmmt.nn.equations import EPSILON, increase
from ugmmt.nn.kernels.library import kernels_suit
from ugmmt.nn.kernels.logits import loss_in_place, uncertainty_of

TERMS = ("cross_entropy", "error", "variance", "uncertainty", "increase", "consistency")

# Enough tokens for efficient matrix products on a CPU, and to fill the chip on a GPU.
_LOGITS_IN_A_CHUNK = {"cpu": 1 << 22, "cuda": 1 << 29}
_FEWEST_TOKENS_IN_A_CHUNK = 96
# oneDNN generates code for each new shape, so a caller does well to bring a multiple of this.
TOKEN_STEP = 16
_LOG2_E = math.log2(math.e)


@dataclass(frozen=True)
class Head:
    smoothing: float
    evidential: bool = True
    """False skips all but cross-entropy and consistency, and reports those terms as 0."""
    dtype: torch.dtype = torch.float32
    """Of the matrix products. Everything else is float32."""
    compiled: bool = False
    by_softmax: bool = False
    """Whether p̂ is the softmax, not the Dirichlet's mean."""

    def __call__(
        self,
        states: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        targets: Tensor,
        text_uncertainty: Tensor,
        term_weights: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return the loss and each of `TERMS`, summed over the tokens and averaged over passes.

        states: [passes, tokens, width]. Two passes are the same tokens under different dropout,
            and consistency is their symmetric KL divergence (R-Drop).
        targets: [tokens], negative for padding.
        text_uncertainty: [passes, tokens], infinite where there is no picture.
        term_weights: [len(TERMS)]
        """
        weight, shift = self._centre(states, weight)
        return _HeadFunction.apply(
            states,
            weight,
            bias,
            shift,
            targets,
            text_uncertainty,
            term_weights,
            self,
            torch.is_grad_enabled(),
        )

    @torch.no_grad()
    def uncertainty(self, states: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """Return u. [tokens, width] -> [tokens]"""
        weight, shift = self._centre(states, weight)
        states, weight = states.to(self.dtype), weight.to(self.dtype)
        of_chunk = _compiled(_chunk_uncertainty) if self.compiled else _chunk_uncertainty
        if kernels_suit(states):
            of_chunk = uncertainty_of
        return torch.cat(
            [
                of_chunk(products, bias, None if shift is None else shift[chunk])
                for chunk, _, products in _in_chunks(states[None], weight)
            ]
        )

    def _centre(self, states: Tensor, weight: Tensor) -> tuple[Tensor, Tensor | None]:
        """The loss lifts all logits by 10 to 20. In bfloat16 that would drown their differences.

        In float32 it costs the gradient a digit, which is not worth a copy of a frozen layer.
        """
        if self.dtype == torch.float32 and not weight.requires_grad:
            return weight, None
        centre = weight.detach().mean(0)
        if weight.requires_grad:
            weight = weight - centre
        else:
            # A backbone's frozen layer is large, and a whole float32 copy of it is slow to map.
            weight = torch.cat([(rows - centre).to(self.dtype) for rows in weight.split(1024)])
        return weight, (states.float() * centre).sum(-1)


class _HeadFunction(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        shift: Tensor | None,
        targets: Tensor,
        text_uncertainty: Tensor,
        term_weights: Tensor,
        head: Head,
        with_gradient: bool,
    ) -> tuple[Tensor, Tensor]:
        passes = len(states)
        to_states, to_weight, to_bias, to_shift = ctx.gradients = [
            torch.zeros_like(tensor) if tensor is not None and needed and with_gradient else None
            for tensor, needed in zip(
                (states, weight, bias, shift), ctx.needs_input_grad, strict=False
            )
        ]
        states, weight = states.to(head.dtype), weight.to(head.dtype)
        of_chunk = _compiled(_chunk_loss) if head.compiled else _chunk_loss
        if kernels_suit(states):
            of_chunk = _chunk_loss_by_kernel
        terms = torch.zeros_like(term_weights)
        for chunk, inputs, products in _in_chunks(states, weight):
            chunk_terms, to_logits, to_all_logits = of_chunk(
                products.unflatten(0, (passes, -1)),
                None if bias is None else bias.detach(),
                None if shift is None else shift.detach()[:, chunk],
                targets[chunk],
                text_uncertainty[:, chunk],
                term_weights,
                head.smoothing,
                head.evidential,
                head.by_softmax,
            )
            terms += chunk_terms
            to_logits = to_logits.flatten(0, 1)
            if to_states is not None:
                to_states[:, chunk] = (to_logits @ weight).unflatten(0, (passes, -1))
            if to_weight is not None and to_weight.dtype == head.dtype:
                to_weight.addmm_(to_logits.T, inputs)
            elif to_weight is not None:
                to_weight += to_logits.T @ inputs
            if to_bias is not None:
                to_bias += to_logits.sum(0, dtype=torch.float32)
            if to_shift is not None:
                to_shift[:, chunk] = to_all_logits
        ctx.mark_non_differentiable(terms)
        return (terms * term_weights).sum(), terms

    @staticmethod
    def backward(ctx: Any, to_total: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        scaled = [None if gradient is None else gradient * to_total for gradient in ctx.gradients]
        return *scaled, None, None, None, None, None


def exponentials_below(top: Tensor, logits: Tensor, out: Tensor | None = None) -> Tensor:
    """Return exp(logits - top). On AMD processors, PyTorch's exp2 is five times as fast as exp."""
    return torch.add(top * -_LOG2_E, logits, alpha=_LOG2_E, out=out).exp2_()


def _in_chunks(states: Tensor, weight: Tensor) -> Iterator[tuple[slice, Tensor, Tensor]]:
    """Yield each chunk's tokens, and its states and their products with all passes in a row.

    A chunk's products overwrite the last one's, which the processor still has in its cache.
    """
    passes, tokens, _ = states.shape
    size = _LOGITS_IN_A_CHUNK[states.device.type] // (passes * len(weight))
    size = max(size // TOKEN_STEP * TOKEN_STEP, _FEWEST_TOKENS_IN_A_CHUNK)
    room = weight.new_empty(passes * min(size, tokens), len(weight))
    for start in range(0, max(tokens, 1), size):
        chunk = slice(start, start + size)
        inputs = states[:, chunk].flatten(0, 1)
        yield chunk, inputs, torch.mm(inputs, weight.T, out=room[: len(inputs)])


@cache
def _compiled(function: Any) -> Any:
    return torch.compile(function, dynamic=False)


def _logits(products: Tensor, bias: Tensor | None, shift: Tensor | None) -> Tensor:
    logits = products.float()
    if shift is not None:
        logits = logits + shift.unsqueeze(-1)
    return logits if bias is None else logits + bias


def _chunk_uncertainty(products: Tensor, bias: Tensor | None, shift: Tensor | None) -> Tensor:
    size = products.size(-1)
    return size / (size + _logits(products, bias, shift).relu_().sum(-1))


def _chunk_loss_by_kernel(
    products: Tensor,
    bias: Tensor | None,
    shift: Tensor | None,
    targets: Tensor,
    text_uncertainty: Tensor,
    term_weights: Tensor,
    smoothing: float,
    evidential: bool,
    by_softmax: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    weights = term_weights / len(products)
    terms, to_all_logits = loss_in_place(
        products, bias, shift, targets, text_uncertainty + EPSILON, weights, smoothing, by_softmax
    )
    sums = terms.sum(1).mean(0)
    if not evidential:
        sums[1:-1] = 0
    return sums, products, to_all_logits


def _chunk_loss(
    products: Tensor,
    bias: Tensor | None,
    shift: Tensor | None,
    targets: Tensor,
    text_uncertainty: Tensor,
    term_weights: Tensor,
    smoothing: float,
    evidential: bool,
    by_softmax: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the terms' sums, the gradient for each logit, and that for a shift of all logits.

    `products` is overwritten. Values for a token keep a last dimension of 1, to broadcast.
    """
    logits = _logits(products, bias, shift)
    passes, _, size = logits.shape
    share = (targets >= 0).view(1, -1, 1) / passes
    w_entropy, w_error, w_variance, w_uncertainty, w_increase, w_consistency = (
        weight * share for weight in term_weights.unbind()
    )
    index = targets.clamp_min(0).view(1, -1, 1).expand(passes, -1, 1)
    target_logit = logits.gather(-1, index)

    top = logits.amax(-1, keepdim=True)
    exponentials = exponentials_below(top, logits)
    partition = exponentials.sum(-1, keepdim=True)
    log_partition = top + partition.log()
    mean_logit = logits.sum(-1, keepdim=True) / size
    cross_entropy = log_partition - (1 - smoothing) * target_logit - smoothing * mean_logit
    error = variance = uncertainty = raised = consistency = torch.zeros_like(top)
    to_all_logits = torch.zeros_like(top)
    # The target's entry is formed apart, so that it is rounded after its terms have cancelled.
    target_probability = (target_logit - log_partition).exp()
    to_target = w_entropy * (target_probability - (1 - smoothing) - smoothing / size)

    if passes == 2:
        probability = exponentials / partition
        gap = logits - logits.flip(0)
        mean_gap = (probability * gap).sum(-1, keepdim=True)
        consistency = (mean_gap + mean_gap.flip(0)) / 2
        to_logits = probability * (w_entropy + w_consistency * (1 + gap - mean_gap))
        to_logits -= w_consistency * probability.flip(0)
        target_gap = target_logit - target_logit.flip(0)
        to_target = to_target + w_consistency * (
            target_probability * (1 + target_gap - mean_gap) - target_probability.flip(0)
        )
    elif by_softmax:
        probability = exponentials.div_(partition)
        to_logits = probability * w_entropy
    else:
        to_logits = exponentials.mul_(w_entropy / partition)
    to_logits -= w_entropy * (smoothing / size)

    if evidential:
        excess = logits.relu_()  # α − 1
        excess_sum = excess.sum(-1, keepdim=True)
        strength = size + excess_sum
        target_alpha = target_logit.relu() + 1
        if by_softmax:
            target_share = target_probability
            purity = torch.linalg.vector_norm(probability, dim=-1, keepdim=True).square()  # Σp̂²
        else:
            target_share = target_alpha / strength
            squares = torch.linalg.vector_norm(excess, dim=-1, keepdim=True).square()
            purity = (squares + 2 * excess_sum + size) / strength.square()
        error = 1 - 2 * target_share + purity
        variance = (1 - purity) / (strength + 1)
        uncertainty = size / strength
        text_only = text_uncertainty.unsqueeze(-1)
        raised = increase(uncertainty, text_only)

        to_purity = w_error - w_variance / (strength + 1)
        to_uncertainty = w_uncertainty + w_increase * (raised > 0) / (text_only + EPSILON)
        to_strength = -to_uncertainty * uncertainty / strength
        to_strength = to_strength - w_variance * variance / (strength + 1)
        # p̂ is a share of a sum, and all that is in the sum gets this part of its gradient.
        to_sum = 2 * (w_error * target_share - to_purity * purity)
        slope = to_target_alpha = torch.zeros_like(top)
        if by_softmax:
            to_logits.addcmul_(probability, to_sum + 2 * to_purity * probability)
            to_target = to_target + target_share * (
                to_sum + 2 * to_purity * target_share - 2 * w_error
            )
        else:
            to_strength = to_strength + to_sum / strength
            slope = 2 * to_purity / strength.square()
            to_target_alpha = (target_logit > 0) * (-2 * w_error / strength)
            to_logits.addcmul_(excess, slope)
        to_target = to_target + to_target_alpha
        to_target = to_target + (target_logit > 0) * (to_strength + slope * target_alpha)
        positive = excess.sign_()
        to_logits.addcmul_(positive, to_strength + slope)
        if shift is not None:
            count = positive.sum(-1, keepdim=True)
            to_all_logits = slope * excess_sum + (to_strength + slope) * count + to_target_alpha

    terms = torch.stack([cross_entropy, error, variance, uncertainty, raised, consistency])
    # Before the cast: in bfloat16, a CPU's scatter copies the whole chunk to float32 and back.
    to_logits = to_logits.scatter_(-1, index, to_target).to(products.dtype)
    return (terms * share).sum((1, 2, 3)), to_logits, to_all_logits.squeeze(-1)
