"""What every stored format shares: whole-or-nothing writes, versions, fingerprints, locks."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ugmmt.errors import UgmmtError

LOCK_NAME = ".lock"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the name `path` only if the block ends well."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_versioned(path: Path, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Write a JSON object that names its format (`ugmmt-<kind>`) and version."""
    document = {"format": f"ugmmt-{kind}", "version": version, **content}
    with atomic_path(path) as partial:
        partial.write_text(json.dumps(document, ensure_ascii=False, indent=1) + "\n", "utf-8")


def read_versioned(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read what `write_versioned` wrote, at `version` or older, without those two keys."""
    try:
        document = json.loads(path.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise UgmmtError(f"{path} cannot be read as a ugmmt {kind} file: {error}") from error
    if not isinstance(document, dict) or document.pop("format", None) != f"ugmmt-{kind}":
        raise UgmmtError(f"{path} is not a ugmmt {kind} file.")
    found = document.pop("version", None)
    if not isinstance(found, int) or found > version:
        raise UgmmtError(
            f"{path} has format version {found}; this ugmmt reads up to {version}. Upgrade ugmmt."
        )
    return document


def fingerprint(*parts: Any) -> str:
    """Return a short digest of JSON-like values."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def exclusive(lock_path: Path, what: Path) -> Iterator[None]:
    """Refuse to go on if another process is writing `what`. The lock dies with its process."""
    lock = FileLock(lock_path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UgmmtError(
            f"Another ugmmt command is writing {what}. Wait for it, or write somewhere else."
        ) from None
    try:
        yield
    finally:
        lock.release()
