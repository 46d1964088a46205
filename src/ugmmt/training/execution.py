"""How a run computes on this machine. None of it changes what is learnt, beyond rounding."""

import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import torch

from ugmmt.data.prepared import PreparedData
from ugmmt.devices import has_fast_bfloat16
from ugmmt.training.settings import Settings

_BATCH_TOKENS = {"cpu": 2048, "cuda": 16384}
# On a smaller corpus, starting a process takes longer than it saves.
_FEWEST_ROWS_FOR_WORKERS = 5000


def compute_dtype(settings: Settings, device: torch.device) -> torch.dtype:
    if settings.precision == "auto":
        return torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
    return getattr(torch, settings.precision)


def compiles(settings: Settings, device: torch.device) -> bool:
    """Triton needs a C compiler and Python's headers. Without, the same code runs uncompiled."""
    has_tools = find_spec("triton") is not None and any(map(shutil.which, ("gcc", "clang")))
    has_headers = Path(sysconfig.get_path("include"), "Python.h").is_file()
    return settings.compile != "none" and device.type == "cuda" and has_tools and has_headers


def batches_an_update(settings: Settings, device: torch.device, workers: int) -> int:
    """Return enough batches to keep each within its size, and a multiple of the workers."""
    size = settings.batch_tokens or _BATCH_TOKENS[device.type]
    return -(-settings.update_tokens // (size * workers)) * workers


def local_workers(data: PreparedData, settings: Settings, device: torch.device) -> int:
    if device.type != "cpu" or not torch.distributed.is_available():
        return 1
    if settings.workers:
        return settings.workers
    if len(data.split("train")) < _FEWEST_ROWS_FOR_WORKERS:
        return 1
    return min(torch.get_num_threads(), batches_an_update(settings, device, 1))
