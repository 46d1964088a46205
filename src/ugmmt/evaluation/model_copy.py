"""A model's folder under a new name, whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ugmmt.backends.base import BaseBackend
from ugmmt.errors import UgmmtError
from ugmmt.quality.calibration import FILE_NAME
from ugmmt.store.files import file_digest
from ugmmt.store.models import CONFIG


@contextmanager
def model_copy(backend: BaseBackend, out: Path) -> Iterator[Path]:
    """Yield a folder of the model to add a calibration to. It is at `out` if the block ends well.

    If `out` holds this very model already, as a model or a run, that folder is the one yielded.
    """
    if out.exists() and not out.is_dir():
        raise UgmmtError(f"--out {out} is a file. Name a folder for the calibrated model.")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    originals = _files(backend.folder) if backend.folder else {}
    if backend.folder and backend.folder.resolve() != out:
        originals |= {Path(path.name): path for path in backend.shared_files()}
    with tempfile.TemporaryDirectory(".partial", f".{out.name}.", out.parent) as scratch:
        copy = Path(scratch) / "model"
        if backend.folder is None:
            backend.save(copy)
        for name, path in originals.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / name)
        if out.exists() and any(out.iterdir()):
            yield _same_model(copy, out)
            return
        yield copy
        if out.exists():
            out.rmdir()
        copy.rename(out)


def _same_model(copy: Path, out: Path) -> Path:
    folder = out if (out / CONFIG).is_file() else out / "model"
    for name, path in _files(copy).items():
        if not (folder / name).is_file() or file_digest(folder / name) != file_digest(path):
            raise UgmmtError(f"{out} holds something other than this model. Choose another --out.")
    return folder


def _files(folder: Path) -> dict[Path, Path]:
    """Return a model's files by their names within its folder, without its calibration."""
    names = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        name: path
        for name, path in names.items()
        if name != Path(FILE_NAME) and not any(part.startswith(".") for part in name.parts)
    }
