"""The model writes straight quotes and no space before punctuation. Readers get their own."""

import re

from ugmmt.languages import facts_of

_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚", "'") | dict.fromkeys("“”„«»", '"'))
_OPENS = re.compile(r"(?:\A|[ ('/-])\Z")
_LEANS_LEFT = re.compile(r"[?!;:»][?!;:».,)]*")
_LEANS_RIGHT = re.compile(r"(?:[(«„]|\b(?:\w|\w*qu)['’])\Z")


def typeset(text: str, language: str) -> str:
    facts = facts_of(language)
    opening, closing = facts.quotes or ('"', '"')
    text, quoting = straight(text), False

    def quote(match: re.Match[str]) -> str:
        nonlocal quoting
        before, after = text[: match.start()], text[match.end() :]
        if not quoting and re.search(r"[\d⟧]\Z", before) and re.match(r" \w", after):
            return match[0]  # Inches.
        quoting = bool(_OPENS.search(before) and re.match(r"[^ ,;:!?)]", after))
        return opening if quoting else closing

    text = re.sub('"', quote, text)
    if marks := facts.spaced_punctuation:
        text = re.sub(rf"(?<=[^ ({marks}])(?=[{marks}]+(?:[ )»]|\Z))", " ", text)
    return " ".join(text.split())


def straight(text: str) -> str:
    return text.translate(_STRAIGHT)


def touches(word: str, following: str) -> bool:
    """Return whether the model would write no space between two words."""
    return bool(_LEANS_LEFT.fullmatch(following) or _LEANS_RIGHT.search(word))
