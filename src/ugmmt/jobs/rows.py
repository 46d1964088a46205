"""What a job reads, whatever the format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ugmmt.formats.table import Table

if TYPE_CHECKING:
    from ugmmt.formats.documents import Document
    from ugmmt.jobs.result_sets import ResultColumns

CHUNK_ROWS = 2000
"""Enough texts for batches of like length to form, and the most that a kill loses."""
CHUNK_PICTURES = 256
"""A picture costs far more than a text, so these close a chunk early, and progress shows."""


@dataclass(frozen=True)
class Row:
    """One text of a row. A row with several text columns gives several, with one `number`."""

    text: str
    image: str | None = None
    """The picture's name, as given."""
    picture: Path | None = None
    """Where that picture is, or should be. None if it may not be read."""
    picture_error: str | None = None
    """Why it may not be read."""
    picture_digest: str | None = None
    """The digest of its file, if there is one."""
    translation: str | None = None
    """The translation to score."""
    cells: Sequence[str] = ()
    number: int = 1
    column: str = "text"
    key: str = ""
    key_name: str = ""
    """Where the key is from. Empty if the key may pass to another row, as a position does."""
    context: str = ""
    """A digest of what stands around the text."""
    segment: str = ""
    """What its document knows it by."""
    software: bool = False
    """Whether it is a program's string."""

    @property
    def is_blank(self) -> bool:
        return not self.text.strip() and not (self.translation or "").strip()


@dataclass(frozen=True)
class Reading:
    """How to read a file, as the command line says."""

    images: Path | Sequence[Path] | None = None
    text_column: str | Sequence[str] | None = None
    image_column: str | None = None
    translation_column: str | None = None
    """Set when scoring."""
    sheet: str | None = None
    encoding: str | None = None
    id_column: str | None = None
    """None to look for one; empty for none."""

    @property
    def image_folders(self) -> list[Path]:
        return [self.images] if isinstance(self.images, Path) else list(self.images or ())

    @property
    def text_columns(self) -> list[str]:
        named = self.text_column
        return [name for name in ([named] if isinstance(named, str) else named or ()) if name]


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
    """Which of them hold the first text, the picture's name and the translation to score."""
    path: Path | None = None
    names_a_picture: bool = False
    """Whether a text that has no columns comes with a picture."""
    text_columns: Sequence[str] = ("text",)
    key_column: str = ""
    table: Table | None = None
    results: "ResultColumns | None" = None
    """What earlier runs added to the table."""
    documents: Mapping[str, Mapping[str, "Document"]] = field(default_factory=dict)
    """Each document by its name, as read for each target."""

    def rows(self) -> Iterator[Row]:
        return (row for chunk in self.chunks() for row in chunk)

    @property
    def text_count(self) -> int | None:
        return self.row_count and self.row_count * (1 if self.documents else len(self.text_columns))


def chunked(rows: Iterable[Row]) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    names: set[str] = set()
    for row in rows:
        # A row's texts stay together, as they share its picture.
        is_full = len(chunk) >= CHUNK_ROWS or len(names) >= CHUNK_PICTURES
        if is_full and row.number != chunk[-1].number:
            yield chunk
            chunk, names = [], set()
        chunk.append(row)
        if row.image:
            names.add(row.image)
    if chunk:
        yield chunk
