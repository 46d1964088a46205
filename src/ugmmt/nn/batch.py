"""Sentences laid out in rows, as a model reads them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ugmmt.nn.ragged import Ragged, positions

IGNORED = -100


@dataclass(frozen=True)
class TokenRules:
    pad: int
    prefix: tuple[int, ...]
    """What the decoder is fed before it chooses anything: the start token, then forced ones."""
    end: int
    banned: tuple[int, ...]
    max_length: int
    """The most tokens in a source or a target."""
    margin: float = 4.0
    """Search drops a hypothesis whose log-probability is this far behind its sentence's best."""


@dataclass(frozen=True)
class Examples:
    sources: Ragged
    targets: Ragged
    """With the end mark, without the prefix."""
    prefixes: np.ndarray
    """[examples, prefix length]"""
    picture_rows: np.ndarray
    """[examples, pictures a sentence]: lines in a table of features; -1 for no picture."""

    def __len__(self) -> int:
        return len(self.sources)

    def pictured(self) -> np.ndarray:
        return self.picture_rows[:, 0] >= 0

    def decoder_lengths(self) -> np.ndarray:
        return self.targets.lengths + self.prefixes.shape[1] - 1

    def sizes(self) -> np.ndarray:
        return np.maximum(self.sources.lengths, self.decoder_lengths())

    def take(self, indices: np.ndarray) -> "Examples":
        return Examples(
            self.sources.take(indices),
            self.targets.take(indices),
            self.prefixes[indices],
            self.picture_rows[indices],
        )


@dataclass(frozen=True)
class Batch:
    """A row holds one sentence or, packed, several. Rows with a picture come first.

    Segments number a row's sentences from 1, and are 0 on padding. Positions restart with each
    sentence. Source tensors are [rows, source width], the next four [rows, target width].
    """

    source: Tensor
    source_segments: Tensor
    source_positions: Tensor
    decoder_input: Tensor
    targets: Tensor
    """`IGNORED` on padding and on forced tokens."""
    target_segments: Tensor
    target_positions: Tensor
    picture_rows: Tensor
    """[rows, sentences a row, pictures a sentence]: lines in `features`; -1 for no picture."""
    features: Tensor | None
    """[lines, width] or [lines, patches, width]"""
    pictured_rows: int
    """No later row has a picture."""

    def tensors(self) -> dict[str, Tensor]:
        """Return the fields that have a line for each row."""
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("features", "pictured_rows")
        }

    def map(self, change: Callable[[Tensor], Tensor], pictured_rows: int | None = None) -> "Batch":
        changed = {name: change(tensor) for name, tensor in self.tensors().items()}
        if pictured_rows is None:
            pictured_rows = self.pictured_rows
        return replace(self, pictured_rows=pictured_rows, **changed)

    def pictures(self) -> Tensor:
        """[pictured rows, sentences a row, pictures or patches a sentence, feature width]"""
        assert self.features is not None
        lines = self.picture_rows[: self.pictured_rows].clamp_min(0)
        return self.features[lines].flatten(2, -2).float()

    def picture_owners(self) -> Tensor:
        """[pictured rows, source width, sentences a row]: whose picture each source token sees."""
        pictured = self.picture_rows[: self.pictured_rows, :, 0] >= 0
        segments = torch.arange(1, pictured.size(1) + 1, device=pictured.device)
        return (self.source_segments[: self.pictured_rows, :, None] == segments) & pictured[:, None]


def lay_out(
    examples: Examples,
    rows: np.ndarray,
    shape: tuple[int, int, int],
    slots: int,
    pad: int,
    features: Tensor | None,
    device: torch.device,
) -> Batch:
    """Put example i in row `rows[i]`. A row's examples must be next to each other.

    shape: rows, source width, target width. slots: the most sentences in a row.
    """
    row_count, source_width, target_width = shape
    begins_row = np.diff(rows, prepend=-1) != 0
    first_in_row = np.flatnonzero(begins_row)[np.cumsum(begins_row) - 1]
    slot = np.arange(len(rows)) - first_in_row

    def side(lengths: np.ndarray, width: int, *contents: tuple[np.ndarray, int]) -> list[Tensor]:
        starts = np.cumsum(lengths) - lengths
        within = positions(lengths)
        cells = np.repeat(rows * width + starts - starts[first_in_row], lengths) + within
        tensors = []
        for values, fill in (*contents, (np.repeat(slot + 1, lengths), 0), (within, 0)):
            grid = np.full(row_count * width, fill, np.int32)
            grid[cells] = values
            tensors.append(torch.from_numpy(grid).to(device).long().view(row_count, width))
        return tensors

    inputs, targets = _shift_right(examples)
    picture_rows = np.full((row_count, slots, examples.picture_rows.shape[1]), -1)
    picture_rows[rows, slot] = examples.picture_rows
    source, source_segments, source_positions = side(
        examples.sources.lengths, source_width, (examples.sources.tokens, pad)
    )
    decoder_input, target_grid, target_segments, target_positions = side(
        examples.decoder_lengths(), target_width, (inputs, pad), (targets, IGNORED)
    )
    return Batch(
        source=source,
        source_segments=source_segments,
        source_positions=source_positions,
        decoder_input=decoder_input,
        targets=target_grid,
        target_segments=target_segments,
        target_positions=target_positions,
        picture_rows=torch.from_numpy(picture_rows).to(device),
        features=features,
        pictured_rows=int(rows[examples.pictured()].max(initial=-1)) + 1,
    )


def one_a_row(examples: Examples, pad: int, features: Tensor | None, device: torch.device) -> Batch:
    shape = len(examples), examples.sources.lengths.max(), examples.decoder_lengths().max()
    return lay_out(examples, np.arange(len(examples)), shape, 1, pad, features, device)


def _shift_right(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Return what the decoder reads and what it should write, end to end."""
    targets, prefixes = examples.targets, examples.prefixes
    starts = targets.starts()
    inputs = np.roll(targets.tokens, 1)
    inputs[starts] = prefixes[:, -1]
    before = np.repeat(starts, prefixes.shape[1] - 1)
    return (
        np.insert(inputs, before, prefixes[:, :-1].ravel()),
        np.insert(targets.tokens, before, IGNORED),
    )
