"""The finished model that a run stores."""

from pathlib import Path
from typing import Any

import numpy as np

from ugmmt.data.prepared import PreparedData
from ugmmt.nn.interface import TranslationModel
from ugmmt.nn.saving import StoredModel, save_model
from ugmmt.progress import note
from ugmmt.quality.picture_match import FEWEST_PICTURES, Matcher, fit_matcher
from ugmmt.text.inline_terms import teach_terms, without_terms
from ugmmt.text.lexicon import Lexicon
from ugmmt.training.inheriting import inherited_lexicon
from ugmmt.training.settings import Settings


def store_model(
    model: TranslationModel,
    data: PreparedData,
    settings: Settings,
    facts: dict[str, Any],
    folder: Path,
) -> None:
    stored = StoredModel(
        model,
        # A backbone knows far more words than its fine-tuning data holds.
        lexicon=None if settings.backbone else _lexicon_to_share(data, settings),
        retrieval=data.retrieval_index() if settings.fusion == "rmmt" else None,
        training=facts | {"settings": settings.of_the_result()},
        takes_terms=teach_terms(data.split("train").texts[data.source]) and not data.paper,
    )
    save_model(stored, folder, int8=settings.int8_weights)
    if settings.fusion not in ("none", "rmmt") and not data.paper:
        # The model is whole on disk by now, and nothing that goes wrong here may fail its run.
        try:
            add_matcher(data, folder)
        except Exception as error:
            note(f"The model is saved, but will not notice swapped pictures ({error!r}).")


def _lexicon_to_share(data: PreparedData, settings: Settings) -> Lexicon | None:
    """A model folder is passed on to others, unlike the data that it was trained on."""
    if (lexicon := Lexicon.load(data.folder)) is None:
        return None
    texts = data.split("train").texts
    sources = map(without_terms, texts[data.source])
    lexicon = lexicon.without_private_words(sources, texts[data.target])
    inherited = inherited_lexicon(settings.start_from, data) if settings.start_from else None
    return lexicon.joined(inherited) if inherited else lexicon


def add_matcher(data: PreparedData, folder: Path) -> Matcher | None:
    """Fit a matcher on the training rows and, if it works, save it in a model's folder."""
    train = data.split("train")
    rows = np.flatnonzero(train.picture_rows >= 0)
    if len(rows) < FEWEST_PICTURES or (features := data.features()) is None:
        return None
    captions = [train.texts[data.source][row] for row in rows]
    matcher = fit_matcher(captions, train.picture_rows[rows], features)
    if matcher is not None:
        matcher.save(folder)
    return matcher
