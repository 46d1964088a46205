"""A required term, written after its source words for a model to read (Dinu et al. 2019).

    Two ¦ wine glasses ⟪ das Weinglas ⟫ stand on a chest ⟪ die Truhe ⟫.

Spaces set the signs off, so that a term has the same subwords as in the translation.
"""

import re
from collections.abc import Sequence

from ugmmt.languages import facts_of

SIGNS = "¦⟪⟫"

_TERM = re.compile("¦ | ⟪ [^⟪⟫]* ⟫")
_FEWEST_TO_LEARN_FROM = 0.01


def with_article(target: str, gender: str | None, language: str) -> str:
    """An article tells the model the gender."""
    article = facts_of(language).gender_marks.get(gender or "")
    return f"{article} {target}" if article else target


def with_term(phrase: str, target: str, gender: str | None, language: str) -> str:
    """A bar shows where a phrase of several words begins."""
    bar = "" if phrase.isalpha() else "¦ "
    return f"{bar}{phrase} ⟪ {with_article(target, gender, language)} ⟫"


def without_terms(text: str) -> str:
    return _TERM.sub("", text)


def teach_terms(sources: Sequence[str]) -> bool:
    """Return whether enough training sources hold a term for a model to learn to read them."""
    count = sum(without_terms(source) != source for source in sources if "⟪" in source)
    return count >= max(1, _FEWEST_TO_LEARN_FROM * len(sources))
