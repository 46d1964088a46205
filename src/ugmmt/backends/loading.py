"""From what a user calls a model to its backend. PyTorch is imported only if that needs it."""

from pathlib import Path

from ugmmt.backends.base import BaseBackend
from ugmmt.backends.opus import open_opus
from ugmmt.errors import UgmmtError
from ugmmt.languages.codes import is_code, language_of
from ugmmt.store.models import BUNDLED, find_model, read_config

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
        target = target or ("de" if language_of(source) == "en" else "en")
        for code, option in ((source, "--source"), (target, "--target")):
            if not is_code(code):
                raise UgmmtError(f"{option} takes a language's code, such as es, not {code!r}.")
        if language_of(source) != "en" or language_of(target) not in _GENERAL_TARGETS:
            return open_opus(
                source, target, lambda opus: open_backend(opus, device, source, target, revision)
            )
        name = BUNDLED / f"{GENERAL}-{language_of(target)}"
    if (folder := find_model(name)) and is_general(folder):
        if revision is not None:
            raise UgmmtError(f"{folder.name} has one revision. Leave --revision out.")
        return _open_general(folder, device, source, target)

    from ugmmt.backends.neural.backend import NeuralBackend
    from ugmmt.backends.neural.loading import open_model
    from ugmmt.devices import choose_device

    return NeuralBackend(open_model(name, choose_device(device), source, target, revision))


def is_general(name: str | Path) -> bool:
    if (folder := find_model(name)) is None:
        return name == GENERAL
    model = read_config(folder).get("model")
    return isinstance(model, dict) and model.get("kind") == GENERAL


def _open_general(
    folder: Path, device: str | None, source: str | None, target: str | None
) -> BaseBackend:
    from ugmmt.backends.general.backend import GeneralBackend

    if device not in (None, "cpu"):
        from ugmmt.devices import choose_device

        device = str(choose_device(device))
    backend = GeneralBackend(folder, source, target)
    backend.device = device or "cpu"  # For pictures. Its text always runs on the CPU.
    return backend
