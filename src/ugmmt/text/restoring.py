"""One sentence as a model reads it, and the way back from the model's words to the user's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_letters

from ugmmt.text.normalisation import tidy

_MARK = re.compile(r"(⟦\d*+⟧?|⟧)")
_TAG = re.compile(r"[<\[](/?)([A-Za-z][\w:.-]*+)[^<>\[\]]*+(?<!/)[>\]]")
# What takes no space after it: a bracket, an opening quote, a hyphen or an elision (l', qu').
_LEANS_RIGHT = re.compile(r"""(?:[(\[„‚¿¡]|^["“‘']|\w[-/]|\b(?:\w|\w*qu)['’])\Z""", re.IGNORECASE)

Word = tuple[str, list[int]]


@dataclass(frozen=True)
class Span:
    text: str
    mark: str = ""
    """Its placeholder, or "" if the model reads the span itself."""
    joins_left: bool = False
    joins_right: bool = False
    """Whether it touches the word on that side, wherever it goes: `<b>` joins right."""
    follows: str = ""
    """The punctuation mark that it directly followed in the source, if any."""


@dataclass(frozen=True)
class Edge:
    """What is carried around the model at one end of a sentence, with its spaces."""

    text: str = ""
    spans: tuple[str, ...] = ()


@dataclass(frozen=True)
class Restored:
    words: list[Word]
    """Each final word, and the indices of the model's words that it came from."""
    lost: list[str]
    """Protected spans that are not in the translation."""


@dataclass(frozen=True)
class SourceSentence:
    text: str
    """What the model reads; "" if there is nothing to translate."""
    spans: tuple[Span, ...] = ()
    before: Edge = Edge()
    after: Edge = Edge()
    names: tuple[str, ...] = ()
    """Words that are copied because they look like names. They may be unknown ordinary words."""
    continues: bool = False
    """Whether this is a piece of a longer sentence, and not the last."""
    tags: tuple[tuple[str, str], ...] = ()
    """The pairs of placeholders that open and close a span of the text."""

    def restore(self, words: Sequence[str]) -> Restored:
        """Put the spans back. A placeholder that is invented or repeated is dropped."""
        waiting = {span.mark: span for span in self.spans if span.mark}
        unmarked = [span.text for span in self.spans if not span.mark]
        whole = " ".join(words)
        if self.continues and whole.endswith((".", ",")):
            words = [*words[:-1], words[-1][:-1]]
        if waiting or (_MARK.search(whole) and not _MARK.search(self.text)):
            restored = _with_spans(words, waiting)
        else:
            restored = [(word, [index]) for index, word in enumerate(words) if word]
        found = locate(unmarked, whole)
        lost = [span.text for span in waiting.values()]
        lost += [text for text, place in zip(unmarked, found, strict=True) if place is None]
        return Restored(self._with_edges(restored), lost)

    def _with_edges(self, words: list[Word]) -> list[Word]:
        before, after = self.before.text, self.after.text
        if not words:
            return [(copy, [])] if (copy := (before + after).strip(" ")) else []
        if before.endswith(" "):
            words.insert(0, (before[:-1], []))
        elif before:
            words[0] = (before + words[0][0], words[0][1])
        if after.startswith(" "):
            words.append((after[1:], []))
        elif after:
            words[-1] = (words[-1][0] + after, words[-1][1])
        return words


def locate(spans: Sequence[str], text: str) -> list[tuple[int, int] | None]:
    """Find a place of its own for each span in a tidy text. "5" is not in "15" or "5.5"."""
    places: list[tuple[int, int] | None] = [None] * len(spans)
    for index in sorted(range(len(spans)), key=lambda index: -len(spans[index])):
        span = tidy(spans[index])
        start = text.find(span) if span else -1
        while start >= 0 and _is_inside_another(text, start, start + len(span)):
            start = text.find(span, start + 1)
        if start >= 0:
            places[index] = start, start + len(span)
            text = text[:start] + "\0" * len(span) + text[start + len(span) :]
    return places


def _is_inside_another(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    return bool(
        (text[start].isdigit() and re.search(r"(?:\d[.,]?|[A-Za-z])\Z", before))
        or (text[end - 1].isdigit() and re.match(r"[.,]?\d", after))
        or (text[start] in ascii_letters and re.search(r"[A-Za-z\d]\Z", before))
        or (text[end - 1] in ascii_letters and re.match(r"[A-Za-z]{2}|\d", after))
    )


def _with_spans(words: Sequence[str], waiting: dict[str, Span]) -> list[Word]:
    """Replace placeholders by their spans, taking them out of `waiting`."""
    in_source_order = list(waiting.values())
    # Each piece: the model's word it is in, its text or span, and whether a space precedes it.
    pieces: list[tuple[int, str | Span, bool]] = []
    for index, word in enumerate(words):
        spaced = True
        for position, part in enumerate(_MARK.split(word)):
            if position % 2 and part not in waiting:
                continue
            if part:
                is_orphan = position > 0 and spaced and part[0] in ".,;:!?)"
                piece = waiting.pop(part) if position % 2 else part
                pieces.append((index, piece, spaced and not is_orphan))
                spaced = False
    _keep_tags_nested(pieces, in_source_order)

    restored: list[Word] = []
    previous: str | Span = ""
    for index, piece, spaced in pieces:
        text = piece if isinstance(piece, str) else piece.text
        if restored and _touch(previous, piece, spaced):
            joined, indices = restored[-1]
            restored[-1] = joined + text, indices if index in indices else [*indices, index]
        else:
            restored.append((text, [index]))
        previous = piece
    return restored


def _touch(left: str | Span, right: str | Span, spaced: bool) -> bool:
    if (isinstance(left, Span) and left.joins_right) or (
        isinstance(right, Span) and right.joins_left
    ):
        return True
    if isinstance(right, Span):
        # The vocabulary writes a space before every placeholder, wanted or not.
        return isinstance(left, str) and (
            left[-1] == right.follows
            or left in "-/" * (not spaced)
            or bool(_LEANS_RIGHT.search(left))
        )
    if isinstance(left, Span) and right[0].isalnum():
        # Letters on the end of a span would change it. A name may take a possessive.
        return not spaced and left.text[-1].islower() and right.rstrip(".,") == "s"
    return not spaced


def _keep_tags_nested(pieces: list[tuple[int, str | Span, bool]], source: list[Span]) -> None:
    """If the model's order would break the markup, fill its places in the source's order."""
    written = {
        position: piece
        for position, (_, piece, _) in enumerate(pieces)
        if isinstance(piece, Span) and _TAG.search(piece.text)
    }
    ordered = [span for span in source if span in written.values()]
    if _unmatched_tags(list(written.values())) > _unmatched_tags(ordered):
        for position, span in zip(written, ordered, strict=True):
            pieces[position] = (pieces[position][0], span, pieces[position][2])


def _unmatched_tags(spans: list[Span]) -> int:
    unmatched: list[str] = []
    for slash, name in _TAG.findall("".join(span.text for span in spans)):
        if slash and unmatched[-1:] == [name.lower()]:
            unmatched.pop()
        else:
            unmatched.append(slash + name.lower())
    return len(unmatched)
