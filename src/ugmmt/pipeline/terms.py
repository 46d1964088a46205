"""Giving each sentence its glossary terms, and checking that they and its du or Sie arrived."""

from collections.abc import Sequence
from dataclasses import replace

from ugmmt.backends.base import Term
from ugmmt.backends.steering import missing_terms
from ugmmt.languages import misaddresses
from ugmmt.passage import Part, Passage
from ugmmt.senses.glossary import Glossary
from ugmmt.senses.noun_genders import gender_of
from ugmmt.text.restoring import SourceSentence


def apply_glossary(
    glossary: Glossary | None, passages: Sequence[Passage], target: str
) -> list[Passage]:
    if glossary is None:
        return list(passages)
    return [
        replace(each, parts=tuple(_with_terms(glossary, part, target) for part in each.parts))
        for each in passages
    ]


def check_terms(passages: Sequence[Passage]) -> list[Passage]:
    return [
        replace(each, parts=tuple(map(_checked, each.parts)))
        if any(part.terms for part in each.parts)
        else each
        for each in passages
    ]


def check_address(passages: Sequence[Passage], target: str) -> list[Passage]:
    def checked(passage: Passage, part: Part) -> Part:
        informal = passage.style.informal
        if not misaddresses(part.sentence.text, part.translation, target, informal):
            return part
        doubt = f"The translation addresses the reader {'in' * (not informal)}formally."
        return replace(part, doubts=(*part.doubts, doubt))

    return [replace(p, parts=tuple(checked(p, part) for part in p.parts)) for p in passages]


def _with_terms(glossary: Glossary, part: Part, target: str) -> Part:
    sentence = _uncovered(glossary, part.sentence)
    matches = glossary.find(sentence.text)
    return replace(
        part,
        sentence=sentence,
        terms=tuple(
            _term(sentence.text, match.start, match.end, match.targets[0], target)
            for match in matches
        ),
        term_options=tuple(match.targets for match in matches),
    )


def _term(text: str, start: int, end: int, term: str, target: str) -> Term:
    """A name that is kept needs no gender, and a plural's term may be a plural itself."""
    source = text[start:end]
    needs_none = term == source or (source.endswith("s") and not source.endswith("ss"))
    return Term(start, end, term, None if needs_none else gender_of(term, target))


def _uncovered(glossary: Glossary, sentence: SourceSentence) -> SourceSentence:
    """Put back the names and numbers that are part of a term, as in "Zephyr 2"."""
    if not sentence.text:
        name = sentence.before.text
        changes = sentence.names and any(name not in each.targets for each in glossary.find(name))
        return SourceSentence(name) if changes else sentence
    marked = [span for span in sentence.spans if span.mark and span.mark in sentence.text]
    typed, places = sentence.text, []
    for span in sorted(marked, key=lambda span: sentence.text.index(span.mark)):
        start = typed.index(span.mark)
        typed = typed.replace(span.mark, span.text, 1)
        places.append((span, start, start + len(span.text)))
    matches = [
        match
        for match in (glossary.find(typed) if marked else [])
        if match.targets != (typed[match.start : match.end],)
    ]
    text, spans = sentence.text, list(sentence.spans)
    for span, start, end in places:
        if any(match.start <= start and end <= match.end for match in matches):
            text = text.replace(span.mark, span.text, 1)
            spans.remove(span)
    return replace(sentence, text=text, spans=tuple(spans))


def _checked(part: Part) -> Part:
    doubts = [
        f'The term “{term.target}” for "{part.sentence.text[term.start : term.end]}" is not in '
        "the translation."
        for term in missing_terms(part.terms, part.translation)
    ]
    return replace(part, doubts=(*part.doubts, *doubts))
