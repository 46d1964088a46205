"""The model of a job, which loads only if some row needs it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ugmmt.jobs.inputs import Row
from ugmmt.records import Translation

if TYPE_CHECKING:
    from ugmmt.translator import Translator

_NOT_FETCHED = "The picture is a URL, which is never fetched. Download it and give its file name."


@dataclass
class Model:
    name: str
    device: str | None = None
    source: str | None = None
    target: str | None = None
    revision: str | None = None
    beam: int = 5

    @cached_property
    def translator(self) -> "Translator":
        from ugmmt.translator import Translator

        return Translator.load(
            self.name,
            device=self.device,
            source=self.source,
            target=self.target,
            revision=self.revision,
        )

    @cached_property
    def languages(self) -> tuple[str, str]:
        """Return the source and target, from a model folder's config if there is one."""
        from ugmmt.store.models import CONFIG, find_model

        if (folder := find_model(self.name)) and not (self.source or self.target):
            # A damaged config is left to the loader, which explains it.
            with suppress(ValueError, LookupError, TypeError):
                info = json.loads((folder / CONFIG).read_bytes())["info"]
                return info["source"], info["target"]
        return self.translator.source, self.translator.target

    def identity(self) -> tuple[str, int]:
        """Return all of the model and its settings that a result depends on."""
        return self.translator.fingerprint, self.beam

    def run(self, rows: Sequence[Row]) -> list[Translation]:
        """Translate rows, or score them if they come with translations."""
        if not rows:
            return []
        texts, pictures = [row.text for row in rows], [row.picture for row in rows]
        if rows[0].translation is None:
            records = self.translator.translate(texts, pictures, beam=self.beam)
        else:
            translations = [row.translation or "" for row in rows]
            records = self.translator.score(texts, translations, pictures)
        return [_as_given(record, row) for record, row in zip(records, rows, strict=True)]


def _as_given(record: Translation, row: Row) -> Translation:
    record = replace(record, source=row.text, image=row.image)
    if row.image is None or row.picture is not None:
        return record
    error, reasons = record.error or _NOT_FETCHED, [*record.reasons, _NOT_FETCHED]
    return replace(record, error=error, review=True, reasons=reasons)
