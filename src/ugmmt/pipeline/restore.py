"""Putting the protected spans back among the backend's words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ugmmt.passage import Part, Passage
from ugmmt.text import restoring
from ugmmt.text.marks import UNKNOWN


class _Doubt(str):
    """A doubt about one hypothesis, which goes when the part is restored with another."""


def restore(passages: Sequence[Passage]) -> list[Passage]:
    return [replace(each, parts=tuple(map(restored, each.parts))) for each in passages]


def restored(part: Part) -> Part:
    written = part.hypothesis.words if part.hypothesis else []
    starts = [0, *accumulate(steps for _, steps in written)]
    spelt, unwritable = _spelt(part, [word for word, _ in written])
    final = restoring.restore(part.sentence, spelt)
    words = [
        (text, [step for n in numbers for step in range(starts[n], starts[n + 1])])
        for text, numbers in final.words
    ]
    others = [doubt for doubt in part.doubts if not isinstance(doubt, _Doubt)]
    doubts = (*others, *map(_Doubt, [*unwritable, *final.doubts]))
    return replace(part, words=words, lost=final.lost, doubts=doubts)


def _spelt(part: Part, words: list[str]) -> tuple[list[str], list[str]]:
    """Return the words without the unknown-token mark, and a doubt for each that had one."""
    if not any(UNKNOWN in word for word in words):
        return words, []
    spelt = [word.replace(UNKNOWN, "") for word in words]
    if part.given:
        given = part.given.split()
        return given if len(given) == len(words) else spelt, []
    if UNKNOWN in part.sentence.text:
        return words, []
    return spelt, [
        f'The model cannot write a character of "{word.replace(UNKNOWN, "_")}", and left it out.'
        for word in words
        if UNKNOWN in word
    ]
