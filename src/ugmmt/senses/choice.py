"""Weighing the picture against the text: the picture decides only what the text leaves open."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ugmmt.backends.base import Hypothesis
from ugmmt.senses.ambiguity import Ambiguity

PICTURE_LEAD = 1.5
"""The log-odds by which a picture must prefer another option before that is tried."""
_MOST_FROM_A_PICTURE = 6.0
"""No picture outweighs a sentence that is clear."""
_HABIT = 0.15
"""The weight of the translator's habits, beside that of what the sentence adds to them."""
_UNSURE_BELOW = 0.6
_CLOSE = 1.0
"""Two meanings within these log-odds both stay likely."""


class Rival(NamedTuple):
    """The sentence translated with another option, and how that compares with the draft."""

    hypothesis: Hypothesis
    in_context: float
    """Its log-likelihood, less the draft's."""
    out_of_context: float
    """The same in a sentence that says nothing."""


class Decision(NamedTuple):
    option: int | None
    """None to keep a draft that has none of the options."""
    chosen_by: Literal["picture", "text", "glossary"]
    runner_up: int | None = None
    """Another option that stays likely."""


@dataclass
class Question:
    ambiguity: Ambiguity
    evidence: np.ndarray
    """The picture's, for each option. All 0 without a picture."""
    probability: float
    """Of the draft's word, by the translator."""
    rivals: dict[int, Rival] = field(default_factory=dict)

    @property
    def lead(self) -> np.ndarray:
        """The picture's log-odds for each option against the draft."""
        taken = self.ambiguity.taken
        return self.evidence - (0 if taken is None else self.evidence[taken])

    @property
    def picture_agrees(self) -> bool:
        others = np.delete(self.lead, self.ambiguity.taken or 0)
        return self.ambiguity.taken is not None and len(others) > 0 and others.max() < -PICTURE_LEAD

    def worth_trying(self, weigh_text_alone: bool) -> list[int]:
        """Most nouns cost nothing: the translator is sure, and the picture has no objection."""
        options, taken = self.ambiguity.options, self.ambiguity.taken
        others = [n for n in range(len(options)) if n != taken]
        if not others or self.picture_agrees:
            return []
        if self.lead[best := max(others, key=self.lead.__getitem__)] > PICTURE_LEAD:
            return [best]
        if self.ambiguity.from_glossary:
            return others
        if weigh_text_alone and taken is not None and self.probability < _UNSURE_BELOW:
            return [max(others, key=lambda n: options[n].prior)]
        return []

    def decide(self) -> Decision:
        ambiguity = self.ambiguity
        odds = {ambiguity.taken: 0.0} | {n: self._log_odds(n) for n in self.rivals}
        best, *others = sorted(odds, key=odds.__getitem__, reverse=True)
        close = next((n for n in others if n is not None and odds[best] - odds[n] < _CLOSE), None)
        if best != ambiguity.taken and best is not None and self.lead[best] > PICTURE_LEAD:
            return Decision(best, "picture", close)
        if len(ambiguity.options) == 1:
            return Decision(best, "glossary")
        if not ambiguity.from_glossary and best != ambiguity.taken:
            best, close = ambiguity.taken, best  # Search had its reasons. A person decides.
        return Decision(best, "picture" if self.picture_agrees else "text", close)

    def _log_odds(self, option: int) -> float:
        rival, lead = self.rivals[option], float(self.lead[option])
        if lead <= PICTURE_LEAD:
            return rival.in_context + lead
        added = min(rival.in_context - rival.out_of_context, 0)
        return min(lead, _MOST_FROM_A_PICTURE) + added + _HABIT * rival.out_of_context
