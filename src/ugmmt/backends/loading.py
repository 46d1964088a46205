"""From what a user calls a model to its backend. PyTorch is imported only if that needs it."""

from pathlib import Path

from ugmmt.backends.base import BaseBackend
from ugmmt.backends.opus import open_opus

GENERAL = "general"
_GENERAL_TARGETS = ("de", "fr")


def open_backend(
    name: str | Path,
    device: str | None = None,
    source: str | None = None,
    target: str | None = None,
    revision: str | None = None,
) -> BaseBackend:
    if name == GENERAL:
        source = source or "en"
        target = target or ("de" if source == "en" else "en")
        if source != "en" or target not in _GENERAL_TARGETS:
            return open_opus(
                source, target, lambda opus: open_backend(opus, device, source, target, revision)
            )

    from ugmmt.backends.neural.backend import NeuralBackend
    from ugmmt.backends.neural.loading import open_model
    from ugmmt.devices import choose_device

    return NeuralBackend(open_model(name, choose_device(device), source, target, revision))
