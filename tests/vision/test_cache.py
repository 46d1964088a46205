import sqlite3
from contextlib import closing

import numpy as np
import pytest

from ugmmt.vision.cache import VectorCache

VECTORS = {name: np.full(4, n, np.float16) for n, name in enumerate("abc", 1)}
DAMAGE = [b"", b"abc", b"ab", b"\0" * 16, b"\xff" * 8, "text", None, 7]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UGMMT_CACHE", str(tmp_path))
    cache = VectorCache("encoder", "picture")
    cache.put(VECTORS)
    return cache


def execute(folder, *statement):
    with closing(sqlite3.connect(folder / "vectors-v1.sqlite")) as database, database:
        database.execute(*statement)


@pytest.mark.parametrize(
    ("damage", "has_checksums"),
    [*((each, checked) for each in DAMAGE for checked in (True, False)), (b"\0" * 8, True)],
)
def test_a_damaged_vector_is_made_again(tmp_path, cache, damage, has_checksums):
    if not has_checksums:
        execute(tmp_path, "DROP TABLE checksums")
    execute(tmp_path, "UPDATE vectors SET vector = ? WHERE content = 'b'", (damage,))
    assert {key: list(v) for key, v in cache.get("abc").items()} == {"a": [1] * 4, "c": [3] * 4}
    cache.put({"b": VECTORS["b"]})
    assert list(cache.get("b")["b"]) == [2] * 4
