"""Stream records and thumbnails into the review page."""

import base64
import hashlib
import io
import json
import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from typing import Any, TextIO

from ugmmt.jobs.review.page import ASSETS, build_page
from ugmmt.jobs.stamps import stamp
from ugmmt.records import Translation
from ugmmt.store.files import atomic_path
from ugmmt.vision.pictures import PictureError, open_picture

THUMBNAIL_SIZE = (176, 132)
_ROWS_A_BLOCK = 500
_REMEMBERED_PICTURES = 4096
_SCRIPTS = ("words.js", "marks.js", "csv.js", "line.js", "review.js")


def write_report(
    path: Path,
    rows: Iterable[tuple[Translation, Path | None]],
    *,
    title: str,
    source: str | None,
    target: str | None,
) -> None:
    """Write the review page for records and their pictures. It appears only when whole."""
    opening, closing = build_page(
        ASSETS / "review.html",
        styles=[ASSETS / "review.css"],
        scripts=[ASSETS / name for name in _SCRIPTS],
        values={"title": title, "source": source or "", "target": target or ""},
    ).split("<!-- data -->")
    # A file name may hold lone surrogates, whose Python escapes are JSON's too.
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as page,
    ):
        page.write(opening)
        _write_data(page, rows, target or "")
        page.write(closing)


def _write_data(page: TextIO, rows: Iterable[tuple[Translation, Path | None]], target: str) -> None:
    """Write blocks that the browser keeps as inert text until the page's script asks for them."""
    numbers = count()

    @lru_cache(_REMEMBERED_PICTURES)
    def embed(picture: Path | None) -> int | None:
        thumbnail = picture and _thumbnail(picture)
        if not thumbnail:
            return None
        number = next(numbers)
        page.write(f'<script type="text/plain" id="picture-{number}">{thumbnail}</script>\n')
        return number

    # The browser files a reviewer's marks under this digest, so they never meet other lines.
    identity = hashlib.sha256()
    remaining = iter(rows)
    while block := list(islice(remaining, _ROWS_A_BLOCK)):
        lines = [
            _line(record, embed(picture), stamp(target, record.source, picture))
            for record, picture in block
        ]
        page.write(f'<script type="application/json" class="lines">{_json(lines)}</script>\n')
        for record, _ in block:
            identity.update(json.dumps([record.source, record.image, record.translation]).encode())
    page.write(f'<script type="text/plain" id="identity">{identity.hexdigest()[:16]}</script>')


def _line(record: Translation, picture: int | None, made_from: str) -> dict[str, Any]:
    return {
        "source": record.source,
        "image": record.image,
        "picture": picture,
        "translation": record.translation,
        "confidence": _short(record.confidence),
        "log_probability": _short(record.log_probability),
        "uncertainty": _short(record.uncertainty),
        "text_only_uncertainty": _short(record.text_only_uncertainty),
        "image_gain": _short(record.image_gain),
        "review": record.review,
        "reasons": record.reasons,
        "error": record.error,
        "stamp": made_from,
        "words": [
            [word.text, _short(word.uncertainty), _short(word.confidence), _short(word.image_gain)]
            for word in record.words
        ],
    }


def _short(figure: float | None) -> float | None:
    return float(f"{figure:.4g}") if figure is not None and math.isfinite(figure) else None


def _json(value: Any) -> str:
    """Return JSON without `<`, so that no text can end its script element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _thumbnail(path: Path) -> str | None:
    try:
        picture = open_picture(path)
    except PictureError:
        return None
    picture.thumbnail(THUMBNAIL_SIZE)
    encoded = io.BytesIO()
    picture.save(encoded, "WEBP", quality=55, method=2)
    return base64.b64encode(encoded.getvalue()).decode()
