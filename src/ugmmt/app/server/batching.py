"""Run the rows of concurrent requests together, on the one thread that owns the model."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from ugmmt.records import Translation

BATCH_ROWS = 64
# Everyone waits for the running batch, so long texts and pictures close it early.
BATCH_CHARACTERS = 16_000
_CHARACTERS_A_PICTURE = 2_000


@dataclass(frozen=True)
class Row:
    text: str
    translation: str | None = None
    picture: bytes | None = None
    picture_name: str | None = None

    @property
    def cost(self) -> int:
        picture = _CHARACTERS_A_PICTURE if self.picture else 0
        return max(len(self.text), len(self.translation or "")) + picture


Work = Callable[[Sequence[Row]], list[Translation]]
"""Only requests whose work is equal share a batch."""


class QueueFull(Exception):
    pass


@dataclass(eq=False)
class _Job:
    work: Work
    waiting: deque[Row]
    answer: asyncio.Future[list[Translation]]
    records: list[Translation] = field(default_factory=list)


class Batcher:
    """A batch is whatever waits when the model comes free, so a lone request starts at once.

    Requests take turns row by row, so a short one overtakes a long one. Everything here but
    `work` runs on the event loop, which is why there are no locks.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._jobs: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="model")
        self._runner: asyncio.Task[None] | None = None
        self._running: Future[list[Translation]] | None = None

    @property
    def working(self) -> bool:
        return self._running is not None and not self._running.done()

    @property
    def waiting_rows(self) -> int:
        return sum(len(job.waiting) for job in self._jobs if not job.answer.done())

    def submit(self, work: Work, rows: Sequence[Row]) -> asyncio.Future[list[Translation]]:
        """Queue at least one row. Cancelling the answer drops those that have not started."""
        if self.waiting_rows + len(rows) > self._capacity:
            raise QueueFull
        job = _Job(work, deque(rows), asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._drain())
        return job.answer

    async def _drain(self) -> None:
        while batch := self._next_batch():
            await self._run(batch)
        self._running = None  # It holds the last batch's records.

    def _next_batch(self) -> dict[_Job, list[Row]]:
        self._jobs = deque(job for job in self._jobs if not job.answer.done())
        if not self._jobs:
            return {}
        work = self._jobs[0].work
        turns = deque(job for job in self._jobs if job.work == work)
        batch: dict[_Job, list[Row]] = {}
        rows = cost = 0
        while turns and rows < BATCH_ROWS and cost < BATCH_CHARACTERS:
            job = turns.popleft()
            row = job.waiting.popleft()
            batch.setdefault(job, []).append(row)
            rows, cost = rows + 1, cost + row.cost
            if job.waiting:
                turns.append(job)
        passed_over = [job for job in self._jobs if job not in batch]
        self._jobs = deque([*passed_over, *batch])
        return batch

    async def _run(self, batch: dict[_Job, list[Row]]) -> None:
        first = next(iter(batch))
        rows = [row for share in batch.values() for row in share]
        self._running = self._thread.submit(first.work, rows)
        try:
            records = iter(await asyncio.wrap_future(self._running))
        except Exception as error:
            if len(batch) > 1:
                # Run alone, each request meets only its own fault.
                for job, share in batch.items():
                    await self._run({job: share})
            elif not first.answer.done():
                first.answer.set_exception(error)
            return
        for job, share in batch.items():
            job.records.extend(islice(records, len(share)))
            if not job.waiting and not job.answer.done():
                job.answer.set_result(job.records)
