"""Scoring given translations, with and without their pictures."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ugmmt.backends.neural.batches import Pictures, batches, has_picture
from ugmmt.backends.neural.decoded import Decoded
from ugmmt.backends.neural.logit_statistics import logit_chunks, summarise
from ugmmt.nn.interface import OutputLayer, TextOnlyPass, TranslationModel


@torch.inference_mode()
def force(
    model: TranslationModel,
    sources: Sequence[Sequence[int]],
    targets: Sequence[Sequence[int]],
    pictures: Pictures = None,
) -> list[Decoded]:
    layer = model.output_layer()
    scored: dict[int, Decoded] = {}
    for sentences, batch in batches(model, sources, targets, pictures):
        states = model.states(batch, TextOnlyPass())
        for sentence, figures in zip(
            sentences, _figures(states.multimodal, batch.targets, layer), strict=True
        ):
            scored[sentence] = Decoded(list(targets[sentence]), *figures)
        if states.text_only is None:
            continue
        text_only = _figures(states.text_only, batch.targets[: batch.pictured_rows], layer)
        for sentence, figures in zip(sentences, text_only, strict=False):
            if has_picture(model, pictures, sentence):
                scored[sentence].text_only_log_probability = figures[0]
                scored[sentence].text_only_uncertainty = figures[1]
    return [scored[sentence] for sentence in range(len(sources))]


def _figures(states: Tensor, targets: Tensor, layer: OutputLayer) -> list[np.ndarray]:
    """For each row, [4, tokens]: log-probability, u, entropy and the top log-probability."""
    real = targets >= 0
    tokens = targets[real]
    parts = []
    for chunk, logits in logit_chunks(states[real], layer):
        figures = summarise(logits)
        chosen = logits.gather(1, tokens[chunk, None]).squeeze(1)
        figures[:, 0] = chosen - figures[:, 0]
        parts.append(figures)
    ends = real.sum(1).cumsum(0).cpu().numpy()
    return np.split(torch.cat(parts).cpu().numpy().T, ends[:-1], axis=1)
