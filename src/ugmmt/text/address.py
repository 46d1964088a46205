"""Whether a German or French text calls its reader du or tu."""

import re

_INFORMAL = {
    "de": re.compile(r"(?i)\b(?:du|dich|dir|dein(?:e[mnrs]?)?|euch|eue?re?[mnrs]?)\b"),
    # "Ton" is also a shade, "le ton".
    "fr": re.compile(r"(?i)\b(?:tu|te|toi|ta|tes|tienn?e?s?|(?<!le )(?<!un )ton)\b|\bt['’]"),
}


def is_informal(text: str, language: str) -> bool:
    return language in _INFORMAL and bool(_INFORMAL[language].search(text))
