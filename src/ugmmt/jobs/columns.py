"""Where a result's fields stand among the input's own columns, and how a table spells them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import chain, count
from typing import Any

from ugmmt.formats.json_lines import ABSENT
from ugmmt.formats.table import column_key
from ugmmt.jobs.inputs import Input, Row
from ugmmt.records import Translation, Word

RECORD_FIELDS = [field.name for field in fields(Translation)]
FIGURES = ("confidence", "log_probability", "uncertainty", "text_only_uncertainty", "image_gain")
TABLE_FIELDS = ["translation", "review", "reasons", *FIGURES, "error"]
BETWEEN_REASONS = " | "


@dataclass(frozen=True)
class Result:
    row: Row
    record: Translation
    stamp: str
    reused: bool = False


class TableLayout:
    """The input's columns, then the results, under names that the input doesn't use."""

    def __init__(self, source: Input, target: str, scoring: bool) -> None:
        self._carried = bool(source.columns)
        self._fields = TABLE_FIELDS[1:] if scoring else [*TABLE_FIELDS, "stamp"]
        own = source.columns or ["text"]
        if not self._carried and source.names_a_picture:
            own = ["text", "image"]
        self._own_width = len(own)
        self.columns = [*own, *_with_free_suffix(self._fields, own, target)]

    def cells(self, result: Result) -> list[Any]:
        row, record = result.row, result.record
        own = row.cells if self._carried else [row.text, row.image][: self._own_width]
        if not (row.text.strip() or record.translation.strip() or record.error):
            return [*own, *[""] * len(self._fields)]
        values = {name: getattr(record, name) for name in TABLE_FIELDS}
        values |= {name: _rounded(values[name]) for name in FIGURES}
        values |= {"reasons": BETWEEN_REASONS.join(record.reasons), "stamp": result.stamp}
        return [*own, *(values[name] for name in self._fields)]


class JsonLayout:
    """The input's columns, then the record. Where their names meet, both values are kept."""

    def __init__(self, source: Input, target: str, scoring: bool, stamped: bool) -> None:
        self._fields = [*RECORD_FIELDS, "stamp"] if stamped and not scoring else RECORD_FIELDS
        roles = dict(zip(("source", "image", "translation"), source.roles, strict=True))
        repeated = {name for n, name in enumerate(source.columns) if roles.get(name) == n}
        if not scoring and set(RECORD_FIELDS) - {"retrieved"} <= set(source.columns):
            # The lines hold a record already. It stays, and this one is a further language.
            self._fields = [name for name in self._fields if name not in repeated]
            self._carried = list(range(len(source.columns)))
            self.columns = [*source.columns]
            self.columns += _with_free_suffix(self._fields, source.columns, target)
            return
        self._carried = [n for n, name in enumerate(source.columns) if roles.get(name) != n]
        names: list[str] = []
        for n in self._carried:
            name = source.columns[n] or f"column_{n + 1}"
            while name in self._fields or name in names:
                name = f"input_{name}"
            names.append(name)
        self.columns = [*names, *self._fields]

    def cells(self, result: Result) -> list[Any]:
        values = record_values(result.record) | {"stamp": result.stamp}
        own = [result.row.cells[n] for n in self._carried]
        return [*own, *(values.get(name, ABSENT) for name in self._fields)]


def record_values(record: Translation) -> dict[str, Any]:
    """Return `record.to_dict()` without its deep copy, which would slow a large file."""
    values = vars(record) | {"words": [vars(word) for word in record.words]}
    if record.retrieved is None:
        del values["retrieved"]
    return values


def record_from(values: Mapping[str, Any]) -> Translation:
    return Translation(**{**values, "words": [Word(**word) for word in values["words"]]})


def _with_free_suffix(names: Sequence[str], taken: Sequence[str], target: str) -> list[str]:
    keys = {column_key(name) for name in taken}
    suffixes: Iterator[str] = chain(["", f"_{target}"], (f"_{target}_{n}" for n in count(2)))
    suffix = next(s for s in suffixes if keys.isdisjoint(column_key(name + s) for name in names))
    return [name + suffix for name in names]


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else float(f"{figure:.6g}")
