"""From what a user calls a model to its backend. PyTorch is imported only if that needs it."""

from pathlib import Path

from ugmmt.backends.base import BaseBackend


def open_backend(
    name: str | Path,
    device: str | None = None,
    source: str | None = None,
    target: str | None = None,
    revision: str | None = None,
) -> BaseBackend:
    from ugmmt.backends.neural.backend import NeuralBackend
    from ugmmt.backends.neural.loading import open_model
    from ugmmt.devices import choose_device

    return NeuralBackend(open_model(name, choose_device(device), source, target, revision))
