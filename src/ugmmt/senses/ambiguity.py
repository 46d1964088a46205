"""The nouns of a sentence that have several translations, and the one that a draft took."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ugmmt.backends.base import Term
from ugmmt.backends.terms import find_term
from ugmmt.passage import Part
from ugmmt.senses.inventory import Inventory, Sense
from ugmmt.senses.words import WORD, singulars


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words(
    "a an the this that these those my your his her its our their some any no each every "
    "another two three four five six several many both"
)
_PREPOSITIONS = _words(
    "of in on at with without for from by near under over above below behind beside between "
    "into onto through across along around against to off up down out inside outside next"
)
_AFTER_A_NOUN = _PREPOSITIONS | _words(
    "is are was were has have had will would can could may might must should do does did and or "
    "but that which who whose where when while as if because so here there now today again too "
    "also not together alone"
)
_NEVER_MODIFY = _AFTER_A_NOUN | _words("i you he she it we they")
FUNCTION_WORDS = _NEVER_MODIFY | _DETERMINERS
_VERBS = frozenset(("is", "are", "was", "were", "has", "have"))
_NO_VERBS = _words(
    "dress pants shorts jeans trousers shoes boots shirts jackets uniforms hats clothes "
    "clothing glasses sunglasses gloves dresses vests grass bus building"
)
_COLOURS = _words("orange rose lime olive peach cream navy coral salmon mint chestnut violet")
_MOST_MODIFIERS = 3


@dataclass(frozen=True)
class Option:
    """One translation of a noun, and all the senses that have it."""

    term: str
    gender: str | None
    senses: tuple[Sense, ...]

    @property
    def prior(self) -> float:
        return sum(sense.prior for sense in self.senses)


@dataclass(frozen=True)
class Ambiguity:
    start: int
    end: int
    word: str
    lemma: str
    options: tuple[Option, ...]
    from_glossary: bool = False
    taken: int | None = None
    """The option that the draft has, if any."""
    place: int | None = None
    """The number of the draft's word that holds it."""

    def term(self, option: int) -> Term:
        chosen = self.options[option]
        return Term(self.start, self.end, chosen.term, chosen.gender)


def ambiguities(inventory: Inventory | None, part: Part, target: str) -> list[Ambiguity]:
    """Return those of a part that has a draft. `inventory` is None if the source isn't English."""
    text, draft = part.sentence.text, part.hypothesis.text if part.hypothesis else ""
    found = [
        _located(_of_glossary(inventory, text, term, targets, target), draft)
        for term, targets in zip(part.terms, part.term_options, strict=False)
    ]
    words = list(WORD.finditer(text))
    for n, each in _of_inventory(inventory, words, target) if inventory is not None else ():
        if any(term.start < each.end and each.start < term.end for term in part.terms):
            continue
        # "An orange toy" names no fruit, and the fruit's gender would spoil the toy's article.
        if each.lemma in _COLOURS and is_modifier(text[each.end :]):
            continue
        each = _located(each, draft)
        if each.taken is not None or _heads_a_phrase(text, words, n):
            found.append(each)
    return sorted(found, key=lambda each: each.start)


def _of_inventory(
    inventory: Inventory, words: Sequence[re.Match[str]], target: str
) -> Iterator[tuple[int, Ambiguity]]:
    for n, word in enumerate(words):
        lemma, senses = _look_up(inventory, word[0], target)
        terms = dict.fromkeys(sense.term for sense in senses if sense.term)
        if len(terms) > 1:
            options = tuple(_option(term, senses) for term in terms)
            yield n, Ambiguity(*word.span(), word[0], lemma, options)


def _of_glossary(
    inventory: Inventory | None, text: str, term: Term, targets: Sequence[str], target: str
) -> Ambiguity:
    word = text[term.start : term.end]
    lemma, senses = _look_up(inventory, word, target) if inventory is not None else (word, ())
    options = tuple(_option(each, senses) for each in targets)
    return Ambiguity(term.start, term.end, word, lemma, options, from_glossary=True)


def _look_up(inventory: Inventory, word: str, target: str) -> tuple[str, Sequence[Sense]]:
    """A plural has its singular's senses, and may have its own, as "glasses" does."""
    lemmas = [each for each in (word.lower(), *singulars(word.lower(), "en")) if each in inventory]
    senses = [sense for lemma in lemmas[:2] for sense in inventory.senses(lemma, target)]
    return lemmas[0] if lemmas else word, senses


def _option(term: str, senses: Sequence[Sense]) -> Option:
    own = tuple(sense for sense in senses if sense.term == term)
    gender = ("p" if own[0].plural else own[0].gender) if own else None
    return Option(term, gender, own)


def _located(ambiguity: Ambiguity, draft: str) -> Ambiguity:
    """The longest term holds: "Fingernagel" is not taken for a compound of "Nagel"."""
    options = sorted(enumerate(ambiguity.options), key=lambda each: -len(each[1].term))
    for compounds in (False, True):
        for number, option in options:
            if (place := find_term(option.term, draft, compounds)) is not None:
                return replace(ambiguity, taken=number, place=place)
    return ambiguity


def is_modifier(rest: str) -> bool:
    """Return whether a word that `rest` follows seems to describe the next, as "red" does."""
    found = re.match(r" ([a-z]+)", rest.lower())
    if found is None or found[1] in _AFTER_A_NOUN or found[1] in _DETERMINERS:
        return False
    if not found[1].endswith(("s", "ing", "ed")):
        return True
    # Such a word may be a verb, unless a verb follows it.
    then = re.match(r" ([a-z]+)", rest[found.end() :].lower())
    return found[1] in _NO_VERBS or (found[1][-1] == "s" and then is not None and then[1] in _VERBS)


def _heads_a_phrase(text: str, words: Sequence[re.Match[str]], n: int) -> bool:
    """Tell "a small bat flies" from "they bat well" and "a bat cave", by the words around it."""
    word = words[n]
    if text[word.end() : word.end() + 1] == "-" or text[word.start() - 1 : word.start()] == "-":
        return False
    if n and word[0].istitle() and not text.istitle():
        return False
    if is_modifier(text[word.end() :]):
        return False
    before = [each[0].lower() for each in words[max(n - _MOST_MODIFIERS - 1, 0) : n]]
    is_plural, last = bool(singulars(word[0].lower(), "en")), "".join(before[-1:])
    # "walks down", "in front of", "the dog runs"
    if word[0].lower() in FUNCTION_WORDS or (last in _PREPOSITIONS and not is_plural):
        return False
    if is_plural and last and last not in FUNCTION_WORDS and n + 1 < len(words):
        return False
    for earlier in reversed(before):
        if earlier in _DETERMINERS or earlier in _PREPOSITIONS - {"to"}:
            return True
        if earlier in _NEVER_MODIFY or not earlier.isalpha():
            return False
    return len(before) == n and n + 1 == len(words)  # A title.
