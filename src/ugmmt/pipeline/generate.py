"""Asking the backend for translations, or for the scores of given ones."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ugmmt.backends.base import BaseBackend, Hypothesis, Sentence
from ugmmt.backends.steering import Generate, generate_with_terms
from ugmmt.passage import Part, Passage, translatable, with_parts
from ugmmt.text.source import as_scored

Waiting = Sequence[tuple[Passage, Part]]


def generate(backend: BaseBackend, passages: Sequence[Passage], beam: int) -> list[Passage]:
    waiting = translatable(passages)
    best = [found[0] for found in candidates(backend, waiting, beam, 1)]
    return with_parts(passages, adopt(backend, waiting, best))


def force(backend: BaseBackend, passages: Sequence[Passage]) -> list[Passage]:
    waiting = translatable(passages)
    scored = _score(backend, waiting, [part.given for _, part in waiting])
    pairs = zip(waiting, scored, strict=True)
    return with_parts(passages, (replace(part, hypothesis=each) for (_, part), each in pairs))


def candidates(
    backend: BaseBackend, waiting: Waiting, beam: int, count: int
) -> list[list[Hypothesis]]:
    """Return up to `count` translations of each part, best first."""
    return _ask(backend, waiting, lambda sentences: backend.generate(sentences, beam, count))


def runners_up(backend: BaseBackend, waiting: Waiting, beam: int) -> list[list[Hypothesis]]:
    """Return what a beam search finds for each part, best first and perhaps unscored."""
    return _ask(backend, waiting, lambda sentences: backend.search(sentences, beam))


def _ask(backend: BaseBackend, waiting: Waiting, generate: Generate) -> list[list[Hypothesis]]:
    sentences = [passage.request(part) for passage, part in waiting]
    # Equal sentences are translated once, and so read the same.
    keys = [_key(backend, each) for each in sentences]
    distinct = dict(zip(keys, sentences, strict=True))
    found = generate_with_terms(backend, list(distinct.values()), generate) if distinct else []
    return list(map(dict(zip(distinct, found, strict=True)).__getitem__, keys))


def _key(backend: BaseBackend, sentence: Sentence) -> Hashable:
    picture = id(sentence.picture) if backend.feature_width else None
    context = sentence.context and _key(backend, sentence.context)
    return sentence.text, sentence.terms, sentence.tags, picture, sentence.style, context


def adopt(backend: BaseBackend, waiting: Waiting, chosen: Sequence[Hypothesis]) -> list[Part]:
    """Give each part its hypothesis, with the scores that `force` would give its final text.

    So a runner-up is scored, and one with a stray placeholder is scored without it.
    """
    chosen = list(chosen)
    texts = [as_scored(p.sentence, each.text) for (_, p), each in zip(waiting, chosen, strict=True)]
    stale = [n for n, each in enumerate(chosen) if each.scores is None or each.text != texts[n]]
    if stale:
        excesses = backend.too_long([texts[n] for n in stale], target=True)
        stale = [n for n, excess in zip(stale, excesses, strict=True) if not excess]
    scored = _score(backend, [waiting[n] for n in stale], [texts[n] for n in stale])
    for number, hypothesis in zip(stale, scored, strict=True):
        if hypothesis.text == texts[number] and hypothesis.scores is not None:
            chosen[number] = replace(hypothesis, cut_off=chosen[number].cut_off)
    return [replace(part, hypothesis=each) for (_, part), each in zip(waiting, chosen, strict=True)]


def _score(backend: BaseBackend, waiting: Waiting, texts: Sequence[str]) -> list[Hypothesis]:
    sentences = [passage.request(part) for passage, part in waiting]
    return backend.score(sentences, texts) if sentences else []
