"""From a batch to its loss."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ugmmt.nn.batch import IGNORED, Batch
from ugmmt.nn.fused_loss import TERMS, TOKEN_STEP, Head
from ugmmt.nn.interface import States, TextOnlyPass, TranslationModel
from ugmmt.nn.loss import UncertaintyGuidedLoss
from ugmmt.training.settings import Settings


class Objective(nn.Module):
    """A module, so that DistributedDataParallel can wrap the model and the loss together."""

    def __init__(
        self, model: TranslationModel, settings: Settings, dtype: torch.dtype, compiled: bool
    ) -> None:
        super().__init__()
        self.model = model
        self._settings = settings
        self._dtype = dtype
        by_softmax = settings.expected == "softmax"
        self._loss = UncertaintyGuidedLoss(
            lambda_theta=settings.lambda_theta,
            lambda_error=settings.lambda_error,
            lambda_variance=settings.lambda_variance,
            label_smoothing=settings.label_smoothing,
            ignore_index=IGNORED,
            cross_entropy_term=settings.cross_entropy_term,
            evidence_terms=settings.evidence_terms,
            uncertainty_term=settings.uncertainty_term,
            increase_term=settings.increase_term,
            expected="softmax" if by_softmax else "dirichlet",
            text_only_gradient=settings.text_only_gradient,
        )
        evidential = any(self._loss._weights(1.0)[1:])
        self._head = Head(settings.label_smoothing, evidential, dtype, compiled, by_softmax)
        self._text_only = None
        if settings.increase_term:
            self._text_only = TextOnlyPass(
                settings.text_only_same_dropout, settings.text_only_gradient
            )
        # A tensor, so that a CUDA graph sees β change.
        self.term_weights = torch.zeros(len(TERMS), device=model.device)
        self.set_beta(1.0)

    def set_beta(self, beta: float) -> None:
        self._beta = beta
        self.term_weights.copy_(
            torch.tensor([*self._loss._weights(beta), self._settings.consistency])
        )

    @property
    def fused(self) -> bool:
        """A gradient through the text-only pass takes the plain loss, on whole logits."""
        return not self._settings.text_only_gradient

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the loss and each of `TERMS`, summed over the batch's target tokens."""
        passes = 2 if self.training and self._settings.consistency else 1
        if passes == 2:
            batch = batch.map(_each_row_twice, 2 * batch.pictured_rows)
        states = self._states(batch, self._text_only)
        if not self.fused:
            return self._plain(batch, states)

        def by_pass(tensor: Tensor) -> Tensor:
            """[rows × passes, positions, ...] -> [passes, rows × positions, ...]"""
            return tensor.unflatten(0, (-1, passes)).transpose(0, 1).flatten(1, 2)

        text_uncertainty = torch.full(batch.targets.shape, torch.inf, device=self.model.device)
        if states.text_only is not None:
            text_uncertainty[: batch.pictured_rows] = self._uncertainty(batch, states.text_only)
        hidden, targets = by_pass(states.multimodal), by_pass(batch.targets)[0]
        text_uncertainty = by_pass(text_uncertainty)
        if not targets.is_cuda:
            # On a GPU, picking out the real tokens would make the host wait.
            real = _places_rounded_up(targets >= 0)
            hidden, targets = hidden.index_select(1, real), targets[real]
            text_uncertainty = text_uncertainty[:, real]
        weight, bias = self.model.output_layer()
        return self._head(hidden, weight, bias, targets, text_uncertainty, self.term_weights)

    def picture_effect(self, batch: Batch) -> Tensor:
        """Return Σu with the picture, Σu without it, and the count of the pictured tokens."""
        if not batch.pictured_rows:
            return torch.zeros(3, device=self.model.device)
        batch = batch.map(lambda tensor: tensor[: batch.pictured_rows])
        both = [self._uncertainty(batch, part) for part in self._states(batch, TextOnlyPass())]  # type: ignore[arg-type]
        counted = both[0].isfinite()
        return torch.stack([*(part.where(counted, 0).sum() for part in both), counted.sum()])

    def _states(self, batch: Batch, text_only: TextOnlyPass | None) -> States:
        # CUDA graphs cannot capture autocast's cache of cast weights.
        with torch.autocast(
            self.model.device.type,
            torch.bfloat16,
            enabled=self._dtype == torch.bfloat16,
            cache_enabled=False,
        ):
            return self.model.states(batch, text_only)

    def _uncertainty(self, batch: Batch, states: Tensor) -> Tensor:
        """Return u on the pictured rows; infinite on padding and in sentences with no picture."""
        counted = _pictured_targets(batch)
        weight, bias = self.model.output_layer()
        if states.is_cuda:
            uncertainty = self._head.uncertainty(states.flatten(0, 1), weight, bias)
            return uncertainty.view(counted.shape).where(counted, torch.inf)
        places = _places_rounded_up(counted.flatten())
        uncertainty = torch.empty(counted.numel())
        uncertainty[places] = self._head.uncertainty(
            states.detach().flatten(0, 1).index_select(0, places), weight, bias
        )
        return uncertainty.view(counted.shape).where(counted, torch.inf)

    def _plain(self, batch: Batch, states: States) -> tuple[Tensor, Tensor]:
        weight, bias = self.model.output_layer()
        logits = F.linear(states.multimodal.float(), weight, bias)
        text_logits = None
        if states.text_only is not None:
            # A sentence with no picture is its own text-only twin: its Δu is 0.
            pictured, others = logits.split(
                [batch.pictured_rows, len(logits) - batch.pictured_rows]
            )
            without = F.linear(states.text_only.float(), weight, bias)
            text_logits = torch.cat(
                [without.where(_pictured_targets(batch)[..., None], pictured), others]
            )
        loss = self._loss(logits, text_logits, batch.targets, self._beta)
        tokens = (batch.targets >= 0).sum()
        return loss.total * tokens, F.pad(torch.stack(loss[1:]).detach(), (0, 1)) * tokens


def _places_rounded_up(wanted: Tensor) -> Tensor:
    """Return the places that are wanted, and enough others to make a multiple of `TOKEN_STEP`."""
    count = -(-int(wanted.sum()) // TOKEN_STEP) * TOKEN_STEP
    return wanted.argsort(descending=True, stable=True)[:count]


def _each_row_twice(tensor: Tensor) -> Tensor:
    return torch.stack([tensor, tensor], 1).flatten(0, 1)


def _pictured_targets(batch: Batch) -> Tensor:
    """[pictured rows, target width]: the real targets of sentences that have a picture."""
    rows = batch.pictured_rows
    slots = (batch.target_segments[:rows] - 1).clamp_min(0)
    return (batch.picture_rows[:rows, :, 0].gather(1, slots) >= 0) & (batch.targets[:rows] >= 0)
