"""What a sentence says about the sense that its picture shows.

There are two witnesses: SigLIP's text tower, and the translator's own scores. A translator finds a
rare term unlikely in any sentence. Only what the sentence adds to that is evidence, so each term is
also scored in a sentence that says nothing.
"""

import numpy as np

from ugmmt.languages import facts_of
from ugmmt.senses.ambiguity import Ambiguity, Option
from ugmmt.senses.evidence import Captions, likeliest_sense
from ugmmt.senses.inventory import Inventory
from ugmmt.senses.words import FUNCTION_WORDS, WORD

# They point at a thing, and say nothing of what it is.
POINTING = frozenset(
    "photo photograph picture image close look see show shows what why how s".split()  # noqa: SIM905
)
_SAY_NOTHING = FUNCTION_WORDS | POINTING
# A logistic regression on sentences that settle a meaning, against ones that leave it open.
_BIAS, _FIT, _LIKENESS = 2.0, 38.0, 10.0
_MOST_FIT = 0.02


def says_more(text: str, ambiguity: Ambiguity) -> bool:
    """Return whether the sentence has any other word that could settle the noun's meaning."""
    rest = WORD.findall(f"{text[: ambiguity.start]} {text[ambiguity.end :]}".lower())
    return any(word.isalpha() and word not in _SAY_NOTHING for word in rest)


def sentence_support(
    text: str,
    ambiguity: Ambiguity,
    shown: int,
    picture: np.ndarray,
    inventory: Inventory,
    captions: Captions,
) -> float:
    """Return the log-odds that the sentence allows the option which the picture shows.

    A sentence about another sense fits the picture worse than the bare noun does, and lies nearer
    to that sense's vector.
    """
    sentence, noun = captions([text, f"the {ambiguity.lemma}."])
    fit = min(float((sentence - noun) @ picture), _MOST_FIT)
    sense = likeliest_sense(ambiguity.options[shown], picture)
    others = [s for n, each in enumerate(ambiguity.options) if n != shown for s in each.senses]
    if sense is None or not others:
        return _BIAS + _FIT * fit
    whitened = inventory.whitened(np.stack([sentence, *(s.vector for s in (sense, *others))]))
    own, *rest = whitened[1:] @ whitened[0]
    return _BIAS + _FIT * fit + _LIKENESS * float(own - max(rest))


def neutral_pair(ambiguity: Ambiguity, option: Option, target: str) -> tuple[str, str]:
    """Return a source that leaves the meaning open, and its translation with the option."""
    facts = facts_of(target)
    if option.gender is None or not facts.pointing:
        return ambiguity.lemma, option.term
    is_plural = option.gender == "p"
    elided = not is_plural and facts.elides(option.term)
    article = facts.elided_article if elided else f"{facts.definite_articles[option.gender]} "
    translation = facts.pointing["many" if is_plural else "one"].format(article + option.term)
    return f"Here is the {ambiguity.lemma}.", translation
