"""Reading records back from an earlier output, or from the review page's CSV."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ugmmt.errors import UgmmtError
from ugmmt.formats.table import Cell, column_key, yes_or_no
from ugmmt.formats.tables import MissingColumn, Table, open_table
from ugmmt.jobs.columns import BETWEEN_REASONS, FIGURES, RECORD_FIELDS
from ugmmt.jobs.inputs import Reading
from ugmmt.jobs.outputs import PAGE_SUFFIXES
from ugmmt.jobs.stamps import comparable, language_of
from ugmmt.records import Translation, Word

_MARKED_WRONG = "A reviewer marked this translation as wrong."


@dataclass(frozen=True)
class Earlier:
    stamp: str
    """Empty if the file doesn't say what the translation was made from."""
    record: Translation
    reviewed: bool


def read_earlier(path: Path, target: str, reading: Reading) -> Iterator[Earlier]:
    """Yield the file's translations into `target`, with a reviewer's marks applied."""
    table, text_column = _open(path, reading)
    text = table.find(text_column)
    image = table.find(reading.image_column or "image")
    image = table.find("image") if image is None else image
    result_sets = _result_sets(table, target)
    languages = set()
    with table:
        for number, cells in enumerate(table, 1):
            for positions in result_sets:
                values = {name: cells[position] for name, position in positions.items()}
                stamp = values.get("stamp", "").strip()
                if stamp:
                    languages.add(language_of(stamp))
                if stamp and language_of(stamp) != target:
                    continue
                source, name = ("" if n is None else str(cells[n]) for n in (text, image))
                where = f"{path}, row {number} below the header"
                record = _record(source, name, values, where)
                reviewed = _reviewed(record, values, where)
                # Without a stamp, nothing tells whether the cause of an error is still there.
                if (reviewed or record).translation and (stamp or reviewed or not record.error):
                    yield Earlier(stamp, reviewed or record, reviewed is not None)
                    break
    if languages and target not in languages:
        raise UgmmtError(
            f"{path} holds translations into {', '.join(map(repr, sorted(languages)))}, but this "
            f"model writes {target!r}. Check --model, or leave out --reuse."
        )


def _open(path: Path, reading: Reading) -> tuple[Table, str]:
    if path.suffix.lower() in PAGE_SUFFIXES:
        raise UgmmtError(f"{path} is a page. Download the review page's CSV, and reuse that.")
    failure = None
    for name in dict.fromkeys([reading.text_column or "text", "text", "source"]):
        try:
            table = open_table(path, required=[name])
        except MissingColumn as error:
            failure = failure or error
            continue
        if not table.has_header:
            break
        return table, name
    problem = failure.problem if failure else f"{path} is plain text, without the source texts."
    raise UgmmtError(f"{problem} --reuse takes an earlier table, or the review page's CSV.")


def _result_sets(table: Table, target: str) -> list[dict[str, int]]:
    """Return where each field is, for each set of result columns, the newest first."""
    keys = [column_key(name) for name in table.columns]
    suffixes = [key.removeprefix("stamp") for key in keys if key.startswith("stamp")]
    suffixes = [suffix for suffix in suffixes if f"translation{suffix}" in keys]
    own = f"_{column_key(target)}"
    # Beside the stamped results, a column `translation` is the input's own.
    suffixes = suffixes or [suffix for suffix in (own, "") if f"translation{suffix}" in keys][:1]
    if not suffixes:
        raise UgmmtError(
            f"{table.path} has no translation column. "
            "--reuse takes an earlier table, or the review page's CSV."
        )
    result_sets: list[dict[str, int]] = []
    for suffix in reversed(suffixes):
        names = [*RECORD_FIELDS, "stamp"]
        positions = {name: keys.index(name + suffix) for name in names if name + suffix in keys}
        if not result_sets:
            # Columns to the left of a run's results were carried from its input: they aren't marks.
            first = positions["translation"] if "text_only_uncertainty" in positions else 0
            marks = ("ok", "reference")
            positions |= {name: keys.index(name, first) for name in marks if name in keys[first:]}
        result_sets.append(positions)
    return result_sets


def _record(source: str, image: str, values: Mapping[str, str], where: str) -> Translation:
    translation = str(values["translation"])
    reasons = _listed(values.get("reasons")) or values.get("reasons", "").split(BETWEEN_REASONS)
    try:
        words = [Word(**word) for word in _listed(values.get("words"))]
    except TypeError:
        words = []
    figures: dict[str, Any] = {name: _figure(values.get(name, "")) for name in FIGURES}
    return Translation(
        source,
        image or None,
        translation,
        review=yes_or_no(values.get("review", ""), "review", where),
        reasons=[str(reason) for reason in reasons if reason and reason != "[]"],
        words=words,
        error=str(values.get("error", "")) or None,
        retrieved=_listed(values.get("retrieved")) or None,
        **figures,
    )


def _reviewed(record: Translation, values: Mapping[str, str], where: str) -> Translation | None:
    correction = values.get("reference", "")
    ok = yes_or_no(values.get("ok", ""), "ok", where)
    if correction.strip() and comparable(correction) != comparable(record.translation):
        # The model's figures were about another translation.
        return Translation(record.source, record.image, str(correction), review=False)
    if ok is False:
        reasons = list(dict.fromkeys([*record.reasons, _MARKED_WRONG]))
        return replace(record, review=True, reasons=reasons)
    if ok or correction.strip():
        return replace(record, review=False, reasons=[], error=None)
    return None


def _figure(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _listed(cell: str | None) -> list[Any]:
    return cell.value if isinstance(cell, Cell) and isinstance(cell.value, list) else []
