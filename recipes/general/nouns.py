"""Dictionary forms, genders and plurals of the target language's nouns, read off the corpus."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import simplemma
from corpus import WORD, Pair

# Only determiners that leave no doubt. "Der" is masculine at the start of a sentence.
_DETERMINERS = {
    "de": {"m": "einen keinen Der Dieser", "f": "eine einer zur Eine", "n": "das ins Das dieses"},
    "fr": {"m": "un le ce cet du au Un Le Ce Cet", "f": "une la cette ma sa Une La Cette Ma Sa"},
}
_FEMININE = re.compile(r"(ung|heit|keit|schaft|tion|tät|erin)$")
_WEAK = re.compile(r"(e|ent|ant|ist|at|ot|af|oph|nom|Bär|bär|Mensch|Held|Prinz|Herr|Narr|Bauer)$")


@dataclass(frozen=True)
class Noun:
    english: str
    lemma: str
    gender: str


@cache
def lemma_of(word: str, language: str) -> str:
    return simplemma.lemmatize(word, lang=language)


def starts_with_vowel(word: str) -> bool:
    return word[0].lower() in "aeiouyàâéèêîôœ"


def is_regular(lemma: str, gender: str, language: str) -> bool:
    """Return whether the singular needs no knowledge beyond its gender."""
    if language == "fr":
        return not lemma.startswith(("h", "y"))
    return not (gender == "m" and _WEAK.search(lemma))


class Genders:
    def __init__(self, pairs: list[Pair], language: str) -> None:
        self._language = language
        genders = {w: g for g, words in _DETERMINERS[language].items() for w in words.split()}
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for pair in pairs:
            for before, word in pairwise(WORD.findall(pair.target)):
                if before in ("le", "la") and word.endswith(("er", "ir", "re")):
                    continue  # It may be a pronoun before an infinitive.
                if before in genders and word[0].isupper() == (language == "de"):
                    votes[word][genders[before]] += 1
        self._known = {
            word: max(counts, key=counts.__getitem__)
            for word, counts in votes.items()
            if max(counts.values()) >= 0.8 * counts.total()
        }

    def of(self, lemma: str) -> str | None:
        if self._language == "fr":
            return self._known.get(lemma)
        if _FEMININE.search(lemma) and not lemma.lower().endswith(("sprung", "schwung")):
            return "f"
        # A compound has the gender of its last part.
        parts = (lemma[start:].capitalize() for start in (0, *range(3, len(lemma) - 3)))
        return self._known.get(lemma) or next(filter(None, map(self._known.get, parts)), None)
