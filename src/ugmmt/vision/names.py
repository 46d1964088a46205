"""How encoders are named. Importing this loads no model library."""

import re
from pathlib import Path

DEFAULT_ENCODER = "google/siglip2-base-patch16-224"
PAPERS_ENCODER = "timm/resnet50.tv_in1k"
"""The weights behind Multi30K's own features: torchvision's first ResNet-50."""

_GRID = re.compile(r"@([1-9]\d?)x([1-9]\d?)\Z")


def encoder_name(given: str) -> str:
    """Return a Hugging Face id as it is, and a folder as a path that holds from anywhere."""
    model, _ = model_and_grid(given)
    return str(Path(model).resolve()) + given[len(model) :] if Path(model).is_dir() else given


def model_and_grid(name: str) -> tuple[str, tuple[int, int] | None]:
    """A name such as "microsoft/resnet-50@7x7" asks for so many rows and columns of patches."""
    found = _GRID.search(name)
    return (name[: found.start()], (int(found[1]), int(found[2]))) if found else (name, None)
