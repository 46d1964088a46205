"""Which words of a translation a reference bears out."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

import regex

_OUTER_PUNCTUATION = regex.compile(r"^\p{P}+|\p{P}+$")


def right_words(words: Sequence[str], reference: str) -> list[bool]:
    """Return, for each word, whether the reference has it, ignoring case and outer punctuation.

    Order is free, but each word of the reference vouches for one word only: the one that lines up
    with it, if any. It is a proxy: a synonym counts as wrong.
    """
    given = [_key(word) for word in words]
    expected = [_key(word) for word in reference.split()]
    right = [False] * len(given)
    unused = Counter(expected)
    for start, _, size in SequenceMatcher(None, given, expected, False).get_matching_blocks():
        right[start : start + size] = [True] * size
        unused.subtract(given[start : start + size])
    for position, key in enumerate(given):
        if not right[position] and unused[key] > 0:
            right[position] = True
            unused[key] -= 1
    return right


def _key(word: str) -> str:
    word = unicodedata.normalize("NFC", word).casefold().replace("’", "'")
    return _OUTER_PUNCTUATION.sub("", word) or word
