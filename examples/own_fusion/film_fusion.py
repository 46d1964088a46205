"""A fusion from outside ugmmt. `pip install examples/own_fusion`, then `--set fusion=film`."""

from torch import Tensor, nn


class Film(nn.Module):
    """The picture scales and shifts each source state (Perez et al. 2018)."""

    before_encoder = False

    def __init__(self, width: int, feature_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(feature_width, 2 * width)

    def forward(self, states: Tensor, pictures: Tensor, mask: Tensor) -> Tensor:
        scale, shift = self.project(pictures.mean(1, keepdim=True)).chunk(2, -1)
        return states * (1 + scale.tanh()) + shift
