"""What every format is read into."""

import json
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from ugmmt.errors import UgmmtError

HEADER_ROWS = 50
"""How far down a header is looked for."""

# A spreadsheet saves true and false in its own language.
_YES = {"1", "1.0", "true", "yes", "y", "ok", "right", "wahr", "ja", "vrai", "oui"}
_NO = {"0", "0.0", "false", "no", "n", "wrong", "falsch", "nein", "faux", "non"}

Rows = Generator[list[str], None, None]


class Cell(str):
    """A cell's text, which remembers a typed value for the formats that can hold one."""

    value: Any
    number_format: str | None

    def __new__(cls, text: str, value: Any = None, number_format: str | None = None) -> Self:
        cell = super().__new__(cls, text)
        cell.value, cell.number_format = value, number_format
        return cell


def as_cell(value: Any) -> str:
    """Return a string as it is, and any other JSON value as a `Cell`."""
    if isinstance(value, str):
        return value
    return Cell("" if value is None else json.dumps(value, ensure_ascii=False), value)


class Table:
    """A checked file's columns, and its rows, which are read afresh by each iteration."""

    def __init__(
        self,
        path: Path,
        columns: list[str],
        row_count: int,
        read: Callable[[], Rows],
        has_header: bool = True,
    ) -> None:
        self.path = path
        self.columns = columns
        self.row_count = row_count
        self.has_header = has_header
        self._read = read
        self._readers: list[Rows] = []

    def find(self, name: str) -> int | None:
        """Return the position of a column, ignoring case and padding."""
        keys = [column_key(column) for column in self.columns]
        return keys.index(column_key(name)) if column_key(name) in keys else None

    def __iter__(self) -> Rows:
        width = len(self.columns)
        self._readers.append(rows := self._read())
        for row in rows:
            yield row[:width] + [""] * (width - len(row))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for rows in self._readers:
            rows.close()


class MissingColumn(UgmmtError):
    """No row of a table names all the required columns."""

    def __init__(self, path: Path, required: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        def likeness(row: Sequence[str]) -> tuple[int, int]:
            return -len(_missing(row, required)), len(filled(row))

        self.found = filled(max(rows, key=likeness, default=[]))
        self.column = (_missing(self.found, required) or ["named"])[0]
        names = ", ".join(repr(name[:40])[1:-1] for name in self.found[:20]) or "nothing"
        advice = "Name it with --text-column." if self.column == "text" else "Check its header."
        self.problem = f"{path} has no {self.column} column (found: {names})."
        super().__init__(f"{self.problem} {advice}")


def column_key(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").split()).casefold()


def yes_or_no(cell: str, column: str, where: str) -> bool | None:
    """Return None for a blank cell."""
    word = cell.strip().lower()
    if word and word not in _YES | _NO:
        raise UgmmtError(
            f"{where}: the {column} column holds {cell!r}. Write yes or no there, or nothing."
        )
    return word in _YES if word else None


def filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def used_width(row: Sequence[str]) -> int:
    """Return the row's length without the blank cells at its end."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def header_position(rows: Sequence[Sequence[str]], required: Sequence[str]) -> int | None:
    """Return the first row that names every required column."""
    written = [n for n, row in enumerate(rows) if filled(row)]
    for n, following in zip(written, [*written[1:], None], strict=False):
        if _missing(rows[n], required):
            continue
        # A title may be the very word "Text".
        if following is not None and len(filled(rows[n])) == 1:
            below = rows[following]
            if len(filled(below)) > 1 and not _missing(below, required):
                return following
        return n
    return None


def _missing(row: Sequence[str], required: Sequence[str]) -> list[str]:
    keys = {column_key(cell) for cell in row}
    return [name for name in required if column_key(name) not in keys]
