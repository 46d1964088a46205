"""Finding a row among earlier translations, which wait on disk so that any number of them fit."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ugmmt.jobs.columns import record_from, record_values
from ugmmt.jobs.earlier import Earlier
from ugmmt.jobs.inputs import Row
from ugmmt.jobs.stamps import comparable
from ugmmt.records import Translation
from ugmmt.vision.pictures import PictureError, open_picture

_SCHEMA = """
CREATE TABLE seen (key TEXT PRIMARY KEY, written INTEGER, taken INTEGER) WITHOUT ROWID;
CREATE TABLE earlier (key TEXT, turn INTEGER, reviewed INTEGER, record TEXT);
CREATE UNIQUE INDEX by_turn ON earlier (key, turn);
CREATE INDEX by_review ON earlier (key, reviewed DESC, turn);
"""


class Reusable:
    """Matches rows by their stamps or, where the earlier file has none, by text and name."""

    def __init__(self, earlier: Iterable[Earlier]) -> None:
        self.unstamped = self.reviewed = 0
        self._store = sqlite3.connect("")  # A temporary file, gone with the process.
        self._store.executescript(_SCHEMA)
        for item in earlier:
            self.unstamped += not item.stamp
            self.reviewed += item.reviewed
            key = item.stamp or _named(item.record.source, item.record.image)
            self._store.execute(
                "INSERT INTO seen VALUES (?, 1, 0) "
                "ON CONFLICT (key) DO UPDATE SET written = written + 1",
                [key],
            )
            self._store.execute(
                "INSERT INTO earlier SELECT key, written - 1, ?, ? FROM seen WHERE key = ?",
                [item.reviewed, json.dumps(record_values(item.record)), key],
            )

    def close(self) -> None:
        self._store.close()

    def has(self, row: Row, stamp: str) -> bool:
        found = self._find(row, stamp)
        return found is not None and self._record(row, *found) is not None

    def take(self, row: Row, stamp: str) -> Translation | None:
        """Return the row's record. Identical rows take theirs in turn; a reviewed one is shared."""
        if (found := self._find(row, stamp)) is None:
            return None
        self._store.execute("UPDATE seen SET taken = taken + 1 WHERE key = ?", [found[0]])
        return self._record(row, *found)

    def unused_reviews(self) -> int:
        """Count the reviewer's marks and corrections that no row has matched."""
        query = "SELECT count(*) FROM earlier JOIN seen USING (key) WHERE reviewed AND NOT taken"
        return self._store.execute(query).fetchone()[0]

    def _record(self, row: Row, key: str, turn: int) -> Translation | None:
        select = "SELECT reviewed, record FROM earlier WHERE key = ?"
        own = self._store.execute(f"{select} AND turn = ?", [key, turn]).fetchone()
        best = self._store.execute(
            f"{select} ORDER BY reviewed DESC, turn LIMIT 1", [key]
        ).fetchone()
        reviewed, stored = own if own and own[0] >= best[0] else best
        record = record_from(json.loads(stored))
        # The fault lay outside the row, as with an encoder that could not be downloaded.
        if record.error and not reviewed and row.picture and _opens(row.picture):
            return None
        return replace(record, source=row.text, image=row.image)

    def _find(self, row: Row, stamp: str) -> tuple[str, int] | None:
        select = "SELECT key, taken FROM seen WHERE key = ?"
        found = self._store.execute(select, [stamp]).fetchone()
        if found is None and self.unstamped:
            return self._store.execute(select, [_named(row.text, row.image)]).fetchone()
        return found


def _named(text: str, image: str | None) -> str:
    return json.dumps([comparable(text), comparable(image or "")])


def _opens(picture: Path) -> bool:
    try:
        open_picture(picture)
    except PictureError:
        return False
    return True
