"""Getting required terms into the translation, whether or not the backend has learnt to read them.

Where a term is missing, its source word is replaced by something that the backend does translate
predictably, and the term takes that thing's place in the result.
"""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ugmmt.backends.base import BaseBackend, Hint, Hypothesis, Sentence, Term
from ugmmt.backends.terms import find_term
from ugmmt.languages import facts_of

Generate = Callable[[Sequence[Sentence]], list[list[Hypothesis]]]
Substitute = tuple[str, str]
"""What stands in the source, and a pattern for what the backend makes of it."""

_VOWELS = "aeiou"


def generate_with_terms(
    backend: BaseBackend, sentences: Sequence[Sentence], generate: Generate
) -> list[list[Hypothesis]]:
    found = generate(sentences)
    for substitute in (_proxy_noun, _placeholder_or_term, _code_word):
        attempts = {
            n: substitutes
            for n, sentence in enumerate(sentences)
            if missing_terms(sentence.terms, found[n][0].text)
            and (substitutes := _substitutes(backend, sentence, substitute))
        }
        if not attempts:
            continue
        rewritten = [_rewritten(sentences[n], attempts[n]) for n in attempts]
        for n, again in zip(attempts, generate(rewritten), strict=True):
            terms = sentences[n].terms
            again = [_with_terms(each, terms, attempts[n]) for each in again]
            before = missing_terms(terms, found[n][0].text)
            if len(missing_terms(terms, again[0].text)) < len(before):
                found[n] = again
    return found


def missing_terms(terms: Sequence[Term], translation: str) -> list[Term]:
    return [term for term in terms if find_term(term.target, translation) is None]


def _substitutes(
    backend: BaseBackend,
    sentence: Sentence,
    substitute: Callable[[BaseBackend, Term, str], Substitute | None],
) -> list[Substitute] | None:
    found, taken = [], sentence.text
    for term in sentence.terms:
        if (each := substitute(backend, term, taken)) is None:
            return None
        found.append(each)
        taken += f" {each[0]}"
    return found


def _proxy_noun(backend: BaseBackend, term: Term, taken: str) -> Substitute | None:
    """An everyday noun of the term's gender brings the right articles."""
    kind, facts = term.gender or "", facts_of(backend.target)
    if kind != "p" and facts.elides(term.target):
        kind += ", elided"
    proxy = facts.proxy_nouns.get(kind) if backend.source == "en" else None
    if proxy is None or proxy[0].rstrip("s") in taken.lower():
        return None
    # The term is given in the singular, and nothing here could inflect it.
    plural = kind != "p" and re.search(r"[^su]s\Z", taken[term.start : term.end])
    return None if plural else (proxy[0], rf"\b{proxy[1]}\b")


def _placeholder_or_term(backend: BaseBackend, term: Term, taken: str) -> Substitute:
    """A backend with no placeholders usually copies a word that is in the target language."""
    mark = next((mark for mark in backend.placeholders if mark not in taken), term.target)
    return mark, re.escape(mark)


def _code_word(backend: BaseBackend, term: Term, taken: str) -> Substitute:
    """Any translator copies what looks like a product's code."""
    code = next(code for n in itertools.count(1) if (code := f"X{n}") not in taken)
    return code, rf"\b{code}\b"


def _rewritten(sentence: Sentence, substitutes: Sequence[Substitute]) -> Sentence:
    text, hints = sentence.text, sentence.hints
    pairs = sorted(zip(sentence.terms, substitutes, strict=True), key=lambda pair: -pair[0].start)
    for term, (word, _) in pairs:
        article = r"\1n " if word[0].lower() in _VOWELS else r"\1 "
        head = re.sub(r"\b([Aa])n? \Z", article, text[: term.start]) + word
        text, shift = head + text[term.end :], len(head) - term.end
        hints = (
            *(hint for hint in hints if hint.end <= term.start),
            *(
                Hint(h.start + shift, h.end + shift, h.candidates)
                for h in hints
                if h.start >= term.end
            ),
        )
    return replace(sentence, text=text, terms=(), hints=hints)


def _with_terms(
    hypothesis: Hypothesis, terms: Sequence[Term], substitutes: Sequence[Substitute]
) -> Hypothesis:
    """A term takes the scores of what it replaces."""
    words = list(hypothesis.words)
    for term, (_, pattern) in zip(terms, substitutes, strict=True):
        for n, (word, steps) in enumerate(words):
            if found := re.search(pattern, word, re.IGNORECASE):
                first, *rest = (word[: found.start()] + term.target + word[found.end() :]).split()
                words[n : n + 1] = [(first, steps), *((each, 0) for each in rest)]
                break
    return replace(hypothesis, words=words)
