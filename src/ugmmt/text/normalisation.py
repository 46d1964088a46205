"""Removing differences that come from how a text was typed, not from what it says."""

import re
import unicodedata

import regex

INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
)
"""Controls, soft hyphens, zero-width spaces, direction and byte-order marks, as ranges."""

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# Joiners are spelling in Persian, Indic scripts and emoji, but only noise beside Latin text.
_IDLE_JOINER = re.compile("(?<![\u0530-\u1fff\u2100-\u2fff\u3001-\U0010ffff])[\u200c\u200d]+")
# Composing a pile of accents takes quadratic time, and no language has one.
_EXCESS_ACCENTS = regex.compile(r"\p{M}{30}\K\p{M}+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRAY_SPACE = re.compile(r" (?=[.,](?: |\Z))(?<![.,] )")
_MISSING_SPACE = re.compile(r",(?<=[^\W\d],)(?=[^\W\d])|[.!?](?<=[a-z]{3}.)(?=[A-Z][a-z ])")
_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | {"…": "...", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)


def tidy(text: str) -> str:
    """Return the text with single plain spaces, composed accents and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = _IDLE_JOINER.sub("", _INVISIBLE.sub("", _SURROGATE.sub("\ufffd", text)))
        text = unicodedata.normalize("NFC", _EXCESS_ACCENTS.sub("", text))
    return " ".join(text.split())


def respaced(text: str) -> str:
    """Tidy the text, with "a , b", "a,b" and "ends.The" mended. Hold links and codes first."""
    return _MISSING_SPACE.sub(r"\g<0> ", _STRAY_SPACE.sub("", tidy(text)))


def plain(text: str) -> str:
    """Return the tidy text with straight quotes and no ligatures: the form that models read."""
    return tidy(text if text.isascii() else text.translate(_PLAIN_FORMS))
