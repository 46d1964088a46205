"""Excel's .xlsx."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from ugmmt.errors import UgmmtError
from ugmmt.formats.table import (
    HEADER_ROWS,
    Cell,
    MissingColumn,
    Rows,
    Table,
    as_cell,
    column_key,
    header_position,
    used_width,
)
from ugmmt.progress import note

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767
_EXACT_DIGITS = 15
_MEASURED_ROWS = 100
_WIDEST_COLUMN = 60
_ZERO_PADDED = re.compile(r'0(?:0|\\?[ /-]|"[ ./-]")*0')
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read_workbook(path: Path, required: Sequence[str], sheet: str | None) -> Table:
    """Open the named sheet, or else the first visible one that has the required columns."""
    starts = {name: list(islice(_rows(path, name), HEADER_ROWS)) for name in _sheets(path, sheet)}
    headers = {
        name: position
        for name, rows in starts.items()
        if (position := header_position(rows, required)) is not None
    }
    if not headers:
        raise MissingColumn(path, required, chain(*starts.values()))
    name, position = next(iter(headers.items()))
    if len(headers) > 1:
        note(f"note: reading only the sheet {name!r} of {path}. Choose another with --sheet.")

    header = [cell.strip() for cell in starts[name][position]]
    count, width = 0, used_width(header)
    for number, row in enumerate(islice(_rows(path, name), position + 1, None), 1):
        if used := used_width(row):  # A sheet has no last row but the last one in use.
            count, width = number, max(width, used)

    def rows() -> Rows:
        yield from islice(_rows(path, name), position + 1, position + 1 + count)

    return Table(path, (header + [""] * width)[:width], count, rows)


@contextmanager
def _opened(path: Path, data_only: bool = False) -> Iterator[Any]:
    # openpyxl warns of each feature that it would not save, and here nothing is saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        with closing(load_workbook(path, read_only=True, data_only=data_only)) as book:
            yield book
    except UgmmtError:
        raise
    except Exception as error:  # A damaged workbook fails in zip, XML or openpyxl, in any way.
        raise UgmmtError(
            f"{path} cannot be read as an Excel workbook ({error}). "
            "Save it again as .xlsx, without a password."
        ) from error


def _sheets(path: Path, wanted: str | None) -> list[str]:
    with _opened(path) as book:
        states = {sheet.title: sheet.sheet_state for sheet in book.worksheets}
    if wanted is None:
        return [name for name, state in states.items() if state == "visible"]
    if matching := [name for name in states if column_key(name) == column_key(wanted)]:
        return matching[:1]
    raise UgmmtError(f"{path} has no sheet {wanted!r} (found: {', '.join(states)}). Check --sheet.")


def _cells(book: Any, name: str) -> Iterator[tuple[int, Any]]:
    sheet = book[name]
    sheet.reset_dimensions()  # Some writers state a wrong size, which would hide rows.
    return enumerate(sheet.iter_rows())


def _rows(path: Path, name: str) -> Rows:
    with ExitStack() as stack:
        results = None
        for number, row in _cells(stack.enter_context(_opened(path)), name):
            if any(cell.data_type == "f" for cell in row):
                # A formula's stored result takes a second reading of the file.
                results = results or _cells(stack.enter_context(_opened(path, True)), name)
                stored = next(cells for n, cells in results if n == number)
                row = [_result(*pair) for pair in zip(row, stored, strict=True)]
            yield [_text(cell) for cell in row]


def _result(formula: Any, stored: Any) -> Any:
    never_computed = stored.value is None and stored.data_type == "n"
    return formula if never_computed and isinstance(formula.value, str) else stored


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        # The escapes are UTF-16 code units, so two of them may make one character.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Cell(_shown(value, cell.number_format), value, cell.number_format)


def _shown(value: Any, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if not isinstance(value, int | float):
        return str(value)
    if value >= 0 and float(value).is_integer() and _ZERO_PADDED.fullmatch(number_format):
        pattern = re.sub(r'["\\]', "", number_format)
        places = pattern.count("0")
        digits = str(int(value)).zfill(places)
        return digits[:-places] + pattern.replace("0", "{}").format(*digits[-places:])
    return str(value) if isinstance(value, int) else f"{value:.{_EXACT_DIGITS}g}"


def write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    every_row = chain([columns], rows)
    first_rows = list(islice(every_row, _MEASURED_ROWS))
    for number, column in enumerate(zip(*first_rows, strict=True), 1):
        longest = max(len(as_cell(value)) for value in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 2, _WIDEST_COLUMN)
    try:
        for number, row in enumerate(chain(first_rows, every_row), 1):
            cells = [as_cell(value) for value in row]
            _check_fits(number, cells)
            sheet.append([_written(sheet, cell) for cell in cells])
    except BaseException:
        sheet.close()
        raise
    book.save(path)


def _check_fits(number: int, row: Sequence[str]) -> None:
    """Refuse a row that Excel would cut short."""
    if number > MAX_ROWS or any(len(_escaped(cell)) > MAX_CELL_CHARACTERS for cell in row):
        raise UgmmtError(
            f"Row {number:,} does not fit a workbook, which holds {MAX_ROWS:,} rows and "
            f"{MAX_CELL_CHARACTERS:,} characters a cell. Write .csv or .jsonl instead."
        )


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _written(sheet: Any, text: str) -> Any:
    if not text:
        return None
    if isinstance(text, Cell) and _keeps_its_type(text):
        cell = WriteOnlyCell(sheet, text.value)
        if text.number_format:
            cell.number_format = text.number_format
        return cell
    cell = WriteOnlyCell(sheet, _escaped(str(text)))
    cell.data_type = "s"  # Never a formula or an error code.
    return cell


def _keeps_its_type(cell: Cell) -> bool:
    if isinstance(cell.value, int | float):
        return cell.number_format is not None or abs(cell.value) < 10**_EXACT_DIGITS
    return isinstance(cell.value, date | time | timedelta)
