"""Words that a model pieced together from subwords, and that its training text lacks.

A small model is often sure of them, and chrF hardly minds a few wrong letters.
"""

from collections.abc import Container

from ugmmt.passage import Passage
from ugmmt.text.lexicon import words_of

# With richer inflection, or with no spaces, most right words would be new too.
LANGUAGES = ("de", "fr", "en")
_STEM_LETTERS = 4


def made_up_words(passage: Passage, known: Container[str]) -> list[str]:
    """Return those that neither the source nor a term explains. `known` is case-folded."""
    if passage.given is not None:
        return []
    found = []
    for part in passage.parts:
        source = set(words_of(part.sentence.text.casefold()))
        stems = tuple(
            word[:_STEM_LETTERS] for term in part.terms for word in words_of(term.target.casefold())
        )
        found += [
            word
            for written, steps in part.words
            if steps
            for word in words_of(written)
            if (folded := word.casefold()) not in known
            and folded not in source
            and not folded.startswith(stems)
        ]
    return found
