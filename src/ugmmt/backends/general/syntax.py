"""How placeholders, paired tags and terms are written in the model's text.

Each form is one that the untouched T5 already half follows, so a short training suffices:

    Hello #1, see the [1 red | wine glass [das Weinglas] 1].
"""

from ugmmt.text.inline_terms import with_article

SIGNS = "#[]|"
"""They are the syntax's own, so the user's go round the model."""


def placeholder(number: int) -> str:
    return f"#{number}"


def opening(number: int) -> str:
    return f"[{number} "


def closing(number: int) -> str:
    return f" {number}]"


def with_term(phrase: str, target: str, gender: str | None, language: str) -> str:
    """`text.inline_terms`' form, in signs that T5 can read."""
    return f"{'' if phrase.isalpha() else '| '}{phrase} [{with_article(target, gender, language)}]"
