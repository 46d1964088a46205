"""Putting names, placeholders, terms and tags into both sides of a pair."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from random import Random

from nouns import Noun, is_regular, starts_with_vowel
from phrases import Lexeme, Parsed, Phrase, Span

from ugmmt.backends.general.syntax import closing, opening, placeholder, with_term

# Many are made of common words, which a name keeps. None starts with a vowel, which French elides.
_NAMES = {
    "Tom": "Bill Mark Frank Will Rob Miles Chase Peter Paul Michael George Charles Loïc Noël Raj "
    "Kenji Carlos Marek Samir Ben Luke Nick Pat Ray Grant",
    "Mary": "Rose Grace Faith Daisy Lily Dawn Joy Summer Violet Sue Sarah Julia Zoë Maïa Priya "
    "Mei Fatima Nina Kate Lucy Penny",
}
_SURNAMES = (
    "White Gray Stone Wood Young King Baker Cook Fox Bird Hill Snow Rice Bell Short Swift Strong "
    "Hunter Fisher Bush Rivers Price Day Love Little Silver Smith Novak Tanaka Öztürk Çelik Okafor"
)
_PLACES = "Little Rock,Palm Springs,Salt Lake City,Grand Rapids,Red Bank,Silver Spring,Mountain \
View,Crystal Lake,Green Bay,Daytona Beach,Castle Rock,Bath,Reading,Buffalo,Leeds,Porto,Nairobi"
_NUMBER = r"\d++(?:[.,:]\d+)*+(?:%| (?:°C|cm|kg|g)\b)?"
_VALUE = re.compile(rf"(?<![\w,.-])(?:{_NUMBER}|(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*)(?![\w-])")
# Stand-ins, until the edits are in place and can be numbered from the left.
_LONE, _OPEN, _CLOSE = 0xE000, 0xE100, 0xE200


class Edits:
    """Replacements in both texts of a pair. One that would cut into another is dropped."""

    def __init__(self, source: str, target: str) -> None:
        self._texts = source, target
        self._edits: tuple[list[tuple[Span, str]], ...] = [], []
        self._tags: list[Phrase] = []
        self._lone = count(_LONE)

    def replace(self, phrase: Phrase, source: str, target: str) -> None:
        if not self._overlaps(phrase.source, 0) and not self._overlaps(phrase.target, 1):
            self._edits[0].append((phrase.source, source))
            self._edits[1].append((phrase.target, target))

    def hold(self, phrase: Phrase, form: str = "{}") -> None:
        mark = form.format(chr(next(self._lone)))
        self.replace(phrase, mark, mark)

    def tag(self, phrase: Phrase) -> None:
        for side, (start, end) in enumerate((phrase.source, phrase.target)):
            others = [(tag.source, tag.target)[side] for tag in self._tags]
            crosses = any(a <= start < b <= end or start <= a < end <= b for a, b in others)
            if crosses or any(self._overlaps((edge, edge), side) for edge in (start, end)):
                return
        for side, (start, end) in enumerate((phrase.source, phrase.target)):
            self._edits[side].append(((start, start), chr(_OPEN + len(self._tags))))
            self._edits[side].append(((end, end), chr(_CLOSE + len(self._tags))))
        self._tags.append(phrase)

    def applied(self) -> tuple[str, str]:
        texts = list(self._texts)
        for side, edits in enumerate(self._edits):
            for (start, end), text in sorted(edits, reverse=True):
                texts[side] = texts[side][:start] + text + texts[side][end:]
        marks = {}
        for number, mark in enumerate(re.findall("[\ue000-\ue0ff]", texts[0]), 1):
            marks[ord(mark)] = placeholder(number)
        for number, mark in enumerate(re.findall("[\ue100-\ue1ff]", texts[0]), 1):
            marks |= {ord(mark): opening(number), ord(mark) - _OPEN + _CLOSE: closing(number)}
        return texts[0].translate(marks), texts[1].translate(marks)

    def _overlaps(self, span: Span, side: int) -> bool:
        return any(start < span[1] and span[0] < end for (start, end), _ in self._edits[side])


class Augmenter:
    def __init__(
        self,
        corpus: list[Parsed],
        language: str,
        random: Random,
        write_term: Callable[[str, str, str | None, str], str] = with_term,
        swapped_share: float = 0.35,
    ) -> None:
        """`swapped_share` of the terms are another noun than the translation had."""
        self._language, self._random = language, random
        self._write_term, self._swapped_share = write_term, swapped_share
        english, targets, nouns = defaultdict(set), defaultdict(set), {}
        for parsed in corpus:
            for lexeme in parsed.lexemes:
                source, target = parsed.texts(lexeme)
                english[lexeme.part_of_speech, lexeme.plural].add(source.lower())
                if kind := self._kind(lexeme, target):
                    # A German plural in -n may be a dative, unless the noun is feminine.
                    if not (kind == "plural in n" and lexeme.gender != "f"):
                        targets[kind].add((lexeme.lemma, lexeme.gender, target))
                    if not lexeme.plural:
                        nouns[target] = Noun(source.lower(), target, str(lexeme.gender))
        # Each word counts once, so most that are drawn are rare.
        self._english = {key: sorted(words) for key, words in english.items()}
        self._targets = {key: sorted(words) for key, words in targets.items()}
        self.nouns = list(nouns.values())

    def __call__(self, parsed: Parsed) -> tuple[str, str]:
        random, pair = self._random, parsed.pair
        edits = Edits(pair.source, pair.target)
        self._names_and_values(parsed, edits)
        if parsed.objects and random.random() < 0.05:
            edits.hold(random.choice(parsed.objects))
        if parsed.lexemes and random.random() < 0.42:
            self.add_terms(parsed, edits)
        if random.random() < 0.05:
            self._ornament(parsed, edits)
        elif parsed.spans and random.random() < 0.24:
            weights = [min(3, len(parsed.texts(span)[0].split())) for span in parsed.spans]
            tags = random.choice([1, 1, 2, 3]) + len(weights) // 8
            for span in random.choices(parsed.spans, weights, k=tags):
                edits.tag(span)
        elif random.random() < 0.015:
            edits.tag(Phrase((0, len(pair.source)), (0, len(pair.target))))
        source, target = edits.applied()
        if random.random() < 0.07 and source.count(".") == 1 and source[-1] == target[-1] == ".":
            return source[:-1], target[:-1]
        return source, target

    def add_nouns(self, genders: dict[str, str]) -> None:
        """Let these singular nouns, too, take others' places."""
        for lemma, gender in genders.items():
            if kind := self._kind(Lexeme((0, 0), (0, 0), "NOUN", lemma, gender), lemma):
                self._targets[kind].append((lemma, gender, lemma))

    def add_terms(self, parsed: Parsed, edits: Edits) -> None:
        weights = [6 if lexeme.gender else 1 for lexeme in parsed.lexemes]
        for lexeme in self._random.choices(parsed.lexemes, weights, k=1 + len(weights) // 3):
            if lexeme.gender or self._random.random() < 0.4:
                self._term(parsed, lexeme, edits)

    def _names_and_values(self, parsed: Parsed, edits: Edits) -> None:
        random, pair = self._random, parsed.pair
        for name in (*_NAMES, "Boston"):
            phrases = list(_shared(re.compile(rf"\b{name}\b"), pair.source, pair.target))
            if len(phrases) == pair.source.count(name) == pair.target.count(name) > 0:
                other = self._name(name)
                for phrase in phrases:
                    if random.random() < 0.3 and len(phrases) == 1:
                        edits.hold(phrase)
                    else:
                        edits.replace(phrase, other, other)
        for phrase in _shared(_VALUE, pair.source, pair.target):
            if random.random() < (0.7 if pair.source[phrase.source[0]].isdigit() else 0.2):
                edits.hold(phrase)
        for phrase in parsed.numerals:
            if random.random() < 0.35 and " " not in parsed.texts(phrase)[1]:
                edits.hold(phrase)

    def _name(self, name: str) -> str:
        choose = self._random.choice
        if name == "Boston":
            return choose(_PLACES.split(","))
        return choose(_NAMES[name].split()) + choose(["", " " + choose(_SURNAMES.split())])

    def _ornament(self, parsed: Parsed, edits: Edits) -> None:
        """Add what has no part in the grammar, as an emoji or a lone tag has none."""
        texts = parsed.pair.source, parsed.pair.target
        places = [((0, 0), "{} "), (tuple(map(len, texts)), " {}")]
        if all(text.count(", ") == 1 for text in texts):
            places += [(tuple(text.index(", ") + 1 for text in texts), " {}")] * 3
        (source, target), form = self._random.choice(places)
        edits.hold(Phrase((source, source), (target, target)), form)

    def _term(self, parsed: Parsed, lexeme: Lexeme, edits: Edits) -> None:
        """Most terms disagree with their English word, so that the model must go by the term."""
        random = self._random
        source, target = parsed.texts(lexeme)
        lemma, gender, draw = lexeme.lemma, lexeme.gender, random.random()
        if draw < self._swapped_share and (kind := self._kind(lexeme, target)):
            lemma, gender, target = random.choice(self._targets[kind])
        elif draw < (1 + self._swapped_share) / 2 and source.islower():
            other = random.choice(self._english[lexeme.part_of_speech, lexeme.plural])
            after_article = re.search(r"(?i)\ban? $", parsed.pair.source[: lexeme.source[0]])
            if not after_article or starts_with_vowel(other) == starts_with_vowel(source):
                source = other
        if lexeme.plural and random.random() < 0.08:
            lemma, gender = target, "p"
        gender = gender if random.random() < 0.62 else None
        edits.replace(lexeme, self._write_term(source, lemma, gender, self._language), target)

    def _kind(self, lexeme: Lexeme, target: str) -> str | None:
        """Nouns of one kind can take each other's place, with no change to the words around."""
        if not lexeme.gender or not is_regular(lexeme.lemma, lexeme.gender, self._language):
            return None
        if self._language == "fr":
            return f"{lexeme.gender} {lexeme.plural} {starts_with_vowel(target)}"
        if lexeme.plural:
            return "plural in n" if target.endswith(("n", "s")) else "plural"
        return lexeme.gender if target == lexeme.lemma else None


def _shared(pattern: re.Pattern[str], source: str, target: str) -> Iterator[Phrase]:
    """Yield the matches in the source that the target has as often."""
    for text in dict.fromkeys(pattern.findall(source)):
        exact = re.compile(rf"(?<![\w,.-]){re.escape(text)}(?![\w-]|[.,:]\d)")
        found = [[match.span() for match in exact.finditer(side)] for side in (source, target)]
        if len(found[0]) == len(found[1]):
            yield from map(Phrase, *found)
