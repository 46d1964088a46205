"""The phrases of a pair that translate each other, by the English parse and the word links."""

import re
from dataclasses import dataclass, field
from typing import Any

from corpus import WORD, Pair
from nouns import Genders, lemma_of

Span = tuple[int, int]
"""Characters, from the first to past the last."""


@dataclass(frozen=True)
class Phrase:
    source: Span
    target: Span


@dataclass(frozen=True)
class Lexeme(Phrase):
    """A phrase that a glossary could hold."""

    part_of_speech: str
    lemma: str
    gender: str | None = None
    plural: bool = False


@dataclass
class Parsed:
    pair: Pair
    spans: list[Phrase] = field(default_factory=list)
    """What a tag could enclose."""
    objects: list[Phrase] = field(default_factory=list)
    """What a template field could replace."""
    subjects: list[Phrase] = field(default_factory=list)
    """What could stand alone as a title."""
    numerals: list[Phrase] = field(default_factory=list)
    lexemes: list[Lexeme] = field(default_factory=list)

    def texts(self, phrase: Phrase) -> tuple[str, str]:
        return self.pair.source[slice(*phrase.source)], self.pair.target[slice(*phrase.target)]


def coverage(pair: Pair) -> float:
    """Return the share of linked words on the worse side: low for a loose translation."""
    return min(
        len({link[side] for link in pair.links}) / len(WORD.findall(text))
        for side, text in enumerate((pair.source, pair.target))
    )


def is_command(document: Any) -> bool:
    return any(
        word.dep_ == "ROOT"
        and word.tag_ == "VB"
        and word.lower_ != "let"
        and not any(child.dep_.startswith(("nsubj", "expl")) for child in word.children)
        for word in document
    )


def parse(pair: Pair, document: Any, genders: Genders, language: str) -> Parsed:
    """`document` is spaCy's reading of the English."""
    sources, targets = (
        [word.span() for word in WORD.finditer(text)] for text in (pair.source, pair.target)
    )

    def project(first: Any, last: Any) -> list[Phrase]:
        """Return the phrase from `first` to `last`, unless a link crosses its border."""
        start, end = first.idx, last.idx + len(last)
        inside = [i for i, span in enumerate(sources) if start <= span[0] and span[1] <= end]
        linked = [(i, j) for i, j in pair.links if i in inside]
        if not linked or not {inside[0], inside[-1]} <= {i for i, _ in linked}:
            return []
        low, high = min(j for _, j in linked), max(j for _, j in linked)
        if any(low <= j <= high and i not in inside for i, j in pair.links):
            return []
        phrase = Phrase((start, end), (targets[low][0], targets[high][1]))
        whole = all(
            text[a].isalnum() and text[b - 1].isalnum() and not re.match(r"[-'\w]", text[b:])
            for text, (a, b) in ((pair.source, phrase.source), (pair.target, phrase.target))
        )
        hyphenated = "-" in pair.source[:start][-1:] + pair.target[: phrase.target[0]][-1:]
        return [phrase] if whole and not hyphenated else []

    parsed = Parsed(pair)
    for chunk in document.noun_chunks:
        if chunk.root.pos_ == "NOUN":
            whole = project(chunk[0], chunk[-1])
            parsed.spans += whole + (project(chunk[1], chunk[-1]) if len(chunk) > 2 else [])
            parsed.objects += whole if chunk.root.dep_ in ("dobj", "pobj") else []
    for word in document:
        single = project(word, word)
        if word.pos_ in ("NOUN", "PROPN", "ADJ", "ADV", "VERB", "NUM") or word.dep_ == "neg":
            parsed.spans += single
        if word.dep_ in ("prep", "advcl", "ccomp", "xcomp", "relcl", "acomp", "npadvmod"):
            parsed.spans += project(word.left_edge, word.right_edge)
        if word.dep_ in ("nsubj", "attr") and word.pos_ == "NOUN" and word.n_lefts:
            parsed.subjects += project(word.left_edge, word.right_edge)
        if word.dep_ == "nummod" and word.is_alpha and word.lower_ != "one":
            parsed.numerals += single
        if word.pos_ == "NOUN" and word.i and document[word.i - 1].dep_ in ("compound", "amod"):
            several = project(document[word.i - 1], word)
            if document[word.i - 1].dep_ == "compound" or (not single and language == "de"):
                single = several
        for phrase in single if word.dep_ != "compound" else []:
            parsed.lexemes += _lexeme(phrase, parsed.texts(phrase)[1], word, genders, language)
    return parsed


def _lexeme(phrase: Phrase, text: str, word: Any, genders: Genders, language: str) -> list[Lexeme]:
    head, _, rest = text.partition(" ")
    if len(head) < 3 or not head.isalpha():
        return []
    lemma = lemma_of(head, language)
    if word.pos_ in ("ADJ", "VERB") and not rest and head.islower() and not word.is_stop:
        infinitive = lemma.endswith(("en", "rn", "ln") if language == "de" else ("er", "ir", "re"))
        if (word.tag_ == "JJ" and not infinitive) or (word.pos_ == "VERB" and infinitive):
            return [Lexeme(phrase.source, phrase.target, word.tag_, lemma)]
    if word.pos_ != "NOUN" or head[0].isupper() != (language == "de"):
        return []
    plural = word.tag_ == "NNS"
    if language == "fr":
        lemma = head if genders.of(head) else lemma if lemma.endswith("al") else head[:-1]
        compound = not rest or re.fullmatch(r"(de |d'|à |en )\w+", rest)
        adjective = rest.isalpha() and not plural and phrase.source[0] < word.idx
        if plural != (lemma != head) or not (compound or adjective):
            return []
    else:
        singular = re.fullmatch(rf"{re.escape(lemma)}(e?s)?", head)
        may_be_plural = head != lemma or head.endswith(("er", "el", "en"))
        if rest or not (may_be_plural if plural else singular):
            return []
    if not (gender := genders.of(lemma)):
        return []
    lemma = f"{lemma} {rest}".strip()
    return [Lexeme(phrase.source, phrase.target, "NOUN", lemma, gender, plural)]
