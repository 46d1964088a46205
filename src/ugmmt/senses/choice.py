"""Weighing the picture against the text: the picture decides only what the text leaves open."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ugmmt.senses.ambiguity import Ambiguity
from ugmmt.senses.context import ALLOWED, OPEN, support, translator_signals
from ugmmt.unit import Part

PICTURE_LEAD = 1.5
"""The log-odds by which a picture must prefer another option before that is tried."""
_PRIORS_WEIGHT = 0.5
_HOPELESS = ALLOWED - 1
"""From a support this low, the translator's scores seldom save a sense."""
DOUBTED_BELOW = 0.5
_UNSURE = 0.1, 0.6
"""Between these probabilities a word may have a close rival. A lower one is a person's choice."""
_CLOSE = 0.5
"""Two meanings within these log-odds both stay likely."""


class Rival(NamedTuple):
    """The sentence translated with another option, and how that compares with the draft."""

    part: Part
    in_context: float
    """Its log-likelihood, less the draft's."""
    out_of_context: float | None
    """The same in a sentence that says nothing, if the draft has an option to compare with."""


class Decision(NamedTuple):
    option: int | None
    """None to keep a draft that has none of the options."""
    chosen_by: Literal["picture", "text", "glossary"]
    runners_up: tuple[int | None, ...] = ()
    """Other readings that stay likely, the best first."""


@dataclass
class Question:
    ambiguity: Ambiguity
    evidence: np.ndarray
    """The picture's, for each option. All 0 without a picture."""
    probability: float
    """Of the draft's word, by the translator."""
    is_familiar: bool = True
    """Whether the translator has met the noun often enough to have a word of its own for it."""
    signals: dict[str, float] = field(default_factory=dict)
    """What the source says of the `shown` option."""
    rivals: dict[int, Rival] = field(default_factory=dict)

    @property
    def lead(self) -> np.ndarray:
        """The picture's log-odds for each option against the draft."""
        options, taken = self.ambiguity.options, self.ambiguity.taken
        if taken is None and not self.is_familiar:
            return self.evidence
        # A draft with none of the options has some other word for the usual sense.
        priors = np.array([option.prior or 1 / len(options) for option in options])
        odds = self.evidence + _PRIORS_WEIGHT * np.log(priors) * self.evidence.any()
        return odds - odds[priors.argmax() if taken is None else taken]

    @property
    def shown(self) -> int | None:
        """The option that the picture clearly prefers to the draft's, if any."""
        best = int(self.lead.argmax())
        return best if self.lead[best] > PICTURE_LEAD else None

    @property
    def picture_agrees(self) -> bool:
        if (taken := self.ambiguity.taken) is None or len(self.evidence) < 2:
            return False
        return bool(self.evidence[taken] - np.delete(self.evidence, taken).max() > PICTURE_LEAD)

    @property
    def is_confirmed(self) -> bool:
        """Whether the picture shows the very noun that the translator wrote in doubt."""
        is_doubted = self.probability < DOUBTED_BELOW
        return is_doubted and self.ambiguity.heads_a_phrase and self.picture_agrees

    def worth_trying(self, weigh_text_alone: bool) -> list[int]:
        """Most nouns cost nothing: the translator is sure, and the picture has no objection."""
        options, taken = self.ambiguity.options, self.ambiguity.taken
        others = [n for n in range(len(options)) if n != taken]
        if not others or self.picture_agrees:
            return []
        if self.shown is not None:
            return [self.shown] if support(self.signals) > _HOPELESS else []
        if self.ambiguity.from_glossary:
            return others
        if weigh_text_alone and taken is not None and _UNSURE[0] < self.probability < _UNSURE[1]:
            return [max(others, key=lambda n: options[n].prior)]
        return []

    def may_adopt(self, option: int) -> bool:
        return option == self.shown or self.ambiguity.from_glossary

    def decide(self, weigh_text_alone: bool) -> Decision:
        """A small model's scores show which words it has met, not what a sentence allows."""
        ambiguity, taken = self.ambiguity, self.ambiguity.taken
        if (shown := self.shown) is not None and shown in self.rivals:
            signals = self.all_signals(shown) if weigh_text_alone else self.signals
            return self._against_the_picture(shown, support(signals))
        odds = {taken: 0.0} | {n: r.in_context + self.lead[n] for n, r in self.rivals.items()}
        best, *others = sorted(odds, key=odds.__getitem__, reverse=True)
        close = [n for n in others if n is not None and odds[best] - odds[n] < _CLOSE]
        if len(ambiguity.options) == 1:
            return Decision(best, "glossary")
        if not ambiguity.from_glossary and best != taken:
            return Decision(taken, "text", (best,))  # Search had its reasons. A person decides.
        return Decision(best, "picture" if self.picture_agrees else "text", tuple(close))

    def all_signals(self, shown: int) -> dict[str, float]:
        _, in_context, out_of_context = self.rivals[shown]
        return self.signals | translator_signals(in_context, out_of_context)

    def _against_the_picture(self, shown: int, allowed: float) -> Decision:
        """The text wins where it settles the word. Where it only leans, a person is asked."""
        if allowed < ALLOWED:
            return Decision(self.ambiguity.taken, "text", (shown,) * (ALLOWED - allowed < _CLOSE))
        return Decision(shown, "picture", (self.ambiguity.taken,) * (allowed < OPEN))
