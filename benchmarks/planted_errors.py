"""Errors of known kinds, planted in human translations by rules and word lists of their own.

It shares no code with ugmmt.quality.meaning.planting, which makes the training examples.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence

Pair = tuple[str, str]

ENGLISH_NEGATION = re.compile(r"\b(?:not|no|never|without|nobody|nothing)\b|n't", re.IGNORECASE)
AFFIRMED = {
    "de": [
        (r" nicht\b(?! wahr)", ""),
        (r"\b([Kk])ein(e[mnr]?)?\b", lambda m: ("E" if m[1] == "K" else "e") + m[0][2:]),
        (r" nie(?:mals)?\b", ""),
        (r"\bohne\b", "mit"),
        (r"\bnichts\b", "etwas"),
        (r"\b[Nn]iemand", "jemand"),
    ],
    "fr": [
        (r"\b[Nn](?:e |['’])((?:[\w'’-]+ ){0,2}?[\w'’-]+) (?:pas|jamais)\b", r"\1"),
        (r"\b[Nn](?:e |['’])((?:[\w'’-]+ ){0,2}?[\w'’-]+) rien\b", r"\1 quelque chose"),
        (r"\bsans\b", "avec"),
    ],
}
NUMBERS = {
    "en": "two three four five six seven eight nine ten eleven twelve twenty thirty fifty",
    "de": "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf zwanzig dreißig fünfzig",
    "fr": "deux trois quatre cinq six sept huit neuf dix onze douze vingt trente cinquante",
}
ENGLISH_COLOURS = ["red", "blue", "green", "yellow", "black", "white", "brown", "gr[ae]y"]
GERMAN_COLOURS = ["rot", "blau", "grün", "gelb", "schwarz", "weiß", "braun", "grau"]
FRENCH_COLOURS = [
    ["rouge", "bleu", "vert", "jaune", "noir", "blanc", "brun", "gris"],
    ["rouge", "bleue", "verte", "jaune", "noire", "blanche", "brune", "grise"],
]
NOUNS = {
    "de": "Koffer Lehrer Garten Tisch Vogel Schlüssel Kuchen Bruder Lampe Katze Brücke Flasche "
    "Kirche Tasche Gitarre Tante Pferd Fenster Messer Boot Kissen Fahrrad Dorf Klavier",
    "fr": "camion professeur jardin bateau gâteau frère couteau cheval village piano coussin",
    "fr-f": "valise lampe bouteille guitare tante fenêtre chaise vache fleur cuillère montagne",
}
NOUN = {
    "de": r"(?<=[a-zäöüß] )(?!Sie\b|Ihr|Ihnen)()([A-ZÄÖÜ][a-zäöüß]{2,})(?![\w-])",
    "fr": r"\b((?:[Ll][ea]|[Uu]ne?|[Mm](?:on|a)|[Ss](?:on|a)|[Cc]e(?:tte)?|du|au) )"
    r"(?!petit|grand|jeune|vie[iu]|autre|même|plus|peu\b|bon|premi|gros|be[al]|nouve)"
    r"([a-zàâçéèêîôû]{3,})(?![\w'’-])",
}
CLAUSE = {
    "de": r", | (?=und |oder |während )",
    "fr": r", | (?=et |mais |qui |que |quand |si |parce |tandis |pendant qu|alors qu|pour )",
}


def lost_negation(source: str, target: str, language: str, rng: random.Random) -> str | None:
    for pattern, affirmed in AFFIRMED[language] if ENGLISH_NEGATION.search(source) else []:
        if re.search(pattern, target):
            changed = re.sub(pattern, affirmed, target, count=1)
            return changed[0].upper() + changed[1:]
    return None


def wrong_number(source: str, target: str, language: str, rng: random.Random) -> str | None:
    words = NUMBERS[language].split()
    for english, word in zip(NUMBERS["en"].split(), words, strict=True):
        if _has(english, source) and (found := _has(word, target)):
            return _replaced(found, rng.choice([other for other in words if other != word]))
    for found in re.finditer(r"\b\d+\b", target):
        if _has(found[0], source):
            return _replaced(found, str(int(found[0]) + rng.randint(1, 9)))
    return None


def wrong_colour(source: str, target: str, language: str, rng: random.Random) -> str | None:
    named = [n for n, colour in enumerate(ENGLISH_COLOURS) if _has(colour, source)]
    for old in rng.sample(named, len(named)):
        new = rng.choice([n for n in range(len(ENGLISH_COLOURS)) if n != old])
        if language == "de" and (found := _has(GERMAN_COLOURS[old] + "(e[mnrs]?)?", target)):
            return _replaced(found, GERMAN_COLOURS[new] + (found[1] or ""))
        for gender in (0, 1) if language == "fr" else ():
            if found := _has(FRENCH_COLOURS[gender][old] + "(s?)", target):
                colour = FRENCH_COLOURS[gender][new]
                return _replaced(found, colour.removesuffix(found[1]) + found[1])
    return None


def wrong_noun(source: str, target: str, language: str, rng: random.Random) -> str | None:
    # A word that the source has with a capital is a name.
    places = [m for m in re.finditer(NOUN[language], target) if m[2].title() not in source]
    if not places:
        return None
    found = rng.choice(places)
    feminine = language == "fr" and found[1].lower().endswith(("a ", "une ", "tte "))
    nouns = [noun for noun in NOUNS["fr-f" if feminine else language].split() if noun not in target]
    return target[: found.start(2)] + rng.choice(nouns) + target[found.end(2) :]


def dropped_clause(source: str, target: str, language: str, rng: random.Random) -> str | None:
    cuts = [
        found.start()
        for found in re.finditer(CLAUSE[language], target)
        if len(target[: found.start()].split()) >= 2 and len(target[found.end() :].split()) >= 3
    ]
    if not cuts:
        return None
    return target[: rng.choice(cuts)].rstrip(",") + (target[-1] if target[-1] in "?!" else ".")


def planted(pairs: Sequence[Pair], language: str, count: int) -> dict[str, list[Pair]]:
    """Return up to `count` wrong pairs of each kind. A line serves up to three times."""
    kinds: dict[str, Callable[[str, str, str, random.Random], str | None]] = {
        "lost negation": lost_negation,
        "wrong number": wrong_number,
        "copied source": lambda source, *_: source,
        "wrong colour": wrong_colour,
        "wrong noun": wrong_noun,
        "dropped clause": dropped_clause,
    }

    def wrong_pairs(plant: Callable[..., str | None]) -> Iterator[Pair]:
        rng = random.Random(0)
        for source, target in rng.sample(list(pairs), len(pairs)) * 3:
            if (wrong := plant(source, target, language, rng)) not in (None, target):
                yield source, str(wrong)

    return {kind: list(dict.fromkeys(wrong_pairs(plant)))[:count] for kind, plant in kinds.items()}


def _has(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(rf"\b{pattern}\b", text, re.IGNORECASE)


def _replaced(found: re.Match[str], word: str) -> str:
    word = word.capitalize() if found[0][0].isupper() else word
    return found.string[: found.start()] + word + found.string[found.end() :]
