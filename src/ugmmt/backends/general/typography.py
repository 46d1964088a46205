"""The model writes straight quotes and no space before punctuation. Readers get their own."""

import re

_QUOTES = {"de": ("„", "“"), "fr": ("« ", " »")}
_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚", "'") | dict.fromkeys("“”„«»", '"'))
_HIGH_PUNCTUATION = r"[?!;:]+(?=[ )»]|\Z)"
_OPENS = re.compile(r"(?:\A|[ ('/-])\Z")
_LEANS_LEFT = re.compile(r"[?!;:»][?!;:».,)]*")
_LEANS_RIGHT = re.compile(r"(?:[(«„]|\b(?:\w|\w*qu)['’])\Z")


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
