"""`evaluate`: how well a model translates a split, and whether another does better."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sacrebleu.metrics import CHRF

from ugmmt.data.prepared import PreparedData
from ugmmt.errors import UgmmtError
from ugmmt.evaluation.metrics import scores
from ugmmt.evaluation.metrics.significance import paired_bootstrap
from ugmmt.evaluation.ranking import rank_lines
from ugmmt.evaluation.trial import Trial, raised_uncertainty
from ugmmt.text.moses import paper_tokenise
from ugmmt.translator import Translator


def evaluate(
    translator: Translator,
    data: PreparedData | str | Path,
    split: str = "val",
    *,
    against: Translator | None = None,
    beam: int = 5,
    acceptable_chrf: float = 50,
) -> dict[str, Any]:
    """Translate the split as users' text is translated, and return the scores, ready for JSON."""
    trial = Trial.open(translator, data, split)
    rival = Trial.open(against, data, split) if against else None
    if rival and (rival.source, rival.target) != (trial.source, trial.target):
        raise UgmmtError(
            f"A {trial.source}-{trial.target} model cannot be compared with a "
            f"{rival.source}-{rival.target} one. Give --against a model of the same pair."
        )
    notes = list(trial.notes)
    results = trial.translate(beam=beam)
    translations = [result.translation for result in results]
    if failed := [result.error for result in results if result.error]:
        notes.append(f"{len(failed):,} row(s) had errors and count as they came out: {failed[0]}")
    if not scores.has_meteor():
        notes.append("METEOR is left out: it needs NLTK. Install ugmmt[meteor].")

    raised = raised_uncertainty(trial.pictured().score())
    report = {
        "split": split,
        "source": trial.source,
        "target": trial.target,
        "beam": beam,
        **trial.coverage(),
        "errors": len(failed),
        "scores": {name: asdict(score) for name, score in _scores(trial, translations).items()},
        "raised_uncertainty": raised and raised.interval(),
        "ranking": rank_lines(results, trial.references, acceptable_chrf),
        "against": None,
        "notes": notes,
    }
    if rival:
        theirs = [result.translation for result in rival.translate(beam=beam)]
        report["against"] = {**rival.coverage(), "scores": _compare(trial, translations, theirs)}
        notes += [f"The other model: {note}" for note in rival.notes]
    return report


def _as_in_the_paper(trial: Trial, *texts: Sequence[str]) -> list[Sequence[str]]:
    if trial.tokenised:
        return list(texts)
    return [paper_tokenise(t, trial.target) for t in texts]


def _scores(trial: Trial, translations: Sequence[str]) -> dict[str, scores.Score]:
    found = {} if trial.tokenised else {"bleu": scores.bleu(translations, trial.references)}
    found["chrf"] = scores.chrf(translations, trial.references)
    tokenised = _as_in_the_paper(trial, translations, trial.references)
    found["paper_bleu"] = scores.paper_bleu(*tokenised)
    if scores.has_meteor():
        found["meteor"] = scores.meteor(*tokenised)
    return found


def _compare(trial: Trial, ours: Sequence[str], theirs: Sequence[str]) -> dict[str, Any]:
    texts: list[Sequence[str]] = [theirs, ours, trial.references]
    tests = {
        "bleu": (scores.bleu_metric(), None if trial.tokenised else texts),
        "chrf": (CHRF(), texts),
        "paper_bleu": (scores.bleu_metric(tokenised=True), _as_in_the_paper(trial, *texts)),
    }
    compared = {}
    for name, (metric, given) in tests.items():
        if given:
            other, model = paired_bootstrap(given[:2], given[2], metric)
            compared[name] = {
                "model": model.interval(),
                "other": other.interval(),
                "difference": model.value - other.value,
                "p_value": model.p_value,
                "signature": model.signature,
            }
    return compared
