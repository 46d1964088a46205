"""The converted model in ugmmt's cache folder, made on first use."""

import os
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock

from ugmmt.backends.general.vocabulary import Vocabulary
from ugmmt.errors import UgmmtError
from ugmmt.progress import activity, note
from ugmmt.store import hub
from ugmmt.store.files import file_digest, fingerprint
from ugmmt.vision.cache import cache_folder

SUBWORDS = "spiece.model"
_BACKBONE_FILES = ("config.json", SUBWORDS, "model.safetensors")
# Raise it whenever the same backbone and adapter would be converted differently.
_VERSION = 1


def converted(backbone: str, revision: str | None, adapter: Path) -> Path:
    """Return the folder of the CTranslate2 model, which is whole if it is there."""
    key = fingerprint(_VERSION, backbone, revision, file_digest(adapter))
    folder = cache_folder() / "general" / key
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                _build(backbone_folder(backbone, revision), adapter, folder)
    except OSError as error:
        raise UgmmtError(
            f"The general model cannot be written to {folder.parent} ({error.strerror}). "
            "Set UGMMT_CACHE to a folder with 250 MB free, or use --model en-de."
        ) from error
    return folder


def _build(backbone: Path, adapter: Path, folder: Path) -> None:
    from ugmmt.backends.general.conversion import convert

    note("Preparing the general model. This happens once.")
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        with activity("Preparing the general model"):
            shutil.copyfile(backbone / SUBWORDS, partial / SUBWORDS)
            convert(backbone, adapter, Vocabulary(partial / SUBWORDS), partial)
        for path in partial.iterdir():
            with path.open("rb+") as written:
                os.fsync(written.fileno())
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def backbone_folder(name: str, revision: str | None) -> Path:
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import hf_hub_download

    def read(options: dict[str, Any]) -> Path:
        offline = options.get("local_files_only", False)
        paths = [
            hf_hub_download(name, file, revision=revision, local_files_only=offline)
            for file in _BACKBONE_FILES
        ]
        return Path(paths[0]).parent

    try:
        return hub.load(name, read, hub.Wanted("backbone", "a T5 model", UgmmtError), revision)
    except UgmmtError as error:
        raise UgmmtError(
            f"The general model needs {name} (890 MB), which cannot be downloaded. Run once with "
            "a network, or use --model en-de or en-fr, which translate captions offline."
        ) from error
