"""Giving each sentence the term base's hints, and the sentence that its pronouns look back to."""

from collections.abc import Sequence
from dataclasses import replace

from ugmmt.backends.base import Sentence
from ugmmt.passage import Passage
from ugmmt.senses.antecedents import antecedent
from ugmmt.senses.term_base import TermBase


def add_hints(term_base: TermBase, passages: Sequence[Passage], target: str) -> list[Passage]:
    return [_hinted(term_base, passage, target) for passage in passages]


def _hinted(term_base: TermBase, passage: Passage, target: str) -> Passage:
    texts = [part.sentence.text for part in passage.parts]
    parts = [
        replace(part, hints=term_base.hints(part.sentence.text, target, passage.style.software))
        for part in passage.parts
    ]
    for number, part in enumerate(parts):
        if (found := antecedent(texts, number)) is not None:
            earlier = parts[found]
            context = Sentence(texts[found], terms=earlier.terms, hints=earlier.hints)
            parts[number] = replace(part, context=context)
    return replace(passage, parts=tuple(parts))
