"""JSON lines: an object on each line."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ugmmt.errors import UgmmtError
from ugmmt.formats.lines import TextFile
from ugmmt.formats.table import Cell, MissingColumn, Rows, Table, as_cell, header_position

ABSENT = Cell("")
"""The cell of a key that its line doesn't have."""

# Legal in JSON, but some readers end a line at them, and a terminal may act on them.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def read_json_lines(file: TextFile, required: Sequence[str]) -> Table:
    keys: dict[str, None] = {}
    count = 0
    for content in _objects(file):
        keys.update(dict.fromkeys(content))
        count += 1
    columns = list(keys or required)
    if required and header_position([columns], required) is None:
        raise MissingColumn(file.path, required, [columns])

    def rows() -> Rows:
        for content in _objects(file):
            yield [as_cell(content[key]) if key in content else ABSENT for key in columns]

    return Table(file.path, columns, count, rows)


def _objects(file: TextFile) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(file.lines(), 1):
        where = f"{file.path}, line {number}"
        try:
            content = json.loads(line, strict=False) if line.strip() else {}
            if "\\ud" in line.lower():
                json.dumps(content, ensure_ascii=False).encode()
        except UnicodeError:
            raise UgmmtError(f"{where} holds half of a \\u surrogate pair. Remove it.") from None
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise UgmmtError(
                f"{where} is not JSON ({cause}). Write one whole object on each line."
            ) from error
        if not isinstance(content, dict):
            raise UgmmtError(f'{where} is not a JSON object. Write it as {{"text": "..."}}.')
        yield content


def json_line(columns: Sequence[str], row: Sequence[Any]) -> str:
    """Return a row as one line of JSON, without its ending."""
    content = {
        name: _json_value(cell)
        for name, cell in zip(columns, row, strict=True)
        if cell is not ABSENT
    }
    return json.dumps(content, ensure_ascii=False).translate(_ESCAPES)


def _json_value(cell: Any) -> Any:
    if not isinstance(cell, Cell):
        return cell
    if cell.number_format is None or isinstance(cell.value, bool):
        return cell.value
    # From a workbook: a date, or a number shown with leading zeros, is what its text says.
    is_number = isinstance(cell.value, int | float) and math.isfinite(cell.value)
    is_code = cell[:1] == "0" and cell[1:2].isdigit()
    return cell.value if is_number and not is_code else str(cell)


def write_json_lines(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json_line(columns, row) + "\n" for row in rows)
