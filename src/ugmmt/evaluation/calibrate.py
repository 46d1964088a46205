"""`calibrate`: from judged rows to a model folder with a confidence and a review threshold."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ugmmt.errors import UgmmtError
from ugmmt.evaluation.metrics.confidence import auroc, calibration_error
from ugmmt.evaluation.metrics.scores import sentence_chrf
from ugmmt.evaluation.model_copy import model_copy
from ugmmt.evaluation.trial import Trial
from ugmmt.passage import Passage
from ugmmt.pipeline.record import record_of
from ugmmt.progress import progress
from ugmmt.quality.calibration import Calibration
from ugmmt.quality.domain import Vocabulary
from ugmmt.quality.estimator import Estimator, Verdict
from ugmmt.quality.guarantee import certify, fewest_lines, rows_needed
from ugmmt.quality.regression import sigmoid
from ugmmt.records import Translation
from ugmmt.translator import Translator

MOST_ROWS = 50_000
REFIT_FROM = 1000
FEWEST_TO_FIT = 100
_MOST_FITTED = 2000
_CHRF_SOFTNESS = 6.0
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Judged:
    """A row with an `ok`, a `reference`, or both. Then `ok` decides."""

    text: str
    picture: Any = None
    translation: str | None = None
    """What is judged. None stands for the model's own translation."""
    ok: bool | None = None
    reference: str | None = None


@dataclass(frozen=True)
class Report:
    risk: float
    acceptable_chrf: float
    rows: int
    errors: int
    """Rows that were refused, or whose picture could not be read."""
    fitted_on: int
    """0 if the confidence is as it was."""
    certified_on: int
    seen_before: int
    """Rows left out because the confidence was fitted on them."""
    threshold: float | None = None
    rows_needed: int | None = None
    """If there is no threshold: about how many rows would give one. None if no number would."""
    # The rest is measured on the certifying rows.
    acceptable: int = 0
    passed: int = 0
    passed_unacceptable: int = 0
    auroc: float | None = None
    log_probability_auroc: float | None = None
    calibration_error: float | None = None


@dataclass(frozen=True)
class _Case:
    passage: Passage
    record: Translation
    verdict: Verdict

    @property
    def digest(self) -> str:
        pair = f"{self.record.source}\0{self.record.translation}"
        return hashlib.sha256(pair.encode(errors="replace")).hexdigest()[:6]


def validation_rows(translator: Translator, data: Path) -> tuple[Translator, list[Judged]]:
    """Return a prepared folder's validation rows, and the translator set to read them."""
    trial = Trial.open(translator, data, "val")
    rows = zip(trial.sources, trial.pictures, trial.references, strict=True)
    return trial.translator, [Judged(text, picture, reference=ref) for text, picture, ref in rows]


def calibrate(
    translator: Translator,
    rows: Sequence[Judged],
    out: Path,
    *,
    risk: float = 0.1,
    acceptable_chrf: float = 50.0,
    beam: int = 5,
) -> Report:
    """Write the model to `out`, calibrated on `rows`, which must be a random sample."""
    if not 0.001 <= risk <= 0.99:
        raise UgmmtError(f"--risk is a share from 0.001 to 0.99, such as 0.1 for 10%, not {risk}.")
    if not 0 < acceptable_chrf <= 100:
        raise UgmmtError(f"--acceptable-chrf is above 0 and at most 100, not {acceptable_chrf}.")
    if len(rows) > MOST_ROWS:
        raise UgmmtError(
            f"There are {len(rows):,} judged rows; the limit is {MOST_ROWS:,}. "
            "Take a random sample of them: a few thousand are plenty."
        )
    with model_copy(translator.backend, out) as folder:
        cases = _cases(translator, rows, acceptable_chrf, beam)
        errors = sum(case.record.error is not None for case in cases)
        if not (cases := [case for case in cases if case.passage.scores()]):
            raise UgmmtError("No judged row has a text that the model could translate. Check them.")
        calibration, fitted, certifying = _divide_and_fit(translator, cases)
        unused = len(cases) - fitted - len(certifying)
        report = Report(risk, acceptable_chrf, len(cases), errors, fitted, len(certifying), unused)
        report = _certified(translator, calibration.estimator, certifying, report)
        replace(calibration, threshold=report.threshold, report=asdict(report)).save(folder)
    return report


