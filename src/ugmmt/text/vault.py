"""Holding spans of a text aside while it is read.

Each held span is one character from Unicode's unassigned planes, with a range for each kind.
Splitting and re-casing then cannot damage it, and their patterns can still tell a closing tag
from a number.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from ugmmt.errors import UgmmtError

_RANGE_BITS = 15


class Kind(IntEnum):
    BLOCK = 8  # Markup that ends a sentence, such as <p>.
    BREAK = 9  # Markup that breaks a line, such as <br>.
    MARKER = 10  # What opens a line: a bullet, a heading's #, a speaker's dash.
    OPEN = 11
    CLOSE = 12
    ORNAMENT = 13  # Emoji and lone tags, which have no part in the grammar.
    ESCAPE = 14  # An entity or escape for a character that a model should read.
    CHOICE = 15  # An ICU plural or select.
    CHOICE_OF_SENTENCES = 16  # One whose branches all end with a stop.
    COUNT = 17  # ICU's #.
    FIELD = 18  # Syntax in a word's place: a template field, a link, code.
    VALUE = 19  # What a model could read, but might change: a price, a measure, a code.
    NUMBER = 20  # A plain integer or ordinal.
    NAME = 21
    SHOWN_NAME = 22  # One that the model reads itself.


def chars(*kinds: Kind) -> str:
    """Return the characters of these kinds, as ranges to put in a character class."""
    return "".join(
        f"{chr(kind << _RANGE_BITS)}-{chr((kind + 1 << _RANGE_BITS) - 1)}" for kind in kinds
    )


def kind_of(character: str) -> int:
    return ord(character) >> _RANGE_BITS


HELD = f"{chr(min(Kind) << _RANGE_BITS)}-{chr((max(Kind) + 1 << _RANGE_BITS) - 1)}"
ANY_HELD = re.compile(f"[{HELD}]")


@dataclass(frozen=True)
class Frame:
    """Syntax with texts to translate in it: a tag with an `alt`, or an ICU argument."""

    syntax: tuple[str, ...]
    """What stands before, between and after the texts."""
    texts: tuple[str, ...]
    escapes: tuple[tuple[str, str], ...] = ()
    """For each text, a pattern that would end it too soon and what to write for that."""
    selectors: tuple[str, ...] = ()
    """For an ICU argument, each branch's."""

    def filled(self, texts: Sequence[str]) -> str:
        pairs = zip(texts, self.syntax[1:], strict=True)
        return self.syntax[0] + "".join(text + syntax for text, syntax in pairs)


@dataclass(frozen=True)
class Held:
    text: str
    is_markup: bool = False
    frames: tuple[Frame, ...] = ()
    names: tuple[str, ...] = ()


class Vault:
    """The held spans of one text."""

    def __init__(self) -> None:
        self.partners: dict[str, str] = {}
        """For each closing tag, the one that it closes."""
        self.spelt_out: dict[str, str] = {}
        """For each ICU #, what means the same inside another argument, if anything does."""
        self.escapes: dict[int, str] = {}
        """How the text writes the characters that it escapes."""
        self._held: dict[str, Held] = {}
        self._texts: dict[int, str] = {}
        self._decoded: dict[int, str] = {}
        self._counts: Counter[Kind] = Counter()

    def __bool__(self) -> bool:
        return bool(self._held)

    def __getitem__(self, character: str) -> Held:
        return self._held[character]

    def hold(
        self, span: str, kind: Kind, markup: bool = False, frames: Sequence[Frame] | None = None
    ) -> str:
        """Hold a span as it is typed. Unless given `frames`, it takes those of the spans in it."""
        inner = [self._held[each] for each in ANY_HELD.findall(span)]
        text = self.release(span)
        if frames is None:
            frames = [frame for each in inner for frame in each.frames]
        names = [text] if kind == Kind.NAME else [name for each in inner for name in each.names]
        markup = markup or any(each.is_markup for each in inner)
        return self._store(Held(text, markup, tuple(frames), tuple(names)), kind)

    def hold_decoded(self, span: str, kind: Kind) -> str:
        """Hold a span of what `decode` returned."""
        return self.hold(self.encode(span), kind)

    def hold_escape(self, escape: str, character: str) -> str:
        held = self._store(Held(escape), Kind.ESCAPE)
        self._decoded[ord(held)] = character
        if not character.isspace():
            self.escapes.setdefault(ord(character), escape)
        return held

    def admit(self, text: str) -> str:
        """Hold the characters of a new text that would be taken for held spans."""
        if text.isascii():
            return text
        return ANY_HELD.sub(lambda match: self._store(Held(match[0]), Kind.FIELD), text)

    def release(self, text: str) -> str:
        return text.translate(self._texts) if self._texts else text

    def decode(self, text: str) -> str:
        """Turn held escapes into the characters that they stand for."""
        return text.translate(self._decoded) if self._decoded else text

    def encode(self, text: str) -> str:
        return text.translate(self.escapes) if self.escapes else text

    def _store(self, held: Held, kind: Kind) -> str:
        if self._counts[kind] >> _RANGE_BITS:
            raise UgmmtError("The text has too many codes and tags. Split it into several rows.")
        character = chr(kind << _RANGE_BITS | self._counts[kind])
        self._counts[kind] += 1
        self._held[character] = held
        self._texts[ord(character)] = held.text
        return character
