"""Many token sequences in two arrays, so that an epoch is assembled without a Python loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np


@dataclass(frozen=True)
class Ragged:
    tokens: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> "Ragged":
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        return cls(np.fromiter(chain.from_iterable(sequences), np.int32), lengths)

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        return cls(
            np.concatenate([part.tokens for part in parts]),
            np.concatenate([part.lengths for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    def take(self, indices: np.ndarray) -> "Ragged":
        lengths = self.lengths[indices]
        tokens = self.tokens[np.repeat(self.starts()[indices], lengths) + positions(lengths)]
        return Ragged(tokens, lengths)

    def split_tokens(self, splits: np.ndarray, rate: float, rng: np.random.Generator) -> "Ragged":
        """Subword dropout: undo each token's last merge at `rate`. No sequence may be empty.

        splits: [vocabulary, 2], the parts of each token, or -1.
        """
        chosen = np.flatnonzero(rng.random(len(self.tokens), np.float32) < rate)
        chosen = chosen[splits[self.tokens[chosen], 0] >= 0]
        parts = splits[self.tokens[chosen]]
        tokens = self.tokens.copy()
        tokens[chosen] = parts[:, 1]
        added = np.diff(np.searchsorted(chosen, np.cumsum(self.lengths)), prepend=0)
        return Ragged(np.insert(tokens, chosen, parts[:, 0]), self.lengths + added)


def positions(lengths: np.ndarray) -> np.ndarray:
    """Count from 0 within each length: [2, 3] -> [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
