"""The processes that train together: started by torchrun or, on one machine's cores, by us."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import torch
import torch.distributed as distributed
from torch import Tensor

from ugmmt.errors import UgmmtError

_Item = TypeVar("_Item")
_PATIENCE = timedelta(minutes=10)


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader writes files and reports."""
        return self.rank == 0

    def share_of(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.rank :: self.size]

    def sum(self, tensor: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor

    def from_leader(self, value: _Item) -> _Item:
        box = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        return box[0]


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


@contextmanager
def torchrun_team(device: torch.device) -> Iterator[Team]:
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


@contextmanager
def local_team(size: int, job: dict[str, Any]) -> Iterator[Team]:
    """Lead `size - 1` new processes, which run `worker.py` on `job`.

    The model is too small to keep several threads busy, so a process a core is faster.
    """
    if size == 1:
        yield Team()
        return
    threads = max(torch.get_num_threads() // size, 1)
    with tempfile.TemporaryDirectory() as folder:
        meeting = {"size": size, "threads": threads, "store": str(Path(folder) / "store")}
        followers = [
            subprocess.Popen(
                [sys.executable, "-m", "ugmmt.training.worker"]
                + [json.dumps(part) for part in (meeting | {"rank": rank}, job)],
                stdin=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
            for rank in range(1, size)
        ]
        try:
            with local_member(rank=0, **meeting) as team:  # type: ignore[arg-type]
                yield team
        except RuntimeError as error:
            if not any(map(_has_died, followers)):
                raise
            raise UgmmtError(
                "A training worker died. Run the same command again to resume."
            ) from error
        finally:
            for follower in followers:
                follower.kill()
                follower.communicate()


@contextmanager
def local_member(rank: int, size: int, threads: int, store: str) -> Iterator[Team]:
    threads_before, interface = torch.get_num_threads(), os.environ.get("GLOO_SOCKET_IFNAME")
    # These workers need no port open to the network. Windows names its loopback otherwise.
    names = [name for _, name in socket.if_nameindex()]
    if loopback := interface or next((name for name in names if name in ("lo", "lo0")), None):
        os.environ["GLOO_SOCKET_IFNAME"] = loopback
    try:
        # A file:// address would escape a space in the path, and never be unescaped.
        meeting = distributed.FileStore(store, size)
        distributed.init_process_group(
            "gloo", timeout=_PATIENCE, world_size=size, rank=rank, store=meeting
        )
    finally:
        if interface is None:
            os.environ.pop("GLOO_SOCKET_IFNAME", None)
    torch.set_num_threads(threads)
    try:
        yield Team(rank, size)
    finally:
        torch.set_num_threads(threads_before)
        distributed.destroy_process_group()


def _has_died(follower: subprocess.Popen[bytes]) -> bool:
    """A follower that only lost its leader ends with status 0."""
    try:
        return follower.wait(timeout=2) != 0
    except subprocess.TimeoutExpired:
        return False
