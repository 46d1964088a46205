"""Tables and lines of text, in and out. The format follows the file's extension."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ugmmt.errors import UgmmtError
from ugmmt.formats.delimited import (
    SEPARATORS,
    has_tabbed_header,
    read_delimited,
    write_delimited,
)
from ugmmt.formats.json_lines import read_json_lines, write_json_lines
from ugmmt.formats.lines import TextFile
from ugmmt.formats.table import MissingColumn, Rows, Table, column_key
from ugmmt.store.files import atomic_path

__all__ = ["TABLE_SUFFIXES", "MissingColumn", "Table", "open_table", "read_lines", "write_rows"]

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")
# Read as a sentence a line, these would give nonsense.
FOREIGN_SUFFIXES = (
    *(".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".xml", ".html", ".htm"),
    *(".doc", ".docx", ".rtf", ".pdf", ".zip"),
)


def open_table(
    path: str | Path,
    *,
    required: Sequence[str],
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Check a whole file and return its table, whose header is the row that names `required`.

    Plain text is a table of one column, with a row for each line.
    """
    path = Path(path)
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise UgmmtError(f"{path} {problem}. Check the path.")
    table = _read(path, required, sheet, encoding)
    for name in required:
        if [column_key(column) for column in table.columns].count(column_key(name)) > 1:
            raise UgmmtError(f"{path} has more than one {name} column. Rename all but one.")
    return table


def _read(path: Path, required: Sequence[str], sheet: str | None, encoding: str | None) -> Table:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xlsx", ".xlsm"):
        from ugmmt.formats.workbook import read_workbook

        return read_workbook(path, required, sheet)
    if suffix in FOREIGN_SUFFIXES:
        raise UgmmtError(
            f"{path}: {suffix} files are not read. Save it as {', '.join(TABLE_SUFFIXES)} or .txt."
        )
    file = TextFile(path, encoding)
    if suffix in (".jsonl", ".ndjson"):
        return read_json_lines(file, required)
    if suffix == ".tsv":
        return read_delimited(file, required, "\t,;|")
    if suffix == ".csv" or len(required) > 1:
        return read_delimited(file, required, SEPARATORS)
    if required and has_tabbed_header(file, required):  # Excel saves "Unicode Text" as .txt.
        return read_delimited(file, required, "\t")

    def rows() -> Rows:
        return ([line.rstrip("\r\n")] for line in file.lines())

    return Table(path, list(required or ["text"]), sum(1 for _ in rows()), rows, has_header=False)


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of a plain or gzipped file, without their endings."""
    return (line.rstrip("\r\n") for line in TextFile(Path(path), encoding).lines())


def write_rows(path: str | Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Stream rows of strings or JSON values to a table that takes its name only when whole."""
    path = Path(path)
    with atomic_path(path) as partial:
        _write(partial, path.suffix.lower(), columns, rows)


def _write(path: Path, suffix: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    if suffix == ".xlsx":
        from ugmmt.formats.workbook import write_workbook

        write_workbook(path, columns, rows)
    elif suffix == ".jsonl":
        write_json_lines(path, columns, rows)
    elif suffix in (".csv", ".tsv"):
        write_delimited(path, columns, rows, "," if suffix == ".csv" else "\t")
    else:
        raise UgmmtError(f"{suffix!r} is no table format. Use {', '.join(TABLE_SUFFIXES)}.")
