"""The examples of the three stages of training, as lines of [language, source, target].

python examples.py WORK
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import spacy
from augment import Augmenter
from corpus import LANGUAGES, WORD, Pair, is_formal, load, written
from nouns import Genders
from phrases import Parsed, coverage, is_command, parse
from templates import Templates, title_case

from ugmmt.backends.general.vocabulary import ADDED_LETTERS

# Examples a language. Together they are what one core trains on in about 90 minutes.
PARSED, TATOEBA, NTREX, WRITTEN_TIMES = 16_000, 7_400, 1_200, 3
FRAGMENTS, WORDS, SENTENCES, TITLES, VALUES = 300, 250, 900, 400, 130
FINISHING_TATOEBA, GERMAN_TATOEBA, GERMAN_REPEATED = 1_700, 7_000, 900
# T5 leaves these by a wrong first piece: "fan d" for "fanden", "F led er mä use".
_MISSPELT = re.compile(r"\b(?:fanden|Fledermaus|Österreich\w*)\b")
EACH_LETTER, EACH_LETTERED_WORD = 220, 14
_LETTERED = re.compile(rf"\w*([{ADDED_LETTERS}])\w*")
_MARKS = re.compile(r"[][#|]")


def is_clean(pair: Pair) -> bool:
    """Return whether the pair is free of the model's marks, and adds no quotes or brackets."""
    alike = all(pair.source.count(sign) == pair.target.count(sign) for sign in '"(')
    return pair.origin == "written" or (alike and not _MARKS.search(pair.source + pair.target))


def clean_tatoeba(work: Path, language: str) -> list[Pair]:
    return [pair for pair in load(work, language) if pair.origin == "tatoeba" and is_clean(pair)]


def varied(pairs: list[Pair], size: int, random: Random) -> list[Pair]:
    """Draw the closest translations of sentences that are long and have rare words."""
    # Of equally close ones the shortest, which in French is the unmarked gender and number.
    ordered = sorted(pairs, key=lambda pair: (coverage(pair), -len(pair.target)))
    closest = {pair.source: pair for pair in ordered if coverage(pair) >= 0.75}
    counts = Counter(word for source in closest for word in WORD.findall(source.lower()))

    def rank(pair: Pair) -> float:
        words = WORD.findall(pair.source.lower())
        weight = len(words) * sum(counts[word] ** -0.5 for word in words)
        return random.expovariate(weight * (0.4 if "Tom" in pair.source else 1))

    return sorted(closest.values(), key=rank)[:size]


def lettered(pairs: list[Pair], random: Random) -> list[Pair]:
    """Draw translations with the added letters, in as many words as there are."""
    chosen: list[Pair] = []
    counts: Counter[str] = Counter()
    for pair in random.sample(pairs, len(pairs)):
        word = _LETTERED.search(pair.target)
        limit = 10 * EACH_LETTERED_WORD if word and len(word[0]) < 3 else EACH_LETTERED_WORD
        if not word or coverage(pair) < 0.6:
            continue
        if counts[word[1]] < EACH_LETTER and counts[f"{word[0]} "] < limit:
            counts.update([word[1], f"{word[0]} "])
            chosen.append(pair)
    return chosen


def examples(work: Path, language: str, english: Any) -> dict[str, list[tuple[str, str]]]:
    random = Random(language)
    pairs = list(filter(is_clean, load(work, language)))
    genders = Genders(pairs, language)

    def of(origin: str) -> list[Pair]:
        return [pair for pair in pairs if pair.origin == origin]

    def parsed(chosen: list[Pair]) -> list[Parsed]:
        documents = english.pipe(pair.source for pair in chosen)
        return [
            parse(pair, document, genders, language)
            for pair, document in zip(chosen, documents, strict=True)
            # A command can say du or tu without the word.
            if pair.origin != "tatoeba"
            or not is_command(document)
            or is_formal(pair.target, language)
        ]

    everyday = parsed(varied(of("tatoeba"), PARSED, random))
    news = [pair for pair in of("ntrex") if len(pair.target) < 280]
    chosen = everyday[:TATOEBA] + parsed(lettered(of("tatoeba"), random))
    chosen += parsed(sorted(news, key=coverage)[-NTREX:])
    ours = parsed(of("written"))
    augment = Augmenter(everyday, language, random)
    rows = [augment(each) for each in chosen + ours * (WRITTEN_TIMES - 1)]
    for source, target in ((each.pair.source, each.pair.target) for each in ours):
        is_title = source[-1].isalpha() and source[0].isupper() and random.random() < 0.5
        rows.append((title_case(source) if is_title else source, target))

    subjects = [each.texts(phrase) for each in everyday[TATOEBA:] for phrase in each.subjects]
    fragments = [texts for texts in subjects if re.fullmatch(r"(\w+ ){2,}\w+", texts[0])]
    rows += [(_upper(a), _upper(b)) for a, b in random.sample(fragments, FRAGMENTS)]
    for noun in random.sample(augment.nouns[: len(augment.nouns) // 2], WORDS):
        plain = noun.english, noun.lemma
        rows.append(random.choice([plain, (_upper(plain[0]), _upper(plain[1]))]))

    templates = Templates(augment.nouns, language, random)
    rows += [templates.sentence() for _ in range(SENTENCES)]
    rows += [templates.title() for _ in range(TITLES)]
    rows += [templates.values() for _ in range(VALUES)]

    # The second stage has more plain text, and repeats the texts of shops and programs.
    fresh = everyday[TATOEBA:][:FINISHING_TATOEBA]
    finishing = [
        (each.pair.source, each.pair.target) if n % 3 else augment(each)
        for n, each in enumerate(fresh)
    ]
    finishing += written(language) * 2 + written(language, "finishing.tsv") * 3
    if language != "de":
        return {"examples": rows, "finishing": finishing}

    # German lags behind, so it has a third stage: ordinary sentences, drawn evenly.
    closest = {pair.source: pair for pair in sorted(of("tatoeba"), key=coverage)}
    pool = [pair for pair in closest.values() if coverage(pair) >= 0.6]
    misspelt = [pair for pair in pool if _MISSPELT.search(pair.target)]
    drawn = parsed(random.sample(pool, GERMAN_TATOEBA) + misspelt * 2)
    german = [(each.pair.source, each.pair.target) for each in drawn]
    german += random.sample(rows, GERMAN_REPEATED) + written(language)
    german += written(language, "finishing.tsv") * 4
    return {"examples": rows, "finishing": finishing, "german": german}


def _upper(text: str) -> str:
    return text[0].upper() + text[1:]


def main(work: Path) -> None:
    english = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    made = {language: examples(work, language, english) for language in LANGUAGES}
    for stage in made["de"]:
        rows = [(language, *row) for language in made for row in made[language].get(stage, [])]
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (work / f"{stage}.jsonl").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
