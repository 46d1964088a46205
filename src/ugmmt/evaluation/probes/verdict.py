"""From the measurements to a plain answer: does the model use its picture?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# With enough sentences any difference is significant, so a lead must also be large.
LOG_PROBABILITY_LEAD = 0.02
ACCURACY_LEAD = 0.10
FEWEST_SENTENCES = 20


@dataclass(frozen=True)
class _Lead:
    """How far the right picture is ahead on one measure, with its 95% interval."""

    words: str
    matters_from: float
    value: float
    low: float
    high: float


def verdict(report: Mapping[str, Any]) -> dict[str, str]:
    """Say "yes" if any lead is both significant and large, "no" if none can be large."""
    leads = _leads(report)
    if shown := [lead for lead in leads if lead.low > 0 and lead.value >= lead.matters_from]:
        return answer("yes", f"The model uses its picture: {_listed(shown)}.")
    if not leads:
        return answer(
            "unclear",
            f"It cannot be told: that takes {FEWEST_SENTENCES} sentences with pictures that "
            "the model can use.",
        )
    if open_leads := [lead for lead in leads if lead.high >= lead.matters_from]:
        return answer("unclear", f"It cannot be told from so few sentences: {_listed(open_leads)}.")
    return answer("no", f"The model makes no real use of its picture: {_listed(leads)}.")


def answer(uses_picture: str, text: str) -> dict[str, str]:
    return {"uses_picture": uses_picture, "text": text}


def _leads(report: Mapping[str, Any]) -> list[_Lead]:
    leads = []
    pictures = report["pictures"]
    scored = pictures and pictures["conditions"]["wrong"]["right_minus_this"]
    if scored and pictures["sentences"] >= FEWEST_SENTENCES:
        # Merely being upset by a wrong picture, or by none, is no use of the right one.
        lead, rival = min(
            (pictures["conditions"]["wrong"]["right_minus_this"], "a wrong one"),
            (pictures["conditions"]["none"]["right_minus_this"], "none"),
            key=lambda compared: compared[0]["value"],
        )
        words = f"the right picture scores {lead['value']:+z.3f} in log-probability against {rival}"
        leads.append(_Lead(words, LOG_PROBABILITY_LEAD, **lead))
    for kind, hidden in (report["hidden_words"] or {}).items():
        if hidden and hidden["sentences"] >= FEWEST_SENTENCES:
            lead = hidden["right_minus_wrong"]
            words = f"the right picture gains {100 * lead['value']:.1f} points on hidden {kind}"
            leads.append(_Lead(words, ACCURACY_LEAD, **lead))
    if (pairs := report["contrastive"]) and pairs["pictures_used"] >= FEWEST_SENTENCES:
        lead = {key: share - 0.5 for key, share in pairs["accuracy"].items()}
        words = f"contrastive accuracy is {100 * lead['value']:+z.1f} points from chance"
        leads.append(_Lead(words, ACCURACY_LEAD, **lead))
    if (senses := report.get("senses")) and senses["rows"] >= FEWEST_SENTENCES:
        lead = senses["right_minus_other"]
        words = f"the right picture gains {100 * lead['value']:.1f} points on ambiguous nouns"
        leads.append(_Lead(words, ACCURACY_LEAD, **lead))
    return leads


def _listed(leads: list[_Lead]) -> str:
    return "; ".join(lead.words for lead in leads)
