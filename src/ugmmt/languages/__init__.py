"""What is known of each language, as data. Number and date formats come from Babel."""

import re

from ugmmt.languages.codes import language_of, region_of
from ugmmt.languages.english import ENGLISH
from ugmmt.languages.french import FRENCH
from ugmmt.languages.german import GERMAN
from ugmmt.languages.language import Language
from ugmmt.languages.others import OTHERS

_KNOWN = {"en": ENGLISH, "de": GERMAN, "fr": FRENCH, **OTHERS}
_UNKNOWN = Language()


def facts_of(code: str) -> Language:
    return _KNOWN.get(code) or _KNOWN.get(language_of(code), _UNKNOWN)


def is_informal(text: str, code: str) -> bool:
    """Return whether a text calls its reader du or tu."""
    return bool(re.search(facts_of(code).informal_address, text, re.IGNORECASE))


def in_regional_spelling(written: str, source: str, code: str) -> str:
    """A word that was copied from the source keeps its own."""
    if not (letters := facts_of(code).respelt.get(region_of(code) or "")):
        return written
    table = {ord(letter): other for letter, other in letters.items()}
    return re.sub(
        r"\w+", lambda word: word[0].translate({} if word[0] in source else table), written
    )
