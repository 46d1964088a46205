"""Where results go: standard output, or a file in the format of its extension."""

import io
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ugmmt.errors import UgmmtError
from ugmmt.formats.json_lines import json_line
from ugmmt.formats.tables import FOREIGN_SUFFIXES, TABLE_SUFFIXES, write_rows
from ugmmt.jobs import terminal
from ugmmt.jobs.columns import JsonLayout, Result, TableLayout
from ugmmt.jobs.inputs import Input
from ugmmt.jobs.line import Line
from ugmmt.jobs.stamps import stamp
from ugmmt.store.files import atomic_path

PAGE_SUFFIXES = (".html", ".htm")
_FORMATS = ", ".join((*TABLE_SUFFIXES, ".html"))
# Plain text under one of these names would be a broken file, or would replace a picture.
_NOT_TEXT = (*FOREIGN_SUFFIXES, ".xlsm", ".ndjson", ".gz", ".jpg", ".jpeg", ".png", ".webp")


def is_plain(path: Path) -> bool:
    return path.suffix.lower() not in (*TABLE_SUFFIXES, *PAGE_SUFFIXES)


def check_output(path: Path, source: Input, scoring: bool, as_json: bool) -> None:
    """Refuse, before any work, an output that can't or mustn't be written."""
    if source.path and path.exists() and path.samefile(source.path):
        raise UgmmtError(f"{path} is the input, which is never overwritten. Choose another name.")
    if path.exists() and not path.is_file():
        raise UgmmtError(f"--output {path} is not a regular file. Give a file's name.")
    if not path.parent.is_dir():
        raise UgmmtError(f"The folder {path.parent} does not exist. Create it, or check --output.")
    if as_json and path.suffix.lower() != ".jsonl":
        raise UgmmtError(f"--json doesn't go with {path.name}. Name the output NAME.jsonl.")
    if is_plain(path) and scoring:
        raise UgmmtError(f"Plain text has no place for scores. End {path.name} in {_FORMATS}.")
    if is_plain(path) and path.suffix.lower() in _NOT_TEXT:
        raise UgmmtError(f"{path.suffix} files are not written. Use {_FORMATS} or .txt.")


def write_file(
    path: Path, results: Iterable[Result], source: Input, languages: tuple[str, str], scoring: bool
) -> None:
    suffix, target = path.suffix.lower(), languages[1]
    if suffix in PAGE_SUFFIXES:
        from ugmmt.jobs.review import write_report

        lines = (
            Line(
                result.record,
                row,
                target=target,
                picture=result.row.picture,
                stamp=stamp(target, result.record.source, result.row.picture),
            )
            for row, result in enumerate(results, 1)
        )
        write_report(path, lines, title=source.name, source=languages[0])
    elif suffix in TABLE_SUFFIXES:
        layout = (
            JsonLayout(source, target, scoring, stamped=True)
            if suffix == ".jsonl"
            else TableLayout(source, target, scoring)
        )
        write_rows(path, layout.columns, map(layout.cells, results))
    else:
        with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
            for result in _explained(results, source):
                file.write(terminal.one_line(result.record.translation) + "\n")


def print_results(
    results: Iterable[Result], source: Input, target: str, scoring: bool, as_json: bool
) -> None:
    watched = sys.stdout.isatty()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Whoever writes a line and waits for its answer must get it.
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
        if not watched:
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if as_json or (scoring and not watched):
        layout = JsonLayout(source, target, scoring, stamped=bool(source.columns))
        for result in results:
            print(json_line(layout.columns, layout.cells(result)))
        return
    for result in _explained(results, source):
        if watched:
            terminal.show(result.record, with_figures=scoring)
        else:
            print(terminal.one_line(result.record.translation))


def _explained(results: Iterable[Result], source: Input) -> Iterator[Result]:
    """Plain text has no place for errors and reasons, so each row's follow it on stderr."""
    for number, result in enumerate(results, 1):
        yield result
        terminal.explain(result.record, "" if source.row_count == 1 else f"row {number}: ")
