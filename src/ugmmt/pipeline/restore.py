"""Putting the protected spans back among the backend's words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ugmmt.passage import Part, Passage


def restore(passages: Sequence[Passage]) -> list[Passage]:
    return [replace(each, parts=tuple(map(restored, each.parts))) for each in passages]


def restored(part: Part) -> Part:
    written = part.hypothesis.words if part.hypothesis else []
    starts = [0, *accumulate(steps for _, steps in written)]
    final = part.sentence.restore([word for word, _ in written])
    words = [
        (text, [step for n in numbers for step in range(starts[n], starts[n + 1])])
        for text, numbers in final.words
    ]
    return replace(part, words=words, lost=final.lost)
