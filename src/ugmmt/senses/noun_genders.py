"""A glossary term's gender, by analogy with the inventory's terms. It brings the right article."""

from collections import Counter, defaultdict
from functools import cache

from ugmmt.languages import facts_of
from ugmmt.senses.inventory import Inventory

_LONGEST_ENDING = 8
_LEAST_SHARE = 0.7


def gender_of(term: str, language: str) -> str | None:
    """Return the gender of the known nouns that end most like this one, if they agree.

    A German compound has its last part's gender, and most endings have one of their own. In French
    nothing shows that a term is a noun, so only known ones get a gender.
    """
    facts = facts_of(language)
    if not facts.gender_marks or not (head := _head(term, language)):
        return None
    genders, word = _by_ending(language), f" {head.lower()}"
    lengths = range(min(len(word), _LONGEST_ENDING), 0, -1) if facts.compounds else ()
    for ending in (word, *(word[-length:] for length in lengths)):
        if counts := genders.get(ending):
            ((gender, count),) = counts.most_common(1)
            return gender if count >= _LEAST_SHARE * counts.total() else None
    return None


def _head(term: str, language: str) -> str:
    words = term.split() or [""]
    if facts_of(language).head_first:
        return words[0]
    return words[-1] if words[-1][:1].isupper() and words[-1][-1].islower() else ""


@cache
def _by_ending(language: str) -> dict[str, Counter[str]]:
    """A whole word's key begins with a space."""
    genders: dict[str, Counter[str]] = defaultdict(Counter)
    for term, gender in Inventory.load().singular_terms(language).items():
        word = f" {_head(term, language).lower()}"
        for ending in {word, *(word[-length:] for length in range(1, _LONGEST_ENDING + 1))}:
            genders[ending][gender] += 1
    return genders
