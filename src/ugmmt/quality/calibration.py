"""A model's calibration, and its file in the model's folder."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np

from ugmmt.errors import UgmmtError
from ugmmt.quality.domain import Vocabulary
from ugmmt.quality.estimator import Estimator
from ugmmt.quality.regression import Regression, Term
from ugmmt.quality.word_confidence import WordModel
from ugmmt.store.files import read_versioned, write_versioned

FILE_NAME = "calibration.json"
_VERSION = 2


@dataclass(frozen=True)
class Calibration:
    estimator: Estimator | None
    """None if there were too few rows to fit one."""
    threshold: float | None
    """A line with less confidence is flagged. None flags every line."""
    fitted_on: list[str] = field(default_factory=list)
    """A short digest of each row that the estimator has seen, and so cannot be certified on."""
    report: dict[str, Any] = field(default_factory=dict)
    """What `calibrate` found, for whoever reads the file."""
    failed_attempts: int = 0
    """How often in a row no threshold could be certified. Each makes the next test stricter."""

    def save(self, folder: Path) -> None:
        content: dict[str, Any] = {"threshold": self.threshold, "report": self.report}
        content["failed_attempts"] = self.failed_attempts
        if (estimator := self.estimator) is not None:
            vocabulary = estimator.vocabulary
            content["estimator"] = {
                "words": estimator.words and _described_words(estimator.words),
                "lines": _described(estimator.lines),
                "grave_errors": estimator.grave_errors and _described(estimator.grave_errors),
                "usual_rare_share": vocabulary.usual_rare_share,
                "vocabulary": None if vocabulary.is_the_models else " ".join(vocabulary.sources),
            }
        content["fitted_on"] = " ".join(self.fitted_on)
        write_versioned(folder / FILE_NAME, "calibration", _VERSION, content)

    @classmethod
    def load(cls, folder: Path | None, vocabulary: Vocabulary | None) -> Self | None:
        """Return the folder's calibration, if any. `vocabulary` is that of the model's lexicon."""
        if folder is None or not (path := folder / FILE_NAME).exists():
            return None
        stored = read_versioned(path, "calibration", _VERSION)
        try:
            threshold = None if stored["threshold"] is None else float(stored["threshold"])
            estimator = (
                _estimator(stored["estimator"], vocabulary) if "estimator" in stored else None
            )
            attempts = max(int(stored.get("failed_attempts", 0)), 0)
            return cls(
                estimator, threshold, stored["fitted_on"].split(), stored["report"], attempts
            )
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise UgmmtError(
                f"{path} is damaged ({error!r}). Delete it, and run `ugmmt calibrate` again."
            ) from error


def _estimator(stored: dict[str, Any], vocabulary: Vocabulary | None) -> Estimator:
    if stored["vocabulary"] is not None:
        vocabulary = Vocabulary(dict.fromkeys(stored["vocabulary"].split(), 1))
    if vocabulary is None:
        raise ValueError("the lexicon that it was made with is missing")
    if not (0 < (share := stored["usual_rare_share"]) < 1 or vocabulary.is_open):
        raise ValueError(f"{share} is no share")
    words = stored["words"] and _word_model(stored["words"])
    grave_errors = _regression(stored["grave_errors"]) if stored.get("grave_errors") else None
    vocabulary = replace(vocabulary, usual_rare_share=share)
    return Estimator(vocabulary, words, _regression(stored["lines"]), grave_errors)


def _described_words(words: WordModel) -> dict[str, Any]:
    record_of = words.track_records.__getitem__
    groups = groupby(sorted(words.track_records, key=record_of), record_of)
    records = {str(value): " ".join(keys) for value, keys in groups}
    return _described(words.regression) | {"track_records": records}


def _word_model(stored: dict[str, Any]) -> WordModel:
    groups = stored["track_records"].items()
    records = {key: float(value) for value, keys in groups for key in keys.split()}
    return WordModel(_regression(stored), records)


def _described(regression: Regression) -> dict[str, Any]:
    return {"bias": regression.bias, "terms": regression.terms}


def _regression(stored: dict[str, Any]) -> Regression:
    terms = {name: Term(*map(float, term)) for name, term in stored["terms"].items()}
    if not np.isfinite([stored["bias"], *np.ravel(list(terms.values()))]).all():
        raise ValueError("a weight is not finite")
    return Regression(terms, stored["bias"])
