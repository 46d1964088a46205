"""The words of a source sentence, and the dictionary forms that they may have."""

import re

WORD = re.compile(r"⟦\d+⟧|<mask>|[^\W_]+|[^\w\s-]")
"""A hyphen counts as a space, so that "T-shirt" is "T shirt". Any other mark is a word."""

_IRREGULAR = {
    **{"mice": "mouse", "feet": "foot", "teeth": "tooth", "geese": "goose", "lice": "louse"},
    **{"children": "child", "oxen": "ox", "dice": "die", "cacti": "cactus", "people": "person"},
}
_PLURALS = {
    "en": (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man")),
    "de": (("n", ""), ("e", ""), ("en", ""), ("er", ""), ("ern", ""), ("s", ""), ("es", "")),
    "fr": (("s", ""), ("x", ""), ("aux", "al")),
}
_OTHER_PLURALS = (("s", ""), ("es", ""))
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
        for plural, singular in _PLURALS.get(language, _OTHER_PLURALS)
        if word.endswith(plural)
    ]
    if language == "en" and not re.search(r"(?:[sxzo]|[cs]h)es\Z", word):
        found = [each for each in found if each + "es" != word]  # "planes" is not "plan".
    return [each for each in found if len(each) >= _SHORTEST_SINGULAR]
