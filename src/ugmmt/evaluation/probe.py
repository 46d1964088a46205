"""`probe`: does a model use its picture, and does its uncertainty mean anything?"""

from pathlib import Path
from typing import Any

from ugmmt.data.prepared import PreparedData
from ugmmt.evaluation.probes.contrastive import ContrastiveSet, probe_contrastive
from ugmmt.evaluation.probes.controls import distinct_pictures
from ugmmt.evaluation.probes.hidden import probe_hidden_words
from ugmmt.evaluation.probes.pictures import probe_pictures
from ugmmt.evaluation.probes.uncertainty import probe_uncertainty
from ugmmt.evaluation.probes.verdict import answer, verdict
from ugmmt.evaluation.trial import Trial
from ugmmt.progress import note
from ugmmt.text.visual_words import LANGUAGES
from ugmmt.translator import Translator


def probe(
    translator: Translator,
    data: PreparedData | str | Path,
    split: str = "val",
    *,
    lower_case: bool = False,
    contrastive: str | Path | None = None,
    beam: int = 5,
) -> dict[str, Any]:
    """Run every probe that applies, and return the results with a verdict, ready for JSON."""
    trial = Trial.open(translator, data, split)
    notes = list(trial.notes)
    report: dict[str, Any] = {"split": split, **trial.coverage(), "lower_case": lower_case}
    report |= {"pictures": None, "hidden_words": None, "contrastive": None}
    if contrastive is not None:
        note("Scoring the contrastive set.")
        cases = ContrastiveSet.read(contrastive, trial.source, trial.target)
        report["contrastive"] = probe_contrastive(translator, cases)

    if len(distinct_pictures(trial)) > 1:
        note("Translating with the right picture, a wrong one, noise and none.")
        report["pictures"] = probe_pictures(trial, beam)
        if trial.retrieved:
            notes.append("No word is hidden: RMMT's pictures were retrieved by the whole sentence.")
        elif not {trial.source, trial.target} <= set(LANGUAGES):
            notes.append(f"No word is hidden: the word lists cover only {', '.join(LANGUAGES)}.")
        else:
            note("Hiding colours and nouns.")
            report["hidden_words"] = probe_hidden_words(trial, lower_case=lower_case, beam=beam)
    note("Judging the uncertainty.")
    report["uncertainty"] = probe_uncertainty(trial, beam)

    blind = answer("no", "The model does not use a picture: it reads text alone.")
    fuses = translator.backend.feature_width
    return report | {"notes": notes, "verdict": verdict(report) if fuses else blind}
