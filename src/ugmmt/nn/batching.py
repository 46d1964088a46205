"""Cutting an epoch's examples into updates of a set number of tokens."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ugmmt.nn.batch import Batch, Examples, lay_out, one_a_row

_TOKENS_A_SLOT = 8


@dataclass(frozen=True)
class Update:
    batches: list[Batch]
    tokens: int
    sentences: int


@dataclass(frozen=True)
class Batcher:
    update_tokens: int
    batches_an_update: int
    row_width: int | None
    """Pack sentences into rows of this many tokens; with None, a row is one sentence."""
    pad: int
    features: Tensor | None
    device: torch.device

    def updates(self, examples: Examples, rng: np.random.Generator) -> list[Update]:
        examples = examples.take(rng.permutation(len(examples)))
        if self.row_width is None:
            return self._bucketed(examples, rng)
        return self._packed(examples, self.row_width, rng)

    def _packed(self, examples: Examples, width: int, rng: np.random.Generator) -> list[Update]:
        """Every batch has the same shape and little padding, and mixes all lengths."""
        slots = width // _TOKENS_A_SLOT
        pictured = examples.pictured()
        rows: list[list[int]] = []
        for group in (pictured, ~pictured):
            packed = _pack(examples, np.flatnonzero(group), width, slots)
            rows += [packed[row] for row in rng.permutation(len(packed))]
            if group is pictured:
                pictured_rows = len(rows)

        rows_an_update = max(self.update_tokens // width, 1)
        update_count = -(-len(rows) // rows_an_update)
        rows_a_batch = -(-rows_an_update // self.batches_an_update)
        batch_count = update_count * self.batches_an_update
        # Rows are dealt like cards, so each batch begins with its fair share of pictured ones,
        # and an update has the same rows however many batches it is cut into.
        turn, update = np.divmod(np.arange(len(rows)), update_count)
        place, batch = np.divmod(turn, self.batches_an_update)
        row_numbers = (update * self.batches_an_update + batch) * rows_a_batch + place
        counts = [len(row) for row in rows]
        examples = examples.take(np.array([example for row in rows for example in row]))
        whole = lay_out(
            examples,
            np.repeat(row_numbers, counts),
            (batch_count * rows_a_batch, width, width),
            slots,
            self.pad,
            self.features,
            self.device,
        )

        pictured_counts = np.bincount(
            row_numbers[:pictured_rows] // rows_a_batch, minlength=batch_count
        )
        if self.device.type == "cuda":
            # Each new count would be a new CUDA graph.
            step = max(rows_a_batch // 4, 1)
            pictured_counts[:] = min(-(-pictured_counts.max() // step) * step, rows_a_batch)
        batches = [
            _rows(whole, number * rows_a_batch, rows_a_batch, int(count))
            for number, count in enumerate(pictured_counts)
        ]
        update_of = np.repeat(update, counts)
        tokens = np.bincount(update_of, examples.targets.lengths)
        sentences = np.bincount(update_of)
        size = self.batches_an_update
        return [
            Update(batches[n * size : (n + 1) * size], int(tokens[n]), int(sentences[n]))
            for n in range(update_count)
        ]

    def _bucketed(self, examples: Examples, rng: np.random.Generator) -> list[Update]:
        """Sentences of like length share a batch."""
        buckets = by_size(examples.sizes(), self.update_tokens // self.batches_an_update)
        buckets = [buckets[number] for number in rng.permutation(len(buckets))]
        pictured = examples.pictured()
        updates = []
        for start in range(0, len(buckets), self.batches_an_update):
            parts = [
                examples.take(bucket[np.argsort(~pictured[bucket], kind="stable")])
                for bucket in buckets[start : start + self.batches_an_update]
            ]
            updates.append(
                Update(
                    [one_a_row(part, self.pad, self.features, self.device) for part in parts],
                    sum(len(part.targets.tokens) for part in parts),
                    sum(map(len, parts)),
                )
            )
        return updates


def by_size(sizes: np.ndarray, tokens: int) -> list[np.ndarray]:
    """Group indices, longest first, so that a group padded to its longest fits in `tokens`."""
    order = np.argsort(-sizes, kind="stable")
    groups, start = [], 0
    while start < len(order):
        count = max(tokens // int(sizes[order[start]]), 1)
        groups.append(order[start : start + count])
        start += count
    return groups


def _rows(batch: Batch, start: int, count: int, pictured_rows: int) -> Batch:
    return batch.map(lambda tensor: tensor[start : start + count], pictured_rows)


def _pack(examples: Examples, indices: np.ndarray, width: int, slots: int) -> list[list[int]]:
    """Fill each row with examples in their order, then with the largest that still fit."""
    sources, targets = examples.sources.lengths.tolist(), examples.decoder_lengths().tolist()
    sizes = examples.sizes().tolist()
    waiting = indices.tolist()
    of_size: list[list[int]] = [[] for _ in range(width + 1)]
    for example in waiting:
        of_size[sizes[example]].append(example)

    rows: list[list[int]] = []
    placed = [False] * len(examples)
    source_room = target_room = 0

    def place(example: int) -> None:
        nonlocal source_room, target_room
        rows[-1].append(example)
        placed[example] = True
        source_room -= sources[example]
        target_room -= targets[example]

    # A row stops taking examples in order while a typical one can still fill it exactly.
    reserve = int(np.median(examples.sizes())) * 2 // 3 if len(examples) else 0
    for example in waiting:
        if placed[example]:
            continue
        room = min(source_room, target_room)
        if rows and len(rows[-1]) < slots and sizes[example] <= room - reserve:
            place(example)
            continue
        while room > 0 and len(rows[-1]) < slots:
            if not of_size[room]:
                room -= 1
            elif not placed[filler := of_size[room].pop()]:
                place(filler)
                room = min(source_room, target_room)
        if not placed[example]:
            rows.append([])
            source_room = target_room = width
            place(example)
    return rows
