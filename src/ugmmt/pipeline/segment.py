"""Splitting texts into sentences, with the spans that must not change set aside."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ugmmt.backends.base import BaseBackend, Style
from ugmmt.errors import UgmmtError
from ugmmt.languages import is_informal
from ugmmt.passage import Part, Passage, translatable
from ugmmt.text.moses import paper_tokenise
from ugmmt.text.notation import Notation
from ugmmt.text.sentence import SourceSentence, Span
from ugmmt.text.source import read_source

_SIGNS_OF_TOKENISING = re.compile(r"&(?:apos|quot|amp|lt|gt);| [.,!?](?: |$)")


def segment(
    backend: BaseBackend,
    texts: Sequence[str],
    translations: Sequence[str] | None = None,
    verbatim: bool = False,
    style: Style = Style(),
) -> list[Passage]:
    """With `verbatim`, each text is one sentence, exactly as the backend reads it."""
    given = [None] * len(texts) if translations is None else translations
    # A model with no placeholders reads the numbers, and writes them its own way.
    localises = backend.placeholders and backend.source == "en" and not backend.paper
    notation = Notation(*backend.locales, style.software) if localises else None
    passages = [
        replace(
            _passage(backend, text, each, verbatim, notation), style=_style(backend, style, each)
        )
        for text, each in zip(texts, given, strict=True)
    ]
    passages = _refuse_overlong(backend, passages, target=False)
    return passages if translations is None else _refuse_overlong(backend, passages, target=True)


def _style(backend: BaseBackend, asked: Style, translation: str | None) -> Style:
    """A given translation shows its own form of address."""
    if not backend.takes_hints:
        return Style()
    return (
        asked._replace(informal=is_informal(translation, backend.target)) if translation else asked
    )


def _passage(
    backend: BaseBackend,
    text: str,
    translation: str | None,
    verbatim: bool,
    notation: Notation | None,
) -> Passage:
    if verbatim or (backend.paper and _is_tokenised(text)):
        share = translation or ""
        if share and not verbatim and not _is_tokenised(share):
            (share,) = paper_tokenise([share], backend.target)
        parts = (Part(SourceSentence(text), share),) if text.strip() else ()
        return Passage(text, parts, given=translation)
    try:
        source = read_source(
            text,
            backend.source,
            backend.lexicon,
            backend.placeholders,
            backend.locales[1],
            backend.unreadable,
            notation,
        )
        if translation is None:
            pairs = [(sentence, "") for sentence in source.sentences]
        else:
            pairs = source.split_translation(translation)
    except UgmmtError as error:
        return Passage(text, given=translation, error=str(error))
    if backend.paper:
        pairs = [_in_the_papers_form(backend, *pair) for pair in pairs]
    return Passage(text, tuple(Part(*pair) for pair in pairs), source.join, given=translation)


def _in_the_papers_form(
    backend: BaseBackend, sentence: SourceSentence, share: str
) -> tuple[SourceSentence, str]:
    """Such a model copies no stand-in, so it gets none. Their spans are reported as lost."""
    text, *forms = paper_tokenise(
        [sentence.without_marks(sentence.text), *(span.text for span in sentence.spans)],
        backend.source,
    )
    spans = tuple(
        Span(span.text if span.mark else form)
        for span, form in zip(sentence.spans, forms, strict=True)
    )
    share = sentence.without_marks(share)
    if share and not _is_tokenised(share):
        (share,) = paper_tokenise([share], backend.target)
    return replace(sentence, text=text, spans=spans, tags=(), quotes=None, escapes={}), share


def _refuse_overlong(backend: BaseBackend, passages: list[Passage], target: bool) -> list[Passage]:
    parts = translatable(passages)
    texts = [part.given if target else part.sentence.text for _, part in parts]
    excesses = backend.too_long(texts, target=target) if texts else []
    errors = {
        id(passage): f"A sentence of the {'translation' if target else 'text'} {excess}. "
        "Split it into shorter sentences."
        for (passage, _), excess in zip(parts, excesses, strict=True)
        if excess
    }
    return [replace(p, parts=(), error=errors[id(p)]) if id(p) in errors else p for p in passages]


def _is_tokenised(text: str) -> bool:
    """Tokenising the paper's own files again would escape their escapes."""
    return text == text.lower() and bool(_SIGNS_OF_TOKENISING.search(text))
