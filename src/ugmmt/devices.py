"""Which device to compute on, and in which precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ugmmt.errors import UgmmtError
from ugmmt.progress import note


def choose_device(name: str | torch.device | None) -> torch.device:
    """Return the named device; with no name, a GPU if there is one that works."""
    if name is None:
        return torch.device("cuda" if _has_usable_gpu() else "cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise UgmmtError(f"There is no device {name!r}. Use cpu, cuda or cuda:N.")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UgmmtError(f"PyTorch finds no GPU {name!r} on this machine. Use the device cpu.")
    return device


def _has_usable_gpu() -> bool:
    """PyTorch lists a GPU that it has no kernels for, and fails only when it computes there."""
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
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise UgmmtError(f"The GPU ran out of memory. {advice}") from error


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without these instructions, bfloat16 products are about 100 times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
