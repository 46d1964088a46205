"""A pair as the backend would show it: with placeholders for its values, and with hints."""

import re
from random import Random

from ugmmt.backends.general.syntax import placeholder, with_hint
from ugmmt.senses.term_base import TermBase

_FIELD = re.compile(
    r"%\d\$[sd@]|%\(\w+\)[sd]|%[sd@]|%\d|%\{\w+\}|\{\{ ?[\w.]+ ?\}\}|\{ ?\$?[\w-]+ ?\}|%\w+%"
)
_UNIT = r"(?: ?%| ?°[CF]| (?:[cmk]?m|[mk]?g|[mc]?l|oz|lbs?|[KMGT]B|[kMG]?Hz|mAh|k?Wh?|V)\b(?!'))?"
_VALUE = re.compile(
    rf"(?<![\w#,.:/-])(?:[$€£]?\d+(?:[.,/-]\d+| \d{{3}}\b)*(?: [$€£]|{_UNIT})(?![\w:]|-\d)"
    r"|(?=[A-Za-z-]*\d)(?=\d*[A-Z])[A-Za-z\d]+(?:[-./][A-Z\d]+)*\b)"
)
_STRAY = re.compile(r"[][|<>{}~_\\@*^=`#]|%\w")
_HELD = re.compile("[\ue000-\ue0ff]")
_TERM = re.compile(r"(?:\| [^[]+|\w+) \[\D[^]]*\]")


def with_placeholders(source: str, target: str, random: Random) -> tuple[str, str] | None:
    """Return None for a pair whose fields differ, or that has a sign of the model's syntax."""
    if sorted(_FIELD.findall(source)) != sorted(_FIELD.findall(target)):
        return None
    marks = map(chr, range(0xE000, 0xE100))
    for field, mark in zip(_FIELD.findall(source), marks, strict=False):
        source, target = source.replace(field, mark, 1), target.replace(field, mark, 1)
    for value, mark in zip(_VALUE.findall(source), marks, strict=False):
        found = [
            [each for each in _VALUE.finditer(text) if _bare(each[0]) == _bare(value)]
            for text in (source, target)
        ]
        # The model reads a whole number itself, but must also learn that a field may be one.
        if all(found) and (not value.isdigit() or random.random() < 0.15):
            source, target = (m.string[: m.start()] + mark + m.string[m.end() :] for m, *_ in found)
    if _STRAY.search(source + " " + target):
        return None
    numbers = {ord(mark): placeholder(n) for n, mark in enumerate(_HELD.findall(source), 1)}
    return source.translate(numbers), target.translate(numbers)


def with_hints(text: str, term_base: TermBase, language: str, software: bool) -> str:
    """Hints go in whether or not the translation uses them, so that the model learns when to."""
    terms = [term.span() for term in _TERM.finditer(text)]
    for start, end, candidates in reversed(term_base.hints(text, language, software)):
        if not any(first < end and start < last for first, last in terms):
            text = text[:start] + with_hint(text[start:end], candidates, language) + text[end:]
    return text


def _bare(value: str) -> list[str]:
    return sorted(re.sub(r"[ .,]", "", value))
