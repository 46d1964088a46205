"""RMMT's retrieval, done once for every row of a corpus."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch

from ugmmt.data.joining import Joined
from ugmmt.errors import UgmmtError
from ugmmt.vision.retrieval import RetrievalIndex


@dataclass(frozen=True)
class Retrieval:
    lines: np.ndarray
    """[indexed] int: the indexed pictures' lines among the features."""
    keys: np.ndarray
    """[indexed, width] float16: the retriever's view of them."""
    found: dict[str, np.ndarray]
    """By split, [rows, 5] int: lines among the features."""


def retrieve(
    fused: Joined,
    seen: Joined,
    held_out: set[str],
    captions: Mapping[str, list[str]],
    retriever: str,
    device: torch.device,
) -> Retrieval:
    """Index the training pictures that have both `fused` features and `seen`, the retriever's."""
    assert fused.features is not None and seen.features is not None
    if max(fused.features.ndim, seen.features.ndim) > 2:
        raise UgmmtError("Retrieval takes one vector a picture, not a grid. Pool the patches.")
    key_of = {
        line: key
        for line, key in zip(fused.lines["train"], seen.lines["train"], strict=True)
        if line >= 0 and key >= 0 and fused.names[line] not in held_out
    }
    if not key_of:
        raise UgmmtError(
            "There is nothing to retrieve: it takes training pictures that no validation or test "
            "row shows. Add some, or prepare without retrieval."
        )
    lines, keys = np.array(list(key_of)), seen.features[list(key_of.values())]
    names = [fused.names[line] for line in lines]
    index = RetrievalIndex(retriever, names, keys, fused.features[lines])
    every_caption = [text for texts in captions.values() for text in texts]
    positions = index.search(every_caption, device, whole_corpus=True)
    ends = np.cumsum([len(texts) for texts in captions.values()])
    found = np.split(lines[positions], ends[:-1])
    return Retrieval(lines, keys, dict(zip(captions, found, strict=True)))
