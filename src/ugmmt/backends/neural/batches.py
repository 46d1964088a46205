"""Sentences to decode, in batches of like length."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ugmmt.nn.batch import Batch, Examples, one_a_row
from ugmmt.nn.batching import by_size
from ugmmt.nn.interface import TranslationModel
from ugmmt.nn.ragged import Ragged

Pictures = Sequence[np.ndarray | None] | None
"""For each sentence: None, one picture's features [width], or [pictures or patches, width]."""

_TOKENS_A_BATCH = {"cpu": 2048, "cuda": 32768}
_USUAL_WIDTH = 256


def has_picture(model: TranslationModel, pictures: Pictures, sentence: int) -> bool:
    return bool(model.info.feature_width) and bool(pictures) and pictures[sentence] is not None  # type: ignore[index]


def batches(
    model: TranslationModel,
    sources: Sequence[Sequence[int]],
    targets: Sequence[Sequence[int]] | None,
    pictures: Pictures,
    beam: int = 1,
) -> Iterator[tuple[np.ndarray, Batch]]:
    """Yield each batch with the numbers of its sentences."""
    if not sources:
        return
    features, picture_rows = _feature_table(model, pictures, len(sources))
    examples = Examples(
        Ragged.of(sources),
        Ragged.of(targets or [[model.rules.end]] * len(sources)),
        np.tile(model.rules.prefix, (len(sources), 1)),
        picture_rows,
    )
    # Wider models and beams take smaller batches, so that memory stays about the same.
    load = max(model.output_layer().weight.size(1) / _USUAL_WIDTH, 1) * max(beam / 5, 1)
    pictured = examples.pictured()
    for group in by_size(examples.sizes(), int(_TOKENS_A_BATCH[model.device.type] / load)):
        group = group[np.argsort(~pictured[group], kind="stable")]
        yield group, one_a_row(examples.take(group), model.rules.pad, features, model.device)


def _feature_table(
    model: TranslationModel, pictures: Pictures, count: int
) -> tuple[torch.Tensor | None, np.ndarray]:
    given = {
        sentence: np.atleast_2d(pictures[sentence])  # type: ignore[index, arg-type]
        for sentence in range(count)
        if has_picture(model, pictures, sentence)
    }
    most = max(map(len, given.values()), default=1)
    rows = np.full((count, most), 0 if model.info.zeros_for_no_picture else -1)
    table = [np.zeros((1, model.info.feature_width), np.float32)]
    used = 1
    for sentence, features in given.items():
        # No fusion counts a line that repeats the one before it.
        rows[sentence] = used + np.minimum(np.arange(most), len(features) - 1)
        table.append(features)
        used += len(features)
    return torch.from_numpy(np.concatenate(table, dtype=np.float32)).to(model.device), rows
