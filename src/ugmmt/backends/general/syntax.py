"""How placeholders, paired tags and terms are written in the model's text.

Each form is one that the untouched T5 already half follows, so a short training suffices:

    Hello #1, see the [1 red | wine glass [das Weinglas] 1].
"""

SIGNS = "#[]|"
"""They are the syntax's own, so the user's go round the model."""

_ARTICLES = {
    "de": {"m": "der", "f": "die", "n": "das", "p": "alle"},
    "fr": {"m": "un", "f": "une", "p": "des"},
}


def placeholder(number: int) -> str:
    return f"#{number}"


def opening(number: int) -> str:
    return f"[{number} "


def closing(number: int) -> str:
    return f" {number}]"


def with_term(phrase: str, target: str, gender: str | None, language: str) -> str:
    """Follow the phrase with its term (Dinu et al. 2019). A bar shows where several words begin."""
    article = _ARTICLES[language].get(gender or "")
    term = f"{article} {target}" if article else target
    return f"{'' if phrase.isalpha() else '| '}{phrase} [{term}]"
