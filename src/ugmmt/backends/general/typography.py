"""The model writes straight quotes and no space before punctuation. Readers get their own."""

import re

_QUOTES = {"de": ("„", "“"), "fr": ("« ", " »")}
_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚", "'") | dict.fromkeys("“”„«»", '"'))
_HIGH_PUNCTUATION = r"[?!;:]+(?=[ )»]|\Z)"
_OPENS = re.compile(r"(?:\A|[ ('/-])\Z")
_LEANS_LEFT = re.compile(r"[?!;:»][?!;:».,)]*")
_LEANS_RIGHT = re.compile(r"(?:[(«„]|\b(?:\w|\w*qu)['’])\Z")

# T5 never saw Ä or Ö, and still confuses the two. What follows tells which one is meant.
_AFTER_A_UMLAUT = "nder|ngst|hn[el]|rger|rzt|rm[els]|pfel|gypt|thiop|uß|lte|sthet|qu[ai]|xte"
_AFTER_O_UMLAUT = r"sterreich|stlich|ff[en]|l(?!t[ei])|k[ou]|rtlich|fen\b|fter|sen?\b"
_RESPELT = {
    "Ä": re.compile(rf"Ö(?={_AFTER_A_UMLAUT})"),
    "Ö": re.compile(rf"Ä(?={_AFTER_O_UMLAUT})"),
}


def respell(text: str, source: str) -> str:
    """Put the right umlaut in place of the wrong one, unless the source has that one itself."""
    for right, wrong in _RESPELT.items():
        text = text if wrong.search(source) else wrong.sub(right, text)
    return text


def typeset(text: str, language: str) -> str:
    opening, closing = _QUOTES[language]
    text, quoting = straight(text), False

    def quote(match: re.Match[str]) -> str:
        nonlocal quoting
        before, after = text[: match.start()], text[match.end() :]
        if not quoting and re.search(r"[\d⟧]\Z", before) and re.match(r" \w", after):
            return match[0]  # Inches.
        quoting = bool(_OPENS.search(before) and re.match(r"[^ ,;:!?)]", after))
        return opening if quoting else closing

    text = re.sub('"', quote, text)
    if language == "fr":
        text = re.sub(rf"(?<=[^ ?!;:(])(?={_HIGH_PUNCTUATION})", " ", text)
    return " ".join(text.split())


def straight(text: str) -> str:
    return text.translate(_STRAIGHT)


def touches(word: str, following: str) -> bool:
    """Return whether the model would write no space between two words."""
    return bool(_LEANS_LEFT.fullmatch(following) or _LEANS_RIGHT.search(word))
