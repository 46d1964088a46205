"""Which earlier sentence a sentence's pronouns look back to. Its noun gives them their gender."""

import re
from collections.abc import Sequence

_PRONOUN = re.compile(r"(?i)\b(?:it|its|itself|they|them|their)\b")
_PRONOUN_FIRST = re.compile(r"(?i)(?:it|its|they|their)\b")
_FARTHEST, _LONGEST = 3, 300


def antecedent(sentences: Sequence[str], number: int) -> int | None:
    """Return the nearest earlier sentence whose own subject is no pronoun."""
    if not _PRONOUN.search(sentences[number]):
        return None
    for earlier in range(number - 1, max(number - _FARTHEST, 0) - 1, -1):
        if sentences[earlier] and not _PRONOUN_FIRST.match(sentences[earlier]):
            return earlier if len(sentences[earlier]) <= _LONGEST else None
    return None
