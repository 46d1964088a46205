"""Decoding several batches at once on a CPU."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

# Each holds a batch's memory, and more would mostly wait for the interpreter's lock.
_MOST_WORKERS = 4


def workers_on(device: torch.device) -> int:
    return min(torch.get_num_threads(), _MOST_WORKERS) if device.type == "cpu" else 1


def side_by_side(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> list[Result]:
    """Share PyTorch's threads among the jobs: one step's operations are too small to split well."""
    workers = min(workers, len(jobs))
    if workers < 2:
        return list(map(work, jobs))
    threads = torch.get_num_threads() // workers
    with ThreadPoolExecutor(workers, initializer=_use, initargs=(threads,)) as pool:
        return list(pool.map(work, jobs))


def _use(threads: int) -> None:
    """OpenMP's limit is this thread's own. `torch.set_num_threads` would change the process's."""
    torch.get_num_threads()  # A thread's first call takes the default, and would undo the next.
    _libraries().limit(limits=threads, user_api="openmp")


_libraries = cache(ThreadpoolController)
