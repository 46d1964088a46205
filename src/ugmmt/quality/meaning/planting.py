"""Grave errors planted in right translations, to learn from. It knows no language's words."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import regex

_CORE = regex.compile(r"(\P{L}*+(?:\p{L}{1,2}['’])?)(\p{L}++)(\P{L}*+)")
_STOP = regex.compile(r"\s*[.!?]*\Z")
_COMMONEST = 0.12
_ATTEMPTS = 8


class Planter:
    def __init__(self, translations: Sequence[str], seed: int = 0) -> None:
        """The translations supply the wrong words."""
        self._random = random.Random(seed)
        self._lines = [line.split() for line in translations if line.strip()]
        lines_with = Counter(word for line in self._lines for word in set(map(_core, line)))
        self._common = {w for w, n in lines_with.items() if n > _COMMONEST * len(self._lines)}
        self._after: dict[str, list[str]] = defaultdict(list)
        for line in self._lines:
            for before, word in zip(["", *line], line, strict=False):
                if self._has_content(word):
                    self._after[before.lower()].append(_core(word))

    def plant(self, translation: str) -> str | None:
        """Return the translation with a word replaced, or words dropped or added, if it can."""
        words = translation.split()
        for _ in range(_ATTEMPTS if words else 0):
            (change,) = self._random.choices([self._replace, self._drop, self._add], [5, 4, 1])
            if changed := change(words):
                return " ".join(changed)
        return None

    def _replace(self, words: list[str]) -> list[str] | None:
        """The new word has followed the same word elsewhere, so the line stays fluent."""
        places = [place for place, word in enumerate(words) if self._has_content(word)]
        if not places:
            return None
        place = self._random.choice(places)
        old = _core(words[place])
        options = self._after.get(words[place - 1].lower() if place else "", [])
        for new in self._random.sample(options, min(len(options), _ATTEMPTS)):
            if new[0].isupper() == old[0].isupper() and not _related(old, new):
                return [*words[:place], words[place].replace(old, new), *words[place + 1 :]]
        return None

    def _drop(self, words: list[str]) -> list[str] | None:
        if len(words) < 4:
            return None
        is_one_word = self._random.random() < 0.3
        length = 1 if is_one_word else self._random.randint(2, max(2, len(words) // 2))
        at_end = self._random.random() < (0.15 if is_one_word else 0.6)
        start = len(words) - length if at_end else self._random.randrange(len(words) - length)
        if sum(map(self._has_content, words[start : start + length])) < 1 + (length > 3):
            return None
        kept = words[:start] + words[start + length :]
        if at_end and (stop := _STOP.search(" ".join(words))):
            kept[-1] = kept[-1].rstrip(",;:") + stop[0]
        return kept

    def _add(self, words: list[str]) -> list[str] | None:
        phrase = self._random.choice(self._lines)[-self._random.randint(3, 6) :]
        if sum(map(self._has_content, phrase)) < 2:
            return None
        return [*_STOP.sub("", " ".join(words)).split(), *phrase]

    def _has_content(self, word: str) -> bool:
        core = _core(word)
        return len(core) >= 4 and (core not in self._common or core[0].isupper())


def _core(word: str) -> str:
    return found[2] if (found := _CORE.fullmatch(word)) else ""


def _related(one: str, other: str) -> bool:
    one, other = one.lower(), other.lower()
    return one[:3] == other[:3] or one in other or other in one
