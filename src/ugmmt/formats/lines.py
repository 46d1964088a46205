"""Bytes to lines of text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import IO, cast

from charset_normalizer import from_bytes

from ugmmt.errors import UgmmtError

_ENCODINGS = ("utf_8", "utf_16", "cp1252")  # Strictest first: nearly any bytes are valid cp1252.
_SAMPLE_BYTES = 1 << 24
_BLOCK_BYTES = 1 << 18
_LONE_RETURN = re.compile(r"\r(?![\r\n])")


class TextFile:
    """A plain or gzipped file whose encoding and line ending are settled once."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        try:
            with self._open() as file:
                sample = file.read(_SAMPLE_BYTES)
                if rest_of_line := file.readline():
                    sample = _whole_characters(sample + rest_of_line)
        except (OSError, EOFError, zlib.error) as error:
            raise unreadable(path, error) from error
        self.encoding = checked_encoding(encoding or _encoding_of(sample, path))
        start = sample[: 1 << 18].decode(self.encoding, "replace")
        if start.count("\0") > len(start) / 50 + 1:
            raise _not_text(path)
        self._newline = _newline_of(start)

    def lines(self) -> Generator[str, None, None]:
        """Yield each line with its ending."""
        try:
            with io.TextIOWrapper(self._open(), self.encoding, newline=self._newline) as file:
                yield from file
        except UnicodeError as error:
            raise undecodable(self.path, error) from error
        except (OSError, EOFError, zlib.error) as error:
            raise unreadable(self.path, error) from error

    def _open(self) -> IO[bytes]:
        if self.path.suffix.lower() == ".gz":
            return cast(IO[bytes], gzip.open(self.path))
        return self.path.open("rb")


def arriving_lines(
    stream: io.BufferedIOBase, encoding: str | None, name: str
) -> Iterator[list[str]]:
    """Yield the whole lines that each read of a stream brings, without waiting for more."""
    decoder = codecs.getincrementaldecoder(checked_encoding(encoding))() if encoding else None
    waiting, text, ended = b"", "", False
    while not ended:
        block = stream.read1(_BLOCK_BYTES)
        waiting, ended = waiting + block, not block
        lines = waiting if ended else waiting[: waiting.rfind(b"\n") + 1]
        if decoder is None and not lines.isascii():  # Only now does the encoding show.
            found = _encoding_of(lines if ended else _whole_characters(lines), name)
            decoder = codecs.getincrementaldecoder(checked_encoding(found))()
        taken = waiting if decoder else lines
        waiting = waiting[len(taken) :]
        try:
            text += decoder.decode(taken, ended) if decoder else taken.decode()
        except UnicodeError as error:
            raise undecodable(name, error) from error
        cut = len(text) if ended else text.rfind("\n") + 1
        whole, text = text[:cut], text[cut:]
        if whole:
            yield [line.rstrip("\r\n") for line in io.StringIO(whole, _newline_of(whole))]


def checked_encoding(name: str) -> str:
    """Return the codec to read `name` with, so that a byte order mark is dropped."""
    try:
        b"a".decode(name, "ignore")
    except (LookupError, UnicodeError):
        raise UgmmtError(
            f"--encoding {name} is not an encoding. Try utf-8, utf-16 or windows-1252."
        ) from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def undecodable(where: object, error: UnicodeError) -> UgmmtError:
    if not isinstance(error, UnicodeDecodeError):
        return UgmmtError(f"{where} cannot be decoded: {error}. Check --encoding.")
    near = error.object[max(error.start - 25, 0) : error.end + 10].decode("ascii", "replace")
    return UgmmtError(
        f"{where} is not valid {error.encoding} near {near!r}. Name its encoding with --encoding."
    )


def unreadable(path: Path, error: Exception) -> UgmmtError:
    cause = getattr(error, "strerror", None) or error
    return UgmmtError(f"{path} cannot be read: {cause}. Check the path and the file.")


def _newline_of(text: str) -> str:
    """A stray carriage return ends no line, unless that is how most of these lines end."""
    return "" if len(_LONE_RETURN.findall(text)) > text.count("\n") else "\n"


def _whole_characters(lines: bytes) -> bytes:
    """In UTF-16, a cut after a line feed's byte may leave half of a pair."""
    return lines + b" " * (len(lines) % 2)


def _encoding_of(sample: bytes, path: object) -> str:
    # No threshold: emoji, codes and markup look like a mess to the library, and are normal here.
    matches = from_bytes(
        sample, cp_isolation=list(_ENCODINGS), threshold=1e6, preemptive_behaviour=False
    )
    possible = {name for match in matches for name in match.could_be_from_charset}
    if not possible:
        raise _not_text(path)
    return min(possible, key=_ENCODINGS.index)


def _not_text(path: object) -> UgmmtError:
    return UgmmtError(
        f"{path} is not text in UTF-8, UTF-16 or Windows-1252. "
        "If it is text, name its encoding with --encoding."
    )
