"""A stamp says what a translation was made from, so that a later run knows if it still holds."""

import unicodedata
from pathlib import Path

from ugmmt.store.files import file_digest, fingerprint


def stamp(target: str, text: str, picture: Path | None) -> str:
    """Return `LANGUAGE:DIGEST`, the digest being of the text and the picture's content."""
    return f"{target}:{fingerprint(comparable(text), picture and _content(picture))[:12]}"


def language_of(stamp: str) -> str:
    return stamp.rpartition(":")[0]


def comparable(text: str) -> str:
    """Return the text without the differences that saving it in another program makes."""
    return unicodedata.normalize("NFC", "\n".join(text.strip().splitlines()))


def _content(picture: Path) -> str:
    try:
        return file_digest(picture) if picture.is_file() else "missing"
    except (OSError, ValueError):
        return "missing"
