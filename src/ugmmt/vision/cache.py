"""Vectors that an encoder has made before, kept on disk by the content that it saw."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from ugmmt.progress import note
from ugmmt.store.files import fingerprint

# Raise the version whenever the same input and encoder would give another vector.
_FILE_NAME = "vectors-v1.sqlite"
_TABLE = """CREATE TABLE IF NOT EXISTS vectors
    (encoder TEXT, content TEXT, vector BLOB, PRIMARY KEY (encoder, content))"""
_SECONDS_TO_WAIT = 30


def cache_folder() -> Path:
    return Path(os.environ.get("UGMMT_CACHE") or "~/.cache/ugmmt").expanduser()


class VectorCache:
    """Float16 vectors by digest. A cache that fails costs time, never a result."""

    def __init__(self, encoder: str, tower: str) -> None:
        self._path = cache_folder() / _FILE_NAME
        self._encoder = f"{tower}:{encoder}:{_state(encoder)}"
        self._usable = True

    def get(self, digests: Iterable[str]) -> dict[str, np.ndarray]:
        found = {}
        if self._usable and os.path.isfile(self._path):  # noqa: PTH113 (this never raises)
            with self._forgiving(), closing(self._connect()) as database:
                query = "SELECT vector FROM vectors WHERE encoder = ? AND content = ?"
                for digest in digests:
                    if row := database.execute(query, (self._encoder, digest)).fetchone():
                        found[digest] = np.frombuffer(row[0], "<f2")
        return found

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(self._encoder, key, v.astype("<f2").tobytes()) for key, v in vectors.items()]
        if self._usable and rows:
            with self._forgiving(), closing(self._connect()) as database, database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=_SECONDS_TO_WAIT)
        database.execute(_TABLE)
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._usable = False
            note(f"Going on without the cache {self._path} ({error}). UGMMT_CACHE can move it.")


def _state(encoder: str) -> str:
    """Tell apart the models that one folder has held."""
    if not os.path.isdir(encoder):  # noqa: PTH112
        return ""
    files = sorted((path.name, path.stat()) for path in Path(encoder).iterdir() if path.is_file())
    return fingerprint([(name, status.st_size, status.st_mtime_ns) for name, status in files])
