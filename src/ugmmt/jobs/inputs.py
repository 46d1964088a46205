"""Where rows come from: an argument, standard input, or a file."""

import codecs
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from ugmmt.errors import UgmmtError
from ugmmt.formats.lines import arriving_lines
from ugmmt.formats.tables import TABLE_SUFFIXES, MissingColumn, Table, open_table
from ugmmt.store.files import file_digest, fingerprint

CHUNK_ROWS = 2000
"""Enough rows for batches of like length to form, and the most that a kill loses."""
CHUNK_PICTURES = 256
"""A picture costs far more than a text, so these close a chunk early, and progress shows."""

_URL = re.compile(r"[a-z][a-z0-9+.-]+://|data:", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    text: str
    image: str | None = None
    """The picture's name, as given."""
    picture: Path | None = None
    """Where that picture is, or should be. None for a URL, which is never fetched."""
    translation: str | None = None
    """The translation to score."""
    cells: Sequence[str] = ()


@dataclass(frozen=True)
class Reading:
    """How to read a file, as the command line says."""

    images: Path | None = None
    text_column: str | None = None
    image_column: str | None = None
    translation_column: str | None = None
    """Set when scoring."""
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Input:
    name: str
    chunks: Callable[[], Iterator[list[Row]]]
    row_count: int | None = None
    """None for a stream, which can be read only once."""
    fingerprint: str = ""
    columns: Sequence[str] = ()
    """A table's own columns, which its rows' `cells` fill."""
    roles: tuple[int | None, int | None, int | None] = (None, None, None)
    """Which of them hold the text, the picture's name and the translation to score."""
    path: Path | None = None
    names_a_picture: bool = False
    """Whether a text that has no columns comes with a picture."""


def from_argument(text: str, image: str | None) -> Input:
    try:
        codecs.encode(text)
    except UnicodeError:
        raise UgmmtError(
            "The text is not valid in this terminal's encoding. Put it in a file, and give --input."
        ) from None
    if text.lower().endswith((*TABLE_SUFFIXES, ".txt")) and os.path.isfile(text):  # noqa: PTH113
        raise UgmmtError(f"{text} is a file. To translate what it holds, give it as --input.")
    row = _row([text, image or ""], (0, 1, None), Path())
    identity = fingerprint(text, image)
    return Input("text", lambda: iter([[row]]), 1, identity, names_a_picture=bool(row.image))


def from_stream(stream: BufferedIOBase, encoding: str | None) -> Input:
    """Take lines as they arrive: many at once from a pipe, one at a time from a person."""

    def chunks() -> Iterator[list[Row]]:
        for lines in arriving_lines(stream, encoding, "Standard input"):
            yield from _chunked(Row(line) for line in lines)

    return Input("standard input", chunks)


def is_redirected_from(stream: BufferedIOBase, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(stream.fileno()), path.stat())
    except OSError:
        return False


def from_file(path: Path, reading: Reading) -> Input:
    if reading.images is not None and not reading.images.is_dir():
        raise UgmmtError(f"--images {reading.images} is not a folder. Check the path.")
    table, text_column = _open(path, reading)
    named_image = reading.image_column or reading.images
    image = table.find(reading.image_column or "image") if table.has_header else None
    if not table.has_header and (named_image or reading.text_column):
        raise UgmmtError(
            f"{path} is read as plain text, a sentence a line, so it has no columns or "
            "pictures. Give --input a .csv, .tsv, .jsonl or .xlsx file with a header."
        )
    if named_image and image is None:
        raise UgmmtError(
            f"{path} has no {reading.image_column or 'image'} column "
            f"(found: {', '.join(map(repr, table.columns))}). Name it with --image-column."
        )
    given = table.find(reading.translation_column) if reading.translation_column else None
    roles = (table.find(text_column), image, given)
    folder = reading.images or path.parent

    def chunks() -> Iterator[list[Row]]:
        with table:
            yield from _chunked(_row(cells, roles, folder) for cells in table)

    settings = (roles, reading.sheet, reading.encoding)
    identity = fingerprint(file_digest(path), settings, image is not None and folder.resolve())
    columns = table.columns if table.has_header else ()
    return Input(path.name, chunks, table.row_count, identity, columns, roles, path)


def _open(path: Path, reading: Reading) -> tuple[Table, str]:
    def with_text_in(column: str) -> tuple[Table, str]:
        required = [name for name in (column, reading.translation_column) if name]
        table = open_table(path, required=required, sheet=reading.sheet, encoding=reading.encoding)
        return table, column

    try:
        return with_text_in(reading.text_column or "text")
    except MissingColumn as error:
        holds_records = {"source", "translation", "log_probability"} <= set(error.found)
        if holds_records and reading.text_column is None:
            return with_text_in("source")
        scored = error.column == reading.translation_column
        option = "--translation-column" if scored else "--text-column"
        raise UgmmtError(f"{error.problem} Name it with {option}.") from error


def _row(cells: list[str], roles: tuple[int | None, ...], folder: Path) -> Row:
    text, image, given = (None if role is None else str(cells[role]) for role in roles)
    if not image or not image.strip():
        return Row(text or "", None, None, given, cells)
    picture = None if _URL.match(image.strip()) else _locate(folder, image)
    return Row(text or "", image, picture, given, cells)


def _locate(folder: Path, name: str) -> Path:
    """Find a picture whose name was padded, or written on Windows or a Mac, or by MSCOCO."""
    tidy = name.strip().replace("\\", "/")
    accented = unicodedata.normalize("NFC", tidy), unicodedata.normalize("NFD", tidy)
    for spelling in (name, tidy, *accented, re.sub(r"#\d+$", "", tidy)):
        try:
            if (folder / spelling).is_file():
                return folder / spelling
        except OSError:  # Too long for a file name.
            break
    return folder / tidy


def _chunked(rows: Iterator[Row]) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    names: set[str] = set()
    for row in rows:
        chunk.append(row)
        if row.image:
            names.add(row.image)
        if len(chunk) == CHUNK_ROWS or len(names) == CHUNK_PICTURES:
            yield chunk
            chunk, names = [], set()
    if chunk:
        yield chunk