def _cases(
    translator: Translator, rows: Sequence[Judged], acceptable_chrf: float, beam: int
) -> list[_Case]:
    decoded: dict[int, tuple[Passage, Translation]] = {}
    with progress("Calibrating", len(rows)) as advance:
        for given in (False, True):
            numbers = [n for n, row in enumerate(rows) if (row.translation is not None) == given]
            for start in range(0, len(numbers), _ROWS_AT_ONCE):
                chunk = {n: rows[n] for n in numbers[start : start + _ROWS_AT_ONCE]}
                texts = [row.text for row in chunk.values()]
                pictures = [row.picture for row in chunk.values()]
                if given:
                    translations = [row.translation or "" for row in chunk.values()]
                    found = translator.pipeline.score(texts, translations, pictures)
                else:
                    found = translator.pipeline.translate(texts, pictures, beam)
                decoded.update(
                    zip(chunk, zip(found, map(record_of, found), strict=True), strict=True)
                )
                advance(len(chunk))
    return [
        _Case(*decoded[n], _verdict(row, decoded[n][1].translation, acceptable_chrf))
        for n, row in enumerate(rows)
    ]


def _verdict(row: Judged, translation: str, acceptable_chrf: float) -> Verdict:
    if row.ok is not None:
        return Verdict(row.ok, float(row.ok), row.reference or (translation if row.ok else None))
    if not row.reference:
        raise UgmmtError(f"{row.text[:40]!r} has neither an ok nor a reference. Leave it out.")
    (chrf,) = sentence_chrf([translation], [row.reference])
    grade = float(sigmoid(np.array((chrf - acceptable_chrf) / _CHRF_SOFTNESS)))
    return Verdict(chrf >= acceptable_chrf, grade, row.reference)


def _divide_and_fit(
    translator: Translator, cases: list[_Case]
) -> tuple[Calibration, int, list[_Case]]:
    """Return the calibration so far, how many rows it was fitted on now, and those to certify."""
    earlier = translator.pipeline.assessor.calibration or Calibration(None, None)
    if earlier.estimator is not None and len(cases) < REFIT_FROM:
        seen, fresh = Counter(earlier.fitted_on), []
        for case in cases:
            seen[case.digest] -= 1
            if seen[case.digest] < 0:
                fresh.append(case)
        return earlier, 0, fresh
    if len(cases) < FEWEST_TO_FIT:
        return earlier, 0, cases
    shuffled = [cases[n] for n in np.random.default_rng(0).permutation(len(cases))]
    count = min(len(cases) // 2, _MOST_FITTED)
    fitting, passages = shuffled[:count], [case.passage for case in shuffled[:count]]
    vocabulary = translator.pipeline.assessor.vocabulary or Vocabulary.of_sentences(
        part.sentence.text for passage in passages for part in passage.parts
    )
    earlier_words = earlier.estimator.words if earlier.estimator else None
    estimator = Estimator.fit(passages, [c.verdict for c in fitting], vocabulary, earlier_words)
    return Calibration(estimator, None, [case.digest for case in fitting]), count, shuffled[count:]


def _certified(
    translator: Translator, estimator: Estimator | None, cases: list[_Case], report: Report
) -> Report:
    # Half of the rows go to the fit, and at best half of the others pass.
    at_least = max(FEWEST_TO_FIT, 4 * fewest_lines(report.risk))
    if estimator is None or not cases:
        return replace(report, certified_on=0, rows_needed=at_least)
    # With a threshold of 0, the lines that are flagged are those that always will be.
    assessor = replace(translator.pipeline.assessor, calibration=Calibration(estimator, 0.0))
    records = assessor.assess([case.passage for case in cases], [case.record for case in cases])
    confidences = np.array([record.confidence for record in records], float)
    log_probabilities = np.array([record.log_probability for record in records], float)
    standing = np.where([bool(record.review) for record in records], -1.0, confidences)
    acceptable = np.array([case.verdict.acceptable for case in cases])

    threshold = certify(standing, acceptable, report.risk)
    passed = acceptable[:0] if threshold is None else acceptable[standing >= threshold]
    needed = rows_needed(standing, acceptable, report.risk) if threshold is None else None
    return replace(
        report,
        threshold=threshold,
        rows_needed=needed and _with_rows_to_fit(needed, bool(report.fitted_on)),
        acceptable=int(acceptable.sum()),
        passed=len(passed),
        passed_unacceptable=int((~passed).sum()),
        auroc=auroc(confidences, acceptable),
        log_probability_auroc=auroc(log_probabilities, acceptable),
        calibration_error=calibration_error(confidences, acceptable),
    )


def _with_rows_to_fit(certifying: int, must_fit: bool) -> int:
    fits = must_fit or certifying >= REFIT_FROM
    return certifying + fits * min(certifying, _MOST_FITTED)
