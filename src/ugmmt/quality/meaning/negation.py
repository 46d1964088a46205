"""Whether a translation has as many negations as its source."""

import re
from typing import NamedTuple

from ugmmt.languages import facts_of
from ugmmt.languages.language import Negation
from ugmmt.quality.meaning.tokens import Outcome, added, missing


class _Found(NamedTuple):
    explicit: list[str]
    implicit: list[str]
    idle: list[str]


def check_negation(source: str, target: str, languages: tuple[str, str]) -> Outcome:
    first, second = (facts_of(language).negation for language in languages)
    if first is None or second is None:
        return Outcome([])
    ours, theirs = _find(source, first), _find(target, second)
    written = set(re.findall(r"\w{4,}", target)) - set(theirs.explicit)
    if copied := [word for word in ours.explicit if word in written]:
        return Outcome([missing("negation", copied)])
    surplus = len(ours.explicit) - len(theirs.explicit)
    # A word such as "impossible" that both sides have makes up for nothing.
    if surplus > max(len(theirs.implicit) - _surely_negative(source, languages[0]), 0):
        return Outcome([missing("negation", ours.explicit)])
    if -surplus > len(ours.implicit):
        return Outcome([added("negation", theirs.explicit)])
    if surplus > 0:
        return Outcome(
            [], " ".join(ours.idle + ours.explicit), " ".join(theirs.idle + theirs.implicit)
        )
    return Outcome([], " ".join(ours.idle), " ".join(theirs.idle))


def _surely_negative(text: str, language: str) -> int:
    if language != "en":
        return 0
    pattern = r"\b(?:un(?!der|cles?\b|til|i)\w{4,}|\w{3,}less|impossible|refus\w+|ignor\w+|until)\b"
    return len(re.findall(pattern, text, re.IGNORECASE))


def _find(text: str, grammar: Negation) -> _Found:
    idle = []

    def set_aside(found: re.Match[str]) -> str:
        kept = found.groupdict().get("kept")
        idle.append("" if kept else found[0])
        return f" {kept or ''} "

    text = re.sub(grammar.idle, set_aside, text.replace("’", "'"), flags=re.IGNORECASE)
    explicit: list[str] = []
    end = 0
    for found in re.finditer(rf"\b(?:{grammar.explicit})\b", text, re.IGNORECASE):
        before = text[end : found.start() + 3 * (found[0][:2].lower() in ("ne", "n'"))]
        opens = grammar.new_clause is None or re.search(grammar.new_clause, before + " ", re.I)
        if opens or not explicit or re.fullmatch(grammar.new_clause or "", found[0], re.I):
            explicit.append(found[0])
        end = found.end()
    implicit = re.findall(rf"\b(?:{grammar.implicit})\b", text, re.IGNORECASE)
    # French "ne" is a negation of its own only where no "pas" completes it.
    particles = [word for word in implicit if word.lower() in ("ne", "n")]
    others = [word for word in implicit if word.lower() not in ("ne", "n")]
    return _Found(explicit, others + particles[len(explicit) :], idle)
