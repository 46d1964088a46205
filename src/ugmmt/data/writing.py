"""Writing a prepared folder, so that it is whole or says that it isn't, and harms no other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from ugmmt.data import prepared
from ugmmt.data.prepared import MANIFEST, VERSION, VERSION_WITH_GRIDS, Split
from ugmmt.errors import UgmmtError
from ugmmt.store.files import LOCK_NAME, exclusive, read_versioned, write_versioned
from ugmmt.text.lexicon import Lexicon
from ugmmt.text.subwords.vocabulary import Subwords


def refuse_foreign(out: Path) -> None:
    if out.exists() and not (out / MANIFEST).is_file() and (not out.is_dir() or _contents(out)):
        raise UgmmtError(f"{out} exists and is not a prepared folder. Give a new --out.")


@contextmanager
def claim(out: Path, fingerprint: str) -> Iterator[bool]:
    """Hold `out` for this input, and yield whether it is prepared from it already."""
    refuse_foreign(out)
    if _is_complete(out, fingerprint):
        yield True
        return
    was_there = out.exists()
    out.mkdir(parents=True, exist_ok=True)
    held = False
    try:
        with exclusive(out / LOCK_NAME, out):
            held = True
            yield _is_complete(out, fingerprint)
    finally:
        # Only now: Windows cannot delete a lock that is held.
        if held and not any(path.name != LOCK_NAME for path in out.iterdir()):
            (out / LOCK_NAME).unlink(missing_ok=True)
            if not was_there:
                out.rmdir()


def _is_complete(out: Path, fingerprint: str) -> bool:
    if not (out / MANIFEST).is_file():
        return False
    manifest = read_versioned(out / MANIFEST, "prepared", VERSION_WITH_GRIDS)
    if manifest.get("fingerprint") != fingerprint:
        raise UgmmtError(
            f"{out} was prepared from other input or settings. Give a new --out, or delete it."
        )
    return bool(manifest.get("complete"))


def _contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def write_prepared(
    out: Path,
    manifest: Mapping[str, Any],
    splits: Sequence[Split],
    subwords: Subwords,
    lexicon: Lexicon,
    names: list[str],
    features: np.ndarray | None,
    retrieval: dict[str, np.ndarray] | None,
) -> None:
    write_versioned(out / MANIFEST, "prepared", VERSION, {"complete": False, **manifest})
    subwords.save(out)
    lexicon.save(out)
    for split in splits:
        content = {
            "texts": split.texts,
            "picture_rows": split.picture_rows.tolist(),
            "retrieved": None if split.retrieved is None else split.retrieved.tolist(),
        }
        write_versioned(out / prepared.split_file(split.name), "split", VERSION, content)
    write_versioned(out / prepared.PICTURE_NAMES, "pictures", VERSION, {"names": names})
    if features is not None:
        np.save(out / prepared.FEATURES, features, allow_pickle=False)
    if retrieval is not None:
        (out / prepared.RETRIEVAL_KEYS).write_bytes(save(retrieval))
    sizes = {path.name: path.stat().st_size for path in _contents(out) if path.name != MANIFEST}
    version = VERSION_WITH_GRIDS if features is not None and features.ndim > 2 else VERSION
    whole = {"complete": True, **manifest, "files": sizes}
    write_versioned(out / MANIFEST, "prepared", version, whole)
