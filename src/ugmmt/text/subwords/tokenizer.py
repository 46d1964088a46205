"""What models need of a tokenizer."""

from collections.abc import Sequence
from typing import Protocol


class Tokenizer(Protocol):
    placeholders: tuple[str, ...]
    """Marks that the model has learnt to copy, to stand in for protected spans. May be empty."""

    def encode_sources(self, texts: Sequence[str]) -> list[list[int]]:
        """Return everything the encoder reads: any prefix, the text, the end mark."""

    def encode_targets(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the text and its end mark, without start or forced tokens."""

    def unreadable(self, text: str) -> bool:
        """Return whether a source would need the unknown token for want of a character."""

    def words(self, tokens: Sequence[int]) -> list[tuple[str, int]]:
        """Return each word of a target without its end mark, and how many tokens spell it.

        Words hold no white space, and joined by spaces they are the text. If there is any word,
        the counts add up to `len(tokens)`.
        """
