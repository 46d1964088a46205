"""The stored form of a finished cell: a small folder that needs neither weights nor corpus."""

import gzip
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ugmmt.errors import UgmmtError
from ugmmt.evaluation.paper import published
from ugmmt.evaluation.paper.grid import Cell
from ugmmt.store.files import atomic_path, read_versioned, write_versioned

VERSION = 1
_MANIFEST = "cell.json"


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    folder: Path
    record: dict[str, Any]

    @property
    def recipe(self) -> str:
        """The preset, what was changed in it, and the encoder: "cpu epochs=6 resnet-50"."""
        changed = sorted(self.record["settings"].items())
        words = [self.cell.preset, *(f"{name}={value}" for name, value in changed)]
        return " ".join([*words, self.cell.encoder_label]).strip()

    def translations(self, split: str) -> list[str]:
        path = self.folder / f"{split}.txt.gz"
        try:
            return gzip.decompress(path.read_bytes()).decode().split("\n")[:-1]
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise UgmmtError(
                f"{path} cannot be read ({error}). Delete {self.folder} to make it again."
            ) from error


def write_result(
    out: Path, cell: Cell, record: Mapping[str, Any], translations: Mapping[str, Sequence[str]]
) -> Path:
    folder = out / "cells" / cell.name
    folder.mkdir(parents=True, exist_ok=True)
    for split, lines in translations.items():
        with atomic_path(folder / f"{split}.txt.gz") as partial:
            text = "".join(f"{line}\n" for line in lines)
            partial.write_bytes(gzip.compress(text.encode(), mtime=0))
    # Written last: a cell counts as finished once this file is there.
    write_versioned(folder / _MANIFEST, "cell", VERSION, {**vars(cell), **record})
    return folder


def read_result(out: Path, cell: Cell) -> CellResult | None:
    """Return the cell's result, or None if it isn't finished."""
    for name in (cell.name, cell.seeing(None).name):
        if (manifest := out / "cells" / name / _MANIFEST).exists():
            result = _read(manifest)
            if name == cell.name or result.cell == cell:
                return result
    return None


def read_results(out: Path) -> list[CellResult]:
    """Return every finished cell, in the tables' order."""
    results = {each.cell: each for each in map(_read, sorted(out.glob(f"cells/*/{_MANIFEST}")))}
    return sorted(results.values(), key=lambda result: result.cell.order())


def examples_of(
    results: Sequence[CellResult], source: str, systems: Sequence[str]
) -> list[tuple[CellResult, dict[str, Any]]]:
    """Return `source` in German from the first seed of each of `systems`, under each recipe."""
    found: dict[tuple[str, str], tuple[CellResult, dict[str, Any]]] = {}
    for result in results:
        cell, example = result.cell, result.record["examples"].get(source)
        if example and cell.system in systems and cell.pair == published.PAIRS[0]:
            found.setdefault((result.recipe, cell.system), (result, example))
    return list(found.values())


def _read(manifest: Path) -> CellResult:
    record = read_versioned(manifest, "cell", VERSION)
    cell = Cell(*(record[key] for key in ("system", "pair", "preset", "seed")))
    cell = cell.seeing(record["data"]["encoder"])
    # A stored cell's folder may lack the encoder's name.
    if manifest.parent.name not in (cell.name, cell.seeing(None).name):
        raise UgmmtError(
            f"{manifest.parent} holds the cell {cell.name}. Rename it, or move it out."
        )
    return CellResult(cell, manifest.parent, record)
