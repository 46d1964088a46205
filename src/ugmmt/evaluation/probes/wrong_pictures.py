"""What changes when a whole sentence gets a wrong picture, noise or none."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from statistics import fmean
from typing import Any

import numpy as np

from ugmmt.backends.neural.backend import NeuralBackend
from ugmmt.evaluation.metrics.scores import bleu_metric
from ugmmt.evaluation.metrics.significance import mean_interval, paired_bootstrap
from ugmmt.evaluation.probes.controls import with_noise, with_wrong_pictures, without_pictures
from ugmmt.evaluation.probes.mismatch import probe_mismatches
from ugmmt.evaluation.trial import Trial, raised_uncertainty
from ugmmt.nn.fusion import gate_openings


def probe_pictures(trial: Trial, beam: int = 5) -> dict[str, Any]:
    """Compare the four conditions on the pictured sentences, and their BLEU on the whole split.

    The trial must have at least two different pictures.
    """
    pictured = trial.pictured()
    conditions = {
        "right": pictured,
        "wrong": with_wrong_pictures(pictured),
        "noise": with_noise(pictured),
        "none": without_pictures(pictured),
    }
    translated = {name: condition.translate(beam) for name, condition in conditions.items()}
    texts = {name: [r.translation for r in results] for name, results in translated.items()}
    report = {name: {"bleu": bleu} for name, bleu in _bleu(texts, pictured).items()}

    right = None
    for name, condition in conditions.items():
        with _gate_openings(trial) as openings:
            scored = condition.score()
        log_probability = np.array([result.log_probability for result in scored], dtype=float)
        right = log_probability if right is None else right
        # A row that was refused has no figure under any picture.
        known = ~np.isnan(right - log_probability)
        raised, lead = raised_uncertainty(scored), (right - log_probability)[known]
        report[name] |= {
            "log_probability": _interval(log_probability[known]),
            "right_minus_this": None if name == "right" else _interval(lead),
            "raised_uncertainty": raised and raised.interval(),
            "gate_opening": fmean(openings) if openings else None,
        }

    bare = trial.rows(row for row, picture in enumerate(trial.pictures) if picture is None)
    rest = [result.translation for result in bare.translate(beam)]
    whole = _bleu(
        {name: texts[name] + rest for name in ("right", "wrong", "none")},
        trial.rows(np.argsort([picture is None for picture in trial.pictures], kind="stable")),
    )
    return {
        "sentences": len(pictured),
        "conditions": report,
        "whole_split_bleu": whole,
        "mismatches": probe_mismatches(
            pictured, conditions["wrong"], translated["right"], translated["wrong"]
        ),
    }


def _interval(values: np.ndarray) -> dict[str, float] | None:
    """A user's backend may give no scores."""
    return mean_interval(values).interval() if len(values) else None


def _gate_openings(trial: Trial) -> AbstractContextManager[list[float]]:
    backend = trial.translator.backend
    return gate_openings(backend.model) if isinstance(backend, NeuralBackend) else nullcontext([])


def _bleu(texts: Mapping[str, Sequence[str]], trial: Trial) -> dict[str, Any]:
    """Each condition's BLEU, with the p-value of its difference from the first."""
    results = paired_bootstrap(
        list(texts.values()), trial.references, bleu_metric(trial.tokenised, trial.target)
    )
    return {name: vars(result) for name, result in zip(texts, results, strict=True)}
