"""The paper's systems, and the grid of systems x pairs x seeds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ugmmt.errors import UgmmtError

PRESETS = ("paper", "cpu")
SPLIT_NAMES = {
    "test_2016_flickr": "Test2016",
    "test_2017_flickr": "Test2017",
    "test_2017_mscoco": "MSCOCO",
}
TEST_SPLITS = tuple(SPLIT_NAMES)


@dataclass(frozen=True)
class System:
    """The training settings that tell one system from another. Cross-entropy is always on."""

    fusion: str
    uncertainty_term: bool = False
    evidence_terms: bool = False
    increase_term: bool = False
    noise_pictures: bool = False


SYSTEMS = {
    "text": System("none"),
    "gated": System("gated"),
    "gated+ug": System("gated", True, True, True),
    "rmmt": System("rmmt"),
    "rmmt+ug": System("rmmt", True, True, True),
    "gated+u": System("gated", uncertainty_term=True),
    "gated+theta": System("gated", evidence_terms=True),
    "gated+delta": System("gated", increase_term=True),
    "gated+ug+noise": System("gated", True, True, True, noise_pictures=True),
}


def label_of(encoder: str | None) -> str:
    """Return the end of an encoder's id or path, fit for a folder's name."""
    return re.sub(r"[^\w.@+-]", "-", re.split(r"[/\\]", encoder or "")[-1])


def baseline_of(system: str) -> str | None:
    """Return the same system with cross-entropy alone, if this one has more."""
    plain, plus, _ = system.partition("+")
    return plain if plus else None


@dataclass(frozen=True)
class Cell:
    """One training run of the grid."""

    system: str
    pair: str = "en-de"
    preset: str = "paper"
    seed: int = 1
    encoder: str | None = None
    """None for a system without pictures, or for features of unknown origin."""

    def __post_init__(self) -> None:
        if self.system not in SYSTEMS:
            raise UgmmtError(f"There is no system {self.system!r}. Use: {', '.join(SYSTEMS)}.")
        if not re.fullmatch(r"[a-z]{2,3}-[a-z]{2,3}", self.pair):
            raise UgmmtError(f"{self.pair!r} is not a language pair. Write it like en-de.")
        if self.preset not in PRESETS:
            raise UgmmtError(f"reproduce has no preset {self.preset!r}. Use paper or cpu.")

    @property
    def name(self) -> str:
        name = f"{self.preset}.{self.pair}.{self.system}.{self.seed}"
        return f"{name}.{self.encoder_label}" if self.encoder else name

    @property
    def encoder_label(self) -> str:
        return label_of(self.encoder)

    def seeing(self, encoder: str | None) -> "Cell":
        return replace(self, encoder=None if self.fusion == "none" else encoder)

    @property
    def fusion(self) -> str:
        return SYSTEMS[self.system].fusion

    @property
    def settings(self) -> dict[str, Any]:
        return {**vars(SYSTEMS[self.system]), "seed": self.seed}

    @property
    def baseline(self) -> "Cell | None":
        system = baseline_of(self.system)
        return replace(self, system=system) if system else None

    def order(self) -> tuple[int, str, str, int, int]:
        system = list(SYSTEMS).index(self.system)
        return PRESETS.index(self.preset), self.encoder or "", self.pair, system, self.seed


def grid(systems: Sequence[str], pairs: Sequence[str], preset: str, seeds: int) -> list[Cell]:
    """Return every cell once. Seeds change slowest, so a stopped grid still fills the tables."""
    cells = (
        Cell(system, pair, preset, seed)
        for seed in range(1, seeds + 1)
        for pair in pairs
        for system in systems
    )
    return list(dict.fromkeys(cells))
