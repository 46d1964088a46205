"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ugmmt.errors import UgmmtError
from ugmmt.formats.lines import TextFile
from ugmmt.formats.table import (
    HEADER_ROWS,
    MissingColumn,
    Rows,
    Table,
    as_cell,
    header_position,
    used_width,
)
from ugmmt.progress import note

SEPARATORS = ",;\t|"
MAX_CELL_CHARACTERS = 10_000_000
_NO_SEPARATOR = "\uffff"  # Not a character, so no text holds it.
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_FORMULA = re.compile(r"'*\s*[=+\-@]\s*\S")
_NUMBER = re.compile(r"\s*[+-][\d.,]+([eE][+-]?\d+)?\s*%?\s*")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


class _BadQuotes(UgmmtError):
    pass


@dataclass(frozen=True)
class _Layout:
    """Where a file's header is, and how its lines are cut into cells."""

    file: TextFile
    skipped_lines: int
    separator: str
    padded: bool = False
    quoted: bool = True

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the header and each row, with the number of the line where it starts."""
        reader = csv.reader(
            islice(self.file.lines(), self.skipped_lines, None),
            delimiter=self.separator,
            skipinitialspace=self.padded,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            strict=True,
        )
        line = self.skipped_lines + 1
        try:
            for row in reader:
                yield line, row
                line = self.skipped_lines + reader.line_num + 1
        except csv.Error as error:
            where = f"{self.file.path}, line {line}"
            if "new-line" in str(error):
                raise UgmmtError(
                    f"{where}: a cell holds a carriage return. Remove it, or quote the cell."
                ) from error
            raise _BadQuotes(
                f"{where}: a cell opens a quote that does not close at the cell's end. "
                'Put the whole cell in quotes, and write each quote inside it twice ("").'
            ) from error

    def rows(self) -> Rows:
        for _, row in islice(self.records(), 1, None):
            yield [unguard(cell) for cell in row]

    def checked(self) -> Table:
        """Read the file through, so that a fault is found before any work is done."""
        records = self.records()
        _, header = next(records)
        count, width = 0, used_width(header)
        for line, row in records:
            count += 1
            where = f"{self.file.path}, line {line}"
            if used_width(row) > len(header):
                raise UgmmtError(
                    f"{where} has {used_width(row)} cells, but the header has {len(header)}. "
                    f"Put quotes around a cell that holds {self.separator!r}, or name every column."
                )
            width = max(width, used_width(row))
            if self._looks_like_several(row, len(header)):
                if self.separator == "\t":
                    raise _BadQuotes(where)
                note(f"note: {where}: quotes join several lines into one row. Is one unclosed?")
        columns = [unguard(name).strip() for name in header[:width]]
        return Table(self.file.path, columns, count, self.rows)

    def _looks_like_several(self, row: list[str], width: int) -> bool:
        lines = self.separator.join(row).split("\n")
        whole_rows = (line.count(self.separator) == width - 1 for line in lines if line.strip())
        return width > 1 and sum(bool(line.strip()) for line in lines) > 1 and all(whole_rows)


def read_delimited(file: TextFile, required: Sequence[str], separators: str) -> Table:
    """Open a table whose separator is whichever of `separators` reveals the header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    layout = _find_layout(file, required, separators)
    try:
        return layout.checked()
    except _BadQuotes:
        if layout.separator != "\t" and separators[0] != "\t":
            raise
    # Spreadsheets quote the cells of a TSV file. To most other tools a quote is just text.
    note(f"note: the quotes in {file.path} don't enclose cells, so they are read as text.")
    return replace(layout, quoted=False).checked()


def has_tabbed_header(file: TextFile, required: Sequence[str]) -> bool:
    lines = (line for line in islice(file.lines(), HEADER_ROWS) if "\t" in line)
    rows = [[cell.strip('"\r\n') for cell in line.split("\t")] for line in lines]
    return header_position(rows, required) is not None


def _find_layout(file: TextFile, required: Sequence[str], separators: str) -> _Layout:
    lines = list(islice(file.lines(), HEADER_ROWS))
    if lines and (declared := _DECLARATION.fullmatch(lines[0])):
        separators, lines[0] = declared[1], ""

    def cells(start: int, separator: str) -> list[str]:
        try:
            return next(csv.reader(lines[start:], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return []

    readings = {mark: [cells(n, mark) for n in range(len(lines))] for mark in separators}
    found = {
        mark: position
        for mark, rows in readings.items()
        if (position := header_position(rows, required)) is not None
    }
    if not found:
        first_rows = (row for rows in readings.values() for row in _likely_headers(rows))
        raise MissingColumn(file.path, required, first_rows)
    separator = max(found, key=lambda mark: len(readings[mark][found[mark]]))
    position = found[separator]
    if len(readings[separator][position]) == 1:
        return _Layout(file, position, _NO_SEPARATOR)
    padded = lines[position].count(separator) == lines[position].count(separator + " ")
    return _Layout(file, position, separator, padded)


def _likely_headers(rows: list[list[str]]) -> list[list[str]]:
    """Return the first row of several cells, or else the first row: sentences hold commas too."""
    written = [row for row in rows if used_width(row)]
    widths = [len(row) for row in written]
    usual = max(widths, key=widths.count, default=0)
    return [row for row in written if len(row) == usual and used_width(row) > 1][:1] or written[:1]


def write_delimited(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], separator: str
) -> None:
    # Without the byte order mark, Excel takes a CSV file for Windows-1252.
    encoding = "utf-8-sig" if separator == "," else "utf-8"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(guard, columns))
        writer.writerows([guard(as_cell(value)) for value in row] for row in rows)
