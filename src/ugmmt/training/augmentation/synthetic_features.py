"""Synthetic picture features for captions that have no picture.

A ridge regression learns, from the pictured rows, the features that a caption's words predict.
Each is that prediction plus what some real picture had beyond its own, so they are as
noisy as photos, and are new in every epoch. No encoder is needed.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from ugmmt.text.lexicon import words_of

_MOST_TERMS = 3000
_FEWEST_PICTURES_A_TERM = 5
_RIDGE = 10.0
_ROWS_AT_ONCE = 4096


def predict_features(captions: Sequence[str], pictured: Sequence[int], features: Tensor) -> Tensor:
    """Predict every caption's features, given those of the captions numbered in `pictured`."""
    terms = [_terms(caption) for caption in captions]
    counts = Counter(term for row in pictured for term in terms[row])
    columns = {
        term: column
        for column, (term, count) in enumerate(counts.most_common(_MOST_TERMS))
        if count >= _FEWEST_PICTURES_A_TERM
    }
    bags = [[columns[term] for term in row if term in columns] for row in terms]
    device, centre = features.device, features.mean(0)

    def summed(rows: Sequence[int], table: Tensor) -> Tensor:
        indices = torch.tensor([column for row in rows for column in bags[row]], dtype=torch.long)
        offsets = torch.tensor([0, *accumulate(len(bags[row]) for row in rows)][:-1])
        return F.embedding_bag(indices.to(device), table, offsets.to(device), mode="sum")

    identity = torch.eye(max(len(columns), 1), device=device)
    gram, moments = _RIDGE * identity, features.new_zeros(len(identity), len(centre))
    for start in range(0, len(pictured), _ROWS_AT_ONCE):
        present = summed(pictured[start : start + _ROWS_AT_ONCE], identity)
        gram += present.T @ present
        moments += present.T @ (features[start : start + _ROWS_AT_ONCE] - centre)
    return centre + summed(range(len(captions)), torch.linalg.solve(gram, moments).contiguous())


def _terms(caption: str) -> list[str]:
    """Pairs of words too, since "red shirt" and "red ball" look different."""
    words = words_of(caption.casefold())
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))
