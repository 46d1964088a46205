"""Hide a colour or a noun in the source: does the picture bring it back in the translation?"""

from dataclasses import replace
from typing import Any

import numpy as np

from ugmmt.evaluation.metrics.significance import mean_interval
from ugmmt.evaluation.probes.controls import with_wrong_pictures, without_pictures
from ugmmt.evaluation.trial import Trial
from ugmmt.text.visual_words import COLOURS, NOUNS, Concept, masked, mentions, names


def probe_hidden_words(trial: Trial, *, lower_case: bool = False, beam: int = 5) -> dict[str, Any]:
    """Return, for colours and for nouns, how often the translation names the hidden word.

    A kind is None if no pictured sentence has a case of it. With `lower_case`, the sentences are
    typed in lower case. The trial must have at least two different pictures.
    """
    right = trial.pictured()
    conditions = {
        "right": right,
        "wrong": with_wrong_pictures(right),
        "none": without_pictures(right),
    }
    return {
        "colours": _accuracy(conditions, COLOURS, lower_case, beam),
        "nouns": _accuracy(conditions, NOUNS, lower_case, beam),
    }


def hidden_cases(trial: Trial, concepts: tuple[Concept, ...]) -> list[tuple[int, Concept, str]]:
    """Return each (row, concept, source with that one word hidden).

    The reference must name the concept, and the rest of the source must not give it away.
    """
    cases = []
    for row, (source, reference) in enumerate(zip(trial.sources, trial.references, strict=True)):
        for mention in mentions(source, trial.source, concepts):
            concept = mention.concept
            text = masked(source, [(mention.start, mention.end)], trial.source)
            if names(concept, reference, trial.target) and not names(concept, text, trial.source):
                cases.append((row, concept, text))
    return cases


def _accuracy(
    conditions: dict[str, Trial], concepts: tuple[Concept, ...], lower_case: bool, beam: int
) -> dict[str, Any] | None:
    cases = hidden_cases(conditions["right"], concepts)
    if not cases:
        return None
    rows, hidden, texts = zip(*cases, strict=True)
    sources = [text.lower() if lower_case else text for text in texts]
    found = {}
    for name, trial in conditions.items():
        results = replace(trial.rows(rows), sources=sources).translate(beam)
        named = [
            names(c, r.translation, trial.target) for c, r in zip(hidden, results, strict=True)
        ]
        found[name] = np.array(named, dtype=float)
    found["right_minus_wrong"] = found["right"] - found["wrong"]
    return {
        "cases": len(cases),
        "sentences": len(set(rows)),
        **{name: mean_interval(values, rows).interval() for name, values in found.items()},
    }
