"""Ready-made features, from a user's .npy file."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ugmmt.errors import UgmmtError
from ugmmt.formats.tables import read_lines

_ROWS_AT_ONCE = 4096


class FeatureFile:
    """A [rows, width] array, of which only the rows asked for are ever read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise UgmmtError(f"There is no features file {path}. Check the path.")
        try:
            array = np.lib.format.open_memmap(path, mode="r")  # It cannot unpickle.
        except ValueError as error:
            raise UgmmtError(
                f"{path} is not a whole .npy array of numbers ({error}). "
                "Save the features with numpy.save."
            ) from None
        pooled = array.ndim >= 2 and array.size == array.shape[0] * array.shape[1] > 0
        if not pooled or array.dtype.kind not in "fiu":
            raise UgmmtError(
                f"{path} holds {array.dtype} in the shape {array.shape}. Features must be "
                "numbers in the shape (pictures, width): pool any further axes."
            )
        self._array = array.reshape(array.shape[:2])
        self.width: int = array.shape[1]

    def __len__(self) -> int:
        return len(self._array)

    def read(self, rows: Sequence[int]) -> np.ndarray:
        """Return those rows as float16."""
        vectors = np.empty((len(rows), self.width), np.float16)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            with np.errstate(over="ignore"):
                vectors[block] = self._array[list(rows[block])]
            for bad in np.flatnonzero(~np.isfinite(vectors[block]).all(axis=1)):
                row = rows[start + int(bad)]
                fault = (
                    "a value beyond float16's ±65,504. Scale the features down."
                    if np.isfinite(self._array[row]).all()
                    else "NaN or infinity. Extract that picture again."
                )
                raise UgmmtError(f"{self.path}, row {row + 1}, holds {fault}")
        return vectors

    def rows_by_name(self, names_file: Path) -> dict[str, int]:
        """Line n of the file names the picture of row n."""
        if not names_file.is_file():
            raise UgmmtError(f"There is no names file {names_file}. Check --feature-names.")
        names = list(read_lines(names_file))
        if len(names) != len(self):
            raise UgmmtError(
                f"{self.path} has {len(self)} rows but {names_file} has {len(names)} lines. "
                "Line n must name the picture of row n."
            )
        rows: dict[str, int] = {}
        for row, name in enumerate(map(plain_name, names)):
            first = rows.setdefault(name, row)
            if name and first != row and not np.array_equal(self._array[first], self._array[row]):
                raise UgmmtError(
                    f"{names_file} names {name} on lines {first + 1} and {row + 1}, which have "
                    "different features. Give each picture its own name."
                )
        return rows


def plain_name(name: str) -> str:
    """Return a picture's name as it is compared, whichever system wrote it."""
    return unicodedata.normalize("NFC", name.strip().replace("\\", "/"))
