"""Practice at copying: parallel texts with placeholders where `read_source` would put them.

Some rows are also cut down to a title, since users' texts are often not sentences.
"""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from ugmmt.languages import facts_of
from ugmmt.training.augmentation.alignment import align
from ugmmt.training.augmentation.titles import title_of

_WORD = regex.compile(r"\d\w*(?:[.,:]\d\w*)*|\w+(?:-\w+)*")
_NUMBER_WORDS = {
    *("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "several"),
    *("zwei", "drei", "vier", "fünf", "sechs", "deux", "trois", "quatre", "cinq"),
}
_FUNCTION_WORDS = 20  # The commonest words are taken for these, unless they follow articles.

# A slot is a private-use character until the row is whole and its slots can be numbered.
_FIRST_SLOT = 0x10FF00
_SLOT = regex.compile("[\U0010ff00-\U0010fffd]")
_OPENINGS = ("{} ", "{} ", "{}: ", "{} - ", "{}, ", "({}) ", "{} | ")
_ENDINGS = (" {}", " {}", ", {}", ", {}", " ({})", " - {}", " – {}", ": {}", " | {}", "; {}")
_AFTER_NOUN = (" {}", " {}", " {}", " ({})", ' "{}"')

# The chances of a row's having 1, 2, ... placeholders; the last is for any larger number.
_COUNT_WEIGHTS = (36, 27, 15, 8, 4, 10)
# Counted from the left, high numbers would be too rare to learn, so some rows start higher.
_SHIFTED = 0.4
_WITHOUT_FULL_STOP = 0.15
_AS_A_TITLE = 0.25
_TITLE_WITH_PLACEHOLDERS = 0.4

Span = tuple[int, int]


def with_placeholders(
    texts: dict[str, list[str]], placeholders: Sequence[str], rng: np.random.Generator
) -> dict[str, list[str]]:
    """Return every row with the same placeholders, once each, in all its languages.

    They ascend from the left of the first language. A title may have none. A missing text ("")
    stays missing.
    """
    result = {language: list(rows) for language, rows in texts.items()}
    if not placeholders:
        return result
    chance = random.Random(int(rng.integers(2**63)))
    first = next(iter(texts))
    words = {
        language: [[word.lower() for word in _WORD.findall(text)] for text in rows]
        for language, rows in texts.items()
    }
    links = {other: align(words[first], words[other]) for other in texts if other != first}
    nominal, functional = _word_classes(words[first], first)

    for index, text in enumerate(texts[first]):
        present = {language: rows[index] for language, rows in texts.items() if rows[index]}
        whole = "".join(present.values())
        if not text or _SLOT.search(whole) or any(mark in whole for mark in placeholders):
            continue
        row = _Row(present, [links[other][index] for other in present if other != first], chance)
        wanted = _count(len(placeholders), chance)
        if chance.random() < _AS_A_TITLE and (
            title := title_of(row.languages, row.words, row.free, nominal, chance)
        ):
            row = _Row(title, [{} for _ in range(len(title) - 1)], chance)
            wanted = min(wanted, 3) if chance.random() < _TITLE_WITH_PLACEHOLDERS else 0
        row.fill(wanted, len(placeholders), nominal, functional)
        for language, practice in row.numbered(placeholders).items():
            result[language][index] = practice
    return result


def _count(most: int, chance: random.Random) -> int:
    count = chance.choices(range(1, len(_COUNT_WEIGHTS) + 1), _COUNT_WEIGHTS)[0]
    if count == len(_COUNT_WEIGHTS) and most > count:
        return chance.randint(count, most)
    return min(count, most)


def _word_classes(rows: list[list[str]], language: str) -> tuple[set[str], set[str]]:
    """Guess the nouns and adjectives, and the function words."""
    counts = Counter(word for row in rows for word in row)
    commonest = {word for word, _ in counts.most_common(min(_FUNCTION_WORDS, len(counts) // 10))}
    if not (articles := facts_of(language).articles):
        return set(counts) - commonest, commonest
    led = Counter(word for row in rows for before, word in pairwise(row) if before in articles)
    nominal = {word for word, count in led.items() if count >= 0.12 * counts[word]}
    return nominal, commonest - nominal


class _Row:
    """One row's texts, and the edits made to all of them alike."""

    def __init__(
        self, texts: dict[str, str], links: list[dict[int, int]], chance: random.Random
    ) -> None:
        self.languages, self.texts, self.chance = list(texts), list(texts.values()), chance
        self.words = [list(_WORD.finditer(text)) for text in self.texts]
        # For each word of the first text that all the others have, its position in each text.
        self.free = {
            position: [position, *(link[position] for link in links)]
            for position in range(len(self.words[0]))
            if all(position in link for link in links)
        }
        self.edits: list[list[tuple[int, int, str]]] = [[] for _ in self.texts]
        self.opening = self.ending = self.after_stop = ""
        self.slots = 0

    def fill(self, wanted: int, most: int, nominal: set[str], functional: set[str]) -> None:
        for position in list(self.free):
            if self.slots < most and self._is_copied(position):
                self._replace(self._take(position, self._is_copied(position + 1)))
        candidates = [p for p in self.free if self._word(p) not in functional]
        candidates += [p for p in self.free if self._word(p) in _NUMBER_WORDS]
        self.chance.shuffle(candidates)
        for position in candidates:
            if self.slots < wanted and self.chance.random() < 0.14:
                self._add_at_edge(wanted - self.slots)
            if self.slots < wanted and position in self.free:
                self._add_at_word(position, wanted - self.slots, nominal)
        while self.slots < wanted:
            self._add_at_edge(wanted - self.slots)

    def numbered(self, placeholders: Sequence[str]) -> dict[str, str]:
        keep_stop = bool(self.after_stop) or self.chance.random() >= _WITHOUT_FULL_STOP
        has_stop = self.texts[0].rstrip().endswith((".", "!", "?"))
        texts = []
        for text, edits in zip(self.texts, self.edits, strict=True):
            for start, end, replacement in sorted(edits, reverse=True):
                text = text[:start] + replacement + text[end:]
            body = text.rstrip(".!? ")
            stop = text[len(body) :].rstrip() if keep_stop and has_stop else ""
            texts.append(self.opening + body + self.ending + stop + self.after_stop)
        shifted = self.chance.random() < _SHIFTED
        lowest = self.chance.randint(0, len(placeholders) - self.slots) if shifted else 0
        marks = dict(zip(map(ord, _SLOT.findall(texts[0])), placeholders[lowest:], strict=False))
        return {
            language: text.translate(marks)
            for language, text in zip(self.languages, texts, strict=True)
        }

    def _add_at_word(self, position: int, room: int, nominal: set[str]) -> None:
        word, draw = self._word(position), self.chance.random()
        is_noun = word in nominal and self._word(position + 1) not in nominal
        if word in _NUMBER_WORDS and draw < 0.9:
            self._replace(self._take(position))
        elif room > 1 and draw < (0.3 if word in nominal else 0.5):  # <b>red shirt</b>
            spans = self._take(position, self.chance.random() < 0.5)
            self._insert([start for start, _ in spans], self._slot() + " ")
            self._insert([end for _, end in spans], " " + self._slot())
        elif is_noun and draw > 0.7:  # shirt AB-12
            ends = [end for _, end in self._take(position)]
            self._insert(ends, self.chance.choice(_AFTER_NOUN).format(self._slot()))
        elif is_noun and draw > 0.25 and (articles := self._article_starts(position)):  # Anna
            spans = self._take(position)
            self._replace([(start, end) for start, (_, end) in zip(articles, spans, strict=True)])
        elif word in nominal:
            self._replace(self._take(position))

    def _add_at_edge(self, room: int) -> None:
        draw = self.chance.random()
        if room > 1 and draw < 0.15 and not (self.opening or self.after_stop):
            self.opening, self.after_stop = self._slot() + " ", " " + self._slot()
        elif draw < 0.4 and not self.opening:
            self.opening = self.chance.choice(_OPENINGS).format(self._slot())
        elif draw > 0.85 and not self.after_stop:
            self.after_stop = " " + self._slot()
        else:
            listed = self.ending and self.chance.random() < 0.7
            self.ending += (", {}" if listed else self.chance.choice(_ENDINGS)).format(self._slot())

    def _word(self, position: int) -> str:
        return self.words[0][position][0].lower() if position < len(self.words[0]) else ""

    def _is_copied(self, position: int) -> bool:
        """Is it a number, or a name that every language spells alike?"""
        if position not in self.free:
            return False
        word = self.words[0][position][0]
        return (word[0].isdigit() or (position > 0 and word[0].isupper())) and all(
            words[at][0] == word for words, at in zip(self.words, self.free[position], strict=True)
        )

    def _article_starts(self, position: int) -> list[int] | None:
        """Return where the word's article starts in each text, if all have one just before it."""
        starts = []
        for side, at in enumerate(self.free[position]):
            article = self.words[side][at - 1]
            if at == 0 or article[0].lower() not in facts_of(self.languages[side]).articles:
                return None
            if any(article.start() <= end <= article.end() for _, end, _ in self.edits[side]):
                return None
            starts.append(article.start())
        # Its article is gone with it, so nothing else may be put there.
        taken = [at - 1 for at in self.free[position]]
        for other, places in list(self.free.items()):
            if any(place == at for place, at in zip(places, taken, strict=True)):
                del self.free[other]
        return starts

    def _take(self, position: int, with_next: bool = False) -> list[Span]:
        """Claim a word in every text, and the next too if it is its neighbour in them all."""
        places = others = self.free.pop(position)
        following = self.free.get(position + 1) if with_next else None
        if following and all(abs(a - b) == 1 for a, b in zip(places, following, strict=True)):
            others = self.free.pop(position + 1)
        return [
            (words[min(a, b)].start(), words[max(a, b)].end())
            for words, a, b in zip(self.words, places, others, strict=True)
        ]

    def _replace(self, spans: list[Span]) -> None:
        slot = self._slot()
        for edits, (start, end) in zip(self.edits, spans, strict=True):
            edits.append((start, end, slot))

    def _insert(self, offsets: list[int], text: str) -> None:
        for edits, offset in zip(self.edits, offsets, strict=True):
            edits.append((offset, offset, text))

    def _slot(self) -> str:
        self.slots += 1
        return chr(_FIRST_SLOT + self.slots)
