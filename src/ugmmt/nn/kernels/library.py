"""Calling the compiled kernels."""

import ctypes
from importlib.util import find_spec

import torch
from torch import Tensor

_spec = find_spec("ugmmt.nn.kernels._compiled")
_library = ctypes.CDLL(_spec.origin) if _spec else None
# A kernel uses one thread. With more than these, PyTorch's parallel passes should catch up.
_MOST_THREADS = 4


def built() -> bool:
    return _library is not None


def kernels_suit(tensor: Tensor) -> bool:
    return (
        built()
        and tensor.is_cpu
        and tensor.dtype in (torch.float32, torch.bfloat16)
        and torch.get_num_threads() <= _MOST_THREADS
    )


def call(name: str, *arguments: Tensor | int | float | None) -> None:
    """Run a kernel, without the interpreter's lock. The caller answers for types and layouts."""
    assert _library is not None
    getattr(_library, name)(*map(_in_c, arguments))


def dense(tensor: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    return tensor.to(dtype).contiguous()


def _in_c(argument: Tensor | int | float | None) -> object:
    if isinstance(argument, Tensor):
        return ctypes.c_void_p(argument.data_ptr())
    if argument is None:
        return None
    return ctypes.c_double(argument) if isinstance(argument, float) else ctypes.c_int64(argument)
