"""The words of a sentence as the checks see them, and what a check reports."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import regex

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:['’]\p{L}[\p{L}\p{M}]*+)*+")
_APOSTROPHE = regex.compile("['’]")
_MARKS = regex.compile(r"\p{Mn}")
_IRREGULAR = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
# As people type them in a hurry.
_BARE_NEGATIVE = regex.compile(r"(do|does|did|is|are|was|were|has|have|had|[cw]ould|should)nt")
_MOST_NAMED = 4
_MOST_LETTERS_NAMED = 40


class Token(NamedTuple):
    text: str
    """As it is written. Both tokens of "isn't" have the whole word."""
    key: str
    """In lower case."""
    start: int


class Failure(NamedTuple):
    """A check that a translation failed."""

    check: str
    message: str
    """The reason for review. `{source}` and `{target}` stand for the words."""
    source: tuple[str, ...] = ()
    target: tuple[str, ...] = ()

    def reason(self) -> str:
        """The pages mark what stands in straight quotes, so those are for source words alone."""
        return self.message.format(
            source=_listed(self.source, '"{}"'), target=_listed(self.target, "“{}”")
        )


class Outcome(NamedTuple):
    """What an exact check found."""

    failures: list[Failure]
    source: str = ""
    target: str = ""
    """The words of each side that it has accounted for, which need no other counterpart."""


def missing(check: str, words: Iterable[str]) -> Failure:
    named = tuple(dict.fromkeys(words))
    verb = "is" if len(named) == 1 else "are"
    return Failure(check, f"{{source}} {verb} missing from the translation.", named)


def added(check: str, words: Iterable[str]) -> Failure:
    named = tuple(dict.fromkeys(words))
    verb = "has" if len(named) == 1 else "have"
    return Failure(check, f"{{target}} {verb} no counterpart in the source.", (), named)


def tokenise(text: str, language: str) -> list[Token]:
    tokens = []
    for found in _WORD.finditer(text):
        word, start = found[0], found.start()
        if language == "en":
            tokens += [Token(word, key, start) for key in _english(word.lower().replace("’", "'"))]
            continue
        for piece in _APOSTROPHE.split(word):
            tokens.append(Token(piece, piece.lower(), start))
            start += len(piece) + 1
    return tokens


def unaccented(word: str) -> str:
    return word if word.isascii() else _MARKS.sub("", unicodedata.normalize("NFD", word))


def _english(word: str) -> list[str]:
    if word.endswith("n't"):
        return [_IRREGULAR.get(word[:-3], word[:-3] or "is"), "not"]
    if word in ("cannot", "cant"):
        return ["can", "not"]
    if word.endswith("nt") and _BARE_NEGATIVE.fullmatch(word):
        return [word[:-2], "not"]
    return word.split("'")


def _listed(words: tuple[str, ...], quoted: str) -> str:
    shown = [quoted.format(word[:_MOST_LETTERS_NAMED]) for word in words[:_MOST_NAMED]]
    if len(words) > _MOST_NAMED:
        shown.append(f"{len(words) - _MOST_NAMED} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
