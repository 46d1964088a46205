"""Everything that resumes a run, in one safetensors file."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ugmmt.errors import UgmmtError
from ugmmt.store.files import atomic_path

FILE_NAME = "checkpoint.safetensors"
_VERSION = 1

Weights = dict[str, Tensor]


@dataclass
class Position:
    epoch: int = 1
    updates_in_epoch: int = 0
    updates: int = 0
    seconds: float = 0.0
    epoch_loss: float = 0.0
    """Summed over the tokens of this epoch so far."""
    log: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Checkpoint:
    position: Position
    weights: Weights
    optimiser_states: list[dict[int, Weights]]
    recent: list[Weights]
    """The weights after each of the last epochs, for averaging."""

    def is_finite(self) -> bool:
        return bool(
            torch.stack([weight.isfinite().all() for weight in self.weights.values()]).all()
        )

    def save(self, folder: Path) -> None:
        groups = {"weights": self.weights}
        groups |= {f"recent/{number}": weights for number, weights in enumerate(self.recent)}
        for number, states in enumerate(self.optimiser_states):
            groups |= {f"optimiser/{number}/{index}": state for index, state in states.items()}
        tensors = {
            f"{group}/{name}": tensor.detach().cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        metadata = {
            "format": "ugmmt-checkpoint",
            "version": str(_VERSION),
            "position": json.dumps(asdict(self.position)),
        }
        with atomic_path(folder / FILE_NAME) as partial:
            save_file(tensors, partial, metadata)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint | None":
        path = folder / FILE_NAME
        if not path.exists():
            return None
        groups: dict[str, Weights] = defaultdict(dict)
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata()
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.rpartition("/")
                    groups[group][name] = file.get_tensor(key).clone()
            if int(metadata["version"]) > _VERSION:
                raise UgmmtError(f"{path} is from a newer ugmmt. Upgrade to resume it.")
            position = Position(**json.loads(metadata["position"]))
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise UgmmtError(f"{path} is damaged ({error}). Delete it to start again.") from error
        states: dict[int, dict[int, Weights]] = defaultdict(dict)
        recent = {}
        for group, members in groups.items():
            kind, *numbers = group.split("/")
            if kind == "optimiser":
                states[int(numbers[0])][int(numbers[1])] = members
            elif kind == "recent":
                recent[int(numbers[0])] = members
        return cls(
            position,
            groups["weights"],
            [states[number] for number in sorted(states)],
            [recent[number] for number in sorted(recent)],
        )
