"""Ways to bring a picture into the source's states. Other packages add theirs by entry point."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ugmmt.errors import UgmmtError
from ugmmt.nn import FUSION_ENTRY_POINTS
from ugmmt.nn.batch import Batch
from ugmmt.nn.layers import HIDDEN


class GatedFusion(nn.Module):
    """H ← H + σ(Linear([H; p])) ⊙ p, on the encoder's output (Wu et al. 2021).

    p is the picture's projection. Those of several pictures (RMMT) or patches are max-pooled.
    """

    before_encoder = False

    def __init__(self, width: int, feature_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(feature_width, width)
        self.gate = nn.Linear(2 * width, width)
        self.openings: list[float] | None = None

    def adapt_to(self, features: Tensor) -> None:
        """See the training pictures' features once, before training."""

    def picture_vectors(self, pictures: Tensor) -> Tensor:
        """[..., pictures a sentence, feature width] -> [..., width]"""
        return self.project(pictures).amax(-2)

    def seen_by(self, states: Tensor, batch: Batch) -> Tensor:
        """Return p for each position of the pictured rows."""
        return batch.picture_owners().float() @ self.picture_vectors(batch.pictures())

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        """[rows, source width, width]. Where a sentence has no picture p is 0, so H stays."""
        if not batch.pictured_rows:
            return states
        pictured, others = states.split([batch.pictured_rows, len(states) - batch.pictured_rows])
        picture = self.seen_by(pictured, batch)
        opening = self.gate(torch.cat([pictured, picture], -1)).sigmoid()
        if self.openings is not None:
            self.openings.append(opening[batch.picture_owners().any(-1)].mean().item())
        return torch.cat([pictured + opening * picture, others])


class EarlyFusion(GatedFusion):
    """The same gate on the word embeddings, so that every encoder layer can read the picture.

    The gate sees each word alone, and learns to open for those that a picture can settle.
    """

    before_encoder = True

    def __init__(self, width: int, feature_width: int) -> None:
        super().__init__(width, feature_width)
        # What all pictures share is most of a feature's length, and says nothing.
        self.centre = nn.Parameter(torch.zeros(feature_width), requires_grad=False)
        self.spread = nn.Parameter(torch.ones(()), requires_grad=False)

    def adapt_to(self, features: Tensor) -> None:
        self.centre.copy_(features.mean(0))
        self.spread.copy_((features - self.centre).square().mean().sqrt().clamp_min(1e-6))

    def picture_vectors(self, pictures: Tensor) -> Tensor:
        return super().picture_vectors((pictures - self.centre) / self.spread)


class AttentionFusion(GatedFusion):
    """The same gate, where each word's p is its attention over the patches (Li et al. 2022)."""

    def __init__(self, width: int, feature_width: int) -> None:
        super().__init__(width, feature_width)
        self.query = nn.Linear(width, width)

    def seen_by(self, states: Tensor, batch: Batch) -> Tensor:
        pictures, owners = batch.pictures(), batch.picture_owners()
        # Unnormalised, a long patch would draw all attention.
        patches = self.project(F.layer_norm(pictures, pictures.shape[-1:])).flatten(1, 2)
        lines = batch.picture_rows[: batch.pictured_rows]
        distinct = lines.diff(prepend=lines[..., :1] - 1) != 0
        visible = (owners[..., None] & distinct[:, None]).expand(-1, -1, -1, pictures.size(2))
        scores = self.query(states) @ patches.mT * states.size(-1) ** -0.5
        weights = scores.masked_fill(~visible.flatten(2), HIDDEN).softmax(-1)
        return weights @ patches * owners.any(-1, keepdim=True)


class ExternalFusion(nn.Module):
    """Another package's module, which sees one pictured sentence a row and no batch layout.

    Its `forward(states, pictures, mask)` takes [sentences, length, width], [sentences, pictures
    a sentence, feature width] and the real positions, and returns new states.
    """

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module
        self.before_encoder = bool(getattr(module, "before_encoder", False))

    def adapt_to(self, features: Tensor) -> None:
        """Such a module takes the features as they are."""

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        if not batch.pictured_rows:
            return states
        owners = batch.picture_owners().transpose(1, 2)  # [rows, sentences a row, length]
        rows, sentences = owners.any(-1).nonzero(as_tuple=True)
        mask = owners[rows, sentences]
        fused = self.module(states[rows], batch.pictures()[rows, sentences], mask)
        change = torch.where(mask[..., None], fused - states[rows], 0)
        return states.index_add(0, rows, change.to(states.dtype))


FUSIONS: dict[str, type[GatedFusion]] = {
    "gated": GatedFusion,
    "rmmt": GatedFusion,
    "early": EarlyFusion,
    "attention": AttentionFusion,
}


def build_fusion(name: str, width: int, feature_width: int) -> "GatedFusion | ExternalFusion":
    """A model folder gives only a name. The code is ugmmt's, or an installed package's."""
    if name in FUSIONS:
        return FUSIONS[name](width, feature_width)
    for entry_point in entry_points(group=FUSION_ENTRY_POINTS, name=name):
        return ExternalFusion(entry_point.load()(width, feature_width))
    raise UgmmtError(f"There is no fusion {name!r} here. First install the package that has it.")


@contextmanager
def gate_openings(model: nn.Module) -> Iterator[list[float]]:
    """Yield a list that receives the gate's mean opening for each batch with a picture."""
    openings: list[float] = []
    fusions = [module for module in model.modules() if isinstance(module, GatedFusion)]
    for fusion in fusions:
        fusion.openings = openings
    try:
        yield openings
    finally:
        for fusion in fusions:
            fusion.openings = None
