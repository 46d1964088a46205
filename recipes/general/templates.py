"""Generated text: sentences round a term, and lists of placeholders."""

import re
from itertools import count
from random import Random

from corpus import HERE, LANGUAGES
from nouns import Noun, is_regular, starts_with_vowel

from ugmmt.backends.general.syntax import placeholder, with_term

# A slot is the noun with a determiner, and in German a case; or a word for each gender.
_FRAMES = (HERE / "frames.tsv").read_text("utf-8").replace("\t", "|").splitlines()
_COLOURS = [
    line.split()
    for line in """\
black schwarz noir noire
white weiß blanc blanche
red rot rouge rouge
blue blau bleu bleue
green grün vert verte
yellow gelb jaune jaune
grey grau gris grise
brown braun marron marron
pink rosafarben rose rose
orange orangefarben orange orange
purple violett violet violette
beige beigefarben beige beige""".splitlines()
]
# Each @ becomes a placeholder, and {} a list of them.
_LISTS = (HERE / "lists.tsv").read_text("utf-8").replace("\t", "|").splitlines()
_CASES = ("nom", "acc", "dat", "gen")
_DEFINITE = {"m": "der den dem des", "f": "die die der der", "n": "das das dem des"}
_STRONG = {"m": "er en em es", "f": "e e er er", "n": "es es em es"}


def _german(determiner: str, case: str, noun: Noun, colour: list[str] | None) -> str:
    strong = _STRONG[noun.gender].split()[_CASES.index(case)]
    bare = determiner in ("ein", "kein") and strong in ("er", "es") and case in ("nom", "acc")
    if determiner == "der":
        determiner = _DEFINITE[noun.gender].split()[_CASES.index(case)]
    elif not bare:
        determiner += strong
    weak = "en" if case in ("dat", "gen") or strong == "en" else "e"
    adjective = f" {colour[1]}{strong if bare else weak}" if colour else ""
    word = noun.lemma
    if case == "gen" and noun.gender != "f":
        word += (
            "ses" if word.endswith("nis") else "es" if re.search("(s|ß|z|x|sch)$", word) else "s"
        )
    return f"{determiner}{adjective} {word}"


def _french(determiner: str, noun: Noun, colour: list[str] | None) -> str:
    feminine = noun.gender == "f"
    forms = {
        "un": ("un ", "une ", "une " if feminine else "un "),
        "le": ("le ", "la ", "l'"),
        "du": ("du ", "de la ", "de l'"),
        "au": ("au ", "à la ", "à l'"),
        "ce": ("ce ", "cette ", "cette " if feminine else "cet "),
    }
    article = forms[determiner][2 if starts_with_vowel(noun.lemma) else feminine]
    return article + noun.lemma + (f" {colour[2 + feminine]}" if colour else "")


def title_case(text: str) -> str:
    return re.sub(
        r"\b(?!(?:with|for|and|the)\b)[a-z](?=\w\w)", lambda match: match[0].upper(), text
    )


def _capitalised(text: str) -> str:
    return re.sub(r"^(\| |\[1 )*\w", lambda match: match[0].upper(), text)


def _numbered(text: str) -> str:
    numbers = count(1)
    return re.sub("@", lambda _: placeholder(next(numbers)), text)


class Templates:
    def __init__(self, nouns: list[Noun], language: str, random: Random) -> None:
        self._language, self._random, self._nouns = language, random, nouns
        self._side = 1 + LANGUAGES.index(language)

    def sentence(self) -> tuple[str, str]:
        random, language = self._random, self._language
        source, target = self._pick(_FRAMES)
        noun = random.choice(self._nouns)
        if not is_regular(noun.lemma, noun.gender, language):
            return self.sentence()
        english = random.choice([noun, noun, random.choice(self._nouns)]).english
        colour = random.choice(_COLOURS) if random.random() < 0.25 else None
        gender = noun.gender if random.random() < 0.75 else None
        phrase = with_term(english, noun.lemma, gender, language)
        phrase = f"{colour[0]} {phrase}" if colour else phrase
        article = "an" if phrase.lstrip("| ")[0] in "aeio" else "a"

        def fill(match: re.Match[str]) -> str:
            if "/" in match[1]:
                return match[1].split("/")["mfn".index(noun.gender)]
            if language == "de":
                determiner, case = match[1].split()
                return _german(determiner, case, noun, colour)
            return _french(match[1], noun, colour)

        source = source.format(a=f"{article} {phrase}", the=f"the {phrase}", this=f"this {phrase}")
        return _capitalised(source), _capitalised(re.sub(r"\{(.*?)\}", fill, target))

    def values(self) -> tuple[str, str]:
        source, target = self._pick(_LISTS)
        most = ", ".join("@" * self._random.randint(1, 15))
        conjunction = "und" if self._language == "de" else "et"
        source, target = source.format(f"{most} and @"), target.format(f"{most} {conjunction} @")
        return _numbered(source), _numbered(target)

    def _pick(self, rows: list[str]) -> tuple[str, str]:
        row = self._random.choice(rows).split("|")
        return row[0], row[self._side]
