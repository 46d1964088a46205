"""The words of a source sentence, and the dictionary forms that they may have."""

import re

from ugmmt.languages import facts_of

WORD = re.compile(r"⟦\d+⟧|<mask>|[^\W_]+|[^\w\s-]")
"""A hyphen counts as a space, so that "T-shirt" is "T shirt". Any other mark is a word."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = word_set(
    "a an the this that these those my your his her its our their some any no each every "
    "another two three four five six several many both"
)
PREPOSITIONS = word_set(
    "of in on at with without for from by near under over above below behind beside between "
    "into onto through across along around against to off up down out inside outside next"
)
AFTER_A_NOUN = PREPOSITIONS | word_set(
    "is are was were has have had will would can could may might must should do does did and or "
    "but that which who whose where when while as if because so here there now today again too "
    "also not together alone"
)
NEVER_MODIFY = AFTER_A_NOUN | word_set("i you he she it we they")
FUNCTION_WORDS = NEVER_MODIFY | DETERMINERS

_IRREGULAR = {
    **{"mice": "mouse", "feet": "foot", "teeth": "tooth", "geese": "goose", "lice": "louse"},
    **{"children": "child", "oxen": "ox", "dice": "die", "cacti": "cactus", "people": "person"},
}
_SHORTEST_SINGULAR = 3


def singulars(word: str, language: str) -> list[str]:
    """Return what a lower-case word may be the plural of, the likeliest first."""
    if language == "en":
        if word in _IRREGULAR:
            return [_IRREGULAR[word]]
        if word.endswith("ss") or word == "news":
            return []
    found = [
        word.removesuffix(plural) + singular
        for plural, singular in facts_of(language).plural_endings
        if word.endswith(plural)
    ]
    if language == "en" and not re.search(r"(?:[sxzo]|[cs]h)es\Z", word):
        found = [each for each in found if each + "es" != word]  # "planes" is not "plan".
    return [each for each in found if len(each) >= _SHORTEST_SINGULAR]
