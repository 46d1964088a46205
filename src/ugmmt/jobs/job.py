"""The job itself: rows are reused, replayed from the journal, or given to the model."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from ugmmt.errors import UgmmtError
from ugmmt.jobs import outputs
from ugmmt.jobs.columns import Result
from ugmmt.jobs.earlier import read_earlier
from ugmmt.jobs.inputs import Input, Reading, Row
from ugmmt.jobs.journal import Journal, journal_for, locked
from ugmmt.jobs.model import Model
from ugmmt.jobs.reuse import Reusable
from ugmmt.jobs.stamps import stamp
from ugmmt.jobs.terminal import inert
from ugmmt.progress import note, progress
from ugmmt.records import Translation
from ugmmt.store.files import file_digest, fingerprint


@dataclass
class Tally:
    rows: int = 0
    reused: int = 0
    to_review: int = 0
    errors: int = 0
    first_error: str = ""

    def count(self, result: Result) -> None:
        self.rows += 1
        self.reused += result.reused
        self.to_review += bool(result.record.review)
        if result.record.error:
            self.errors += 1
            self.first_error = self.first_error or f"row {self.rows}: {result.record.error}"

    def __str__(self) -> str:
        counts = {"reused": self.reused, "to review": self.to_review, "with errors": self.errors}
        rows = f"{self.rows:,} row{'' if self.rows == 1 else 's'}"
        return ", ".join([rows, *(f"{count:,} {what}" for what, count in counts.items() if count)])


class Job:
    def __init__(
        self, source: Input, model: Model, reading: Reading, reuse: Path | None = None
    ) -> None:
        self._source, self._model, self._reading, self._reuse = source, model, reading, reuse
        self._scoring = reading.translation_column is not None
        self._reusable: Reusable | None = None
        self._tally = Tally()

    def print(self, as_json: bool) -> Tally:
        with ExitStack() as stack:
            self._load_earlier(stack)
            target = self._model.languages[1]
            quiet = sys.stdout.isatty() or self._source.row_count in (None, 1)
            results = self._results(None, None if quiet else self._progress(stack))
            outputs.print_results(results, self._source, target, self._scoring, as_json)
        return self._tally

    def write(self, output: Path, as_json: bool = False) -> Tally:
        outputs.check_output(output, self._source, self._scoring, as_json)
        path = output.resolve() if output.is_symlink() else output
        with locked(path), ExitStack() as stack:
            self._load_earlier(stack)
            if self._holds_reviews(path):
                raise UgmmtError(
                    f"{output} holds a reviewer's marks, which would be lost. Choose another name."
                )
            journal = stack.enter_context(journal_for(path, self._fingerprint()))
            results = self._results(journal, self._progress(stack))
            outputs.write_file(path, results, self._source, self._model.languages, self._scoring)
        note(inert(f"Wrote {output}: {self._tally}."))
        if self._tally.errors and not outputs.is_plain(path):
            note(inert(f"The first error, in {self._tally.first_error}"))
        return self._tally

    def _load_earlier(self, stack: ExitStack) -> None:
        if self._reuse is None:
            return
        earlier = read_earlier(self._reuse, self._model.languages[1], self._reading)
        self._reusable = stack.enter_context(closing(Reusable(earlier)))
        if self._reusable.unstamped:
            note(
                f"note: {self._reuse} has rows without a stamp. They are matched by text and "
                "picture name, so a replaced picture or another language would go unnoticed."
            )

    def _holds_reviews(self, path: Path) -> bool:
        reviewed = self._reuse if self._reusable and self._reusable.reviewed else None
        return reviewed is not None and path.exists() and path.samefile(reviewed)

    def _progress(self, stack: ExitStack) -> Callable[[int], None]:
        label = "Scoring" if self._scoring else "Translating"
        return stack.enter_context(progress(label, self._source.row_count))

    def _fingerprint(self) -> str:
        rows = (row for chunk in self._source.chunks() for row in chunk if not _is_blank(row))
        all_reused = self._reusable is not None and all(
            self._reusable.has(row, self._stamp(row)) for row in rows
        )
        return fingerprint(
            self._source.fingerprint,
            self._reuse and file_digest(self._reuse),
            None if all_reused else self._model.identity(),
        )

    def _stamp(self, row: Row) -> str:
        return stamp(self._model.languages[1], row.text, row.picture)

    def _results(
        self, journal: Journal | None, advance: Callable[[int], None] | None
    ) -> Iterator[Result]:
        for chunk in self._source.chunks():
            for result in self._chunk_results(chunk, journal):
                self._tally.count(result)
                yield result
            if advance:
                advance(len(chunk))
        if self._reusable and (unused := self._reusable.unused_reviews()):
            note(
                f"note: {unused:,} of the rows reviewed in {self._reuse} matched no row here. "
                "Their text or picture has changed, or --images names another folder."
            )

    def _chunk_results(self, chunk: list[Row], journal: Journal | None) -> list[Result]:
        stamps = [self._stamp(row) for row in chunk]
        # With the stamp in its key, a row whose picture changed since the kill is done again.
        keys = [f"{n} {mark}" for n, mark in enumerate(stamps)]
        replayed = journal.replay() if journal else None
        done: dict[int, Translation] = {}
        reused = set()
        for n, row in enumerate(chunk):
            if _is_blank(row):
                done[n] = Translation(row.text, row.image, "")
            elif self._reusable and (record := self._reusable.take(row, stamps[n])):
                done[n] = record
                reused.add(n)
            elif replayed and keys[n] in replayed:
                done[n] = replayed[keys[n]]
        left = [n for n in range(len(chunk)) if n not in done]
        done.update(zip(left, self._model.run([chunk[n] for n in left]), strict=True))
        if journal and replayed is None:
            journal.append({keys[n]: done[n] for n in left})
        return [Result(row, done[n], stamps[n], n in reused) for n, row in enumerate(chunk)]


def _is_blank(row: Row) -> bool:
    return not row.text.strip() and not (row.translation or "").strip()
