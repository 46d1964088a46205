"""Which device to compute on, with how many threads, and in which precision.

Importing this does not import PyTorch.
"""

import ctypes
import math
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ugmmt.errors import UgmmtError
from ugmmt.extras import is_installed, naming_extras
from ugmmt.progress import note

if TYPE_CHECKING:
    import torch

_NAME = re.compile(r"cpu(?::\d+)?|cuda(?::(0|[1-9]\d{0,2}))?", re.ASCII)
_AMD_DRIVER = Path("/dev/kfd")
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


@naming_extras()
def gpu_or_cpu(name: str | None) -> str:
    """Return "cpu", "cuda" or "cuda:N". With no name, take a GPU if PyTorch can compute on one."""
    if name is None:
        return "cuda" if is_installed("torch") and _has_gpu() and _has_usable_gpu() else "cpu"
    if not (named := _NAME.fullmatch(name)):
        raise UgmmtError(f"There is no device {name!r}. Use cpu, cuda or cuda:N.")
    if name.startswith("cpu"):
        return "cpu"
    import torch

    if int(named[1] or 0) >= torch.cuda.device_count():
        raise UgmmtError(f"PyTorch finds no GPU {name!r} on this machine. Use the device cpu.")
    return name


def choose_device(name: "str | torch.device | None") -> "torch.device":
    import torch

    return torch.device(gpu_or_cpu(None if name is None else str(name)))


def describe_device(device: "torch.device") -> str:
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{platform.machine()} CPU"


def _has_gpu() -> bool:
    """Ask the drivers, as importing PyTorch takes seconds."""
    if _AMD_DRIVER.exists():
        return True
    try:
        return bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def _has_usable_gpu() -> bool:
    """PyTorch lists a GPU that it has no kernels for, and fails only when it computes there."""
    import torch

    if not torch.cuda.is_available():
        return False
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        note(f"Using the CPU, as this PyTorch cannot use the GPU: {str(error).splitlines()[0]}")
        return False
    return True


@contextmanager
def explaining_memory(advice: str) -> Iterator[None]:
    import torch

    try:
        yield
    except torch.OutOfMemoryError as error:
        raise UgmmtError(f"The GPU ran out of memory. {advice}") from error


def has_fast_bfloat16(device: "torch.device") -> bool:
    """Without these instructions, bfloat16 products are about 100 times slower than float32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def usable_cores() -> int:
    """Return how many threads should compute. `OMP_NUM_THREADS` limits them, as it does others."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "")
    limits = cores, _cores_in_quota(), int(limit) if limit.isdecimal() else None
    return min(filter(None, limits), default=1)


def _cores_in_quota() -> int | None:
    """A container sees all of its host's cores, but may have the time of only a few."""
    try:
        quota, period = map(int, _CPU_QUOTA.read_text("ascii").split())
    except (OSError, ValueError):  # With no limit, the quota is "max".
        return None
    return math.ceil(quota / period)
