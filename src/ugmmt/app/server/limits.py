"""What one request may hold, and what the server holds before it says that it is busy."""

from dataclasses import dataclass

from ugmmt.text.source import MAX_CHARACTERS
from ugmmt.translator import MOST_ALTERNATIVES
from ugmmt.vision.pictures import MAX_JPEG_PIXELS, MAX_PIXELS


@dataclass(frozen=True)
class Limits:
    characters: int = MAX_CHARACTERS
    rows: int = 256
    alternatives: int = MOST_ALTERNATIVES
    glossary_terms: int = 1000
    request_bytes: int = 64 * 2**20
    waiting_rows: int = 4096
    held_bytes: int = 512 * 2**20
    """The bodies of all unanswered requests together."""
    stalled_seconds: float = 30
    """How long an upload may go without sending anything."""
    upload_seconds: float = 120
    """How long a whole upload may take."""
    shutdown_seconds: float = 8
    """How long requests may finish after a signal to stop. Docker kills after 10."""

    def describe(self) -> str:
        return (
            f"A request may hold {self.rows:,} rows and {self.request_bytes / 2**20:g} MiB, "
            f"and a text {self.characters:,} characters. Its upload may take "
            f"{self.upload_seconds:g} seconds. A picture of more than {MAX_PIXELS:,} pixels "
            f"({MAX_JPEG_PIXELS:,} for a JPEG) is refused undecoded, in its row's error."
        )
