"""The journal beside an unfinished output, from which a killed job resumes.

It is JSON lines: a header with the format's version and the job's fingerprint, then a line for
each finished chunk, which maps the stamps of the rows that the model did to their records.
"""

import glob
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ugmmt.errors import UgmmtError
from ugmmt.jobs.columns import record_from, record_values
from ugmmt.progress import note
from ugmmt.records import Translation
from ugmmt.store.files import exclusive

_FORMAT = "ugmmt-journal"
_VERSION = 1


class Journal:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def replay(self) -> dict[str, Translation] | None:
        """Return the next chunk's records, or None once all the whole ones have been read."""
        start = self._file.tell()
        line = self._file.readline()
        with suppress(ValueError):
            if line.endswith(b"\n"):
                return {key: record_from(values) for key, values in json.loads(line).items()}
        self._file.seek(start)
        self._file.truncate()  # The kill may have come in the middle of a line.
        return None

    def append(self, records: Mapping[str, Translation]) -> None:
        _append(self._file, {key: record_values(record) for key, record in records.items()})


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Become the only writer of `output`, and clear away what a killed one had half written."""
    lock = output.with_name(f".{output.name}.lock")
    with exclusive(lock, output):
        try:
            for partial in output.parent.glob(f".{glob.escape(output.name)}.[0-9]*.partial"):
                partial.unlink()
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


@contextmanager
def journal_for(output: Path, fingerprint: str) -> Iterator[Journal]:
    """Yield the journal, which is removed if the block ends well or did nothing worth keeping."""
    path = output.with_name(f".{output.name}.journal")
    with path.open("a+b") as file:
        file.seek(0)
        header, first_chunk = file.readline(), file.readline()
        if first_chunk.endswith(b"\n"):
            _check(header, fingerprint, path, output)
            note(f"Resuming {output}.")
            file.seek(len(header))
        else:
            file.seek(0)
            file.truncate()
            _append(file, {"format": _FORMAT, "version": _VERSION, "fingerprint": fingerprint})
        start = file.tell()
        try:
            yield Journal(file)
        except BaseException:
            if file.seek(0, os.SEEK_END) == start:
                file.close()
                path.unlink()
            raise
    path.unlink()


def _check(header: bytes, fingerprint: str, path: Path, output: Path) -> None:
    try:
        found = json.loads(header)
        readable = found["format"] == _FORMAT and found["version"] <= _VERSION
    except (ValueError, KeyError, TypeError):
        readable = False
    if not readable:
        raise UgmmtError(f"{path} is not a journal that this ugmmt reads. Delete it to start anew.")
    if found.get("fingerprint") != fingerprint:
        raise UgmmtError(
            f"{output} was begun with another input, model or settings. "
            f"Run that command again to finish it, or delete {path} to start anew."
        )


def _append(file: BinaryIO, content: object) -> None:
    file.write(json.dumps(content, separators=(",", ":")).encode() + b"\n")
    file.flush()
    os.fsync(file.fileno())
