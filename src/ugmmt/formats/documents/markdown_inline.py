"""Markdown's inline syntax as pieces. The parser gives no places, so they are counted here."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ugmmt.formats.documents.document import MAX_DEPTH
from ugmmt.formats.documents.flow import Flow, Writer
from ugmmt.formats.documents.pieces import Kind, Piece
from ugmmt.formats.documents.splicing import Edit
from ugmmt.formats.documents.templates import text_pieces

EMPHASIS_NAMES = {"em": "i", "strong": "b", "s": "s"}
MARKDOWN = "markdown"
"""The `pair_id` of markup in Markdown's own syntax, as opposed to HTML's."""

_BREAK = re.compile(r"[^\n]*+\n[ \t]*+")
_MAX_INLINE_DEPTH = 20  # The parser recurses on brackets. Deeper ones are text.
_Rule = Callable[[StateInline, bool], bool]


@cache
def parser(max_nesting: int = MAX_DEPTH + 5) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": max_nesting})
    markdown.enable(["table", "strikethrough"])
    for name, rule in [
        ("link", rules_inline.link),
        ("image", rules_inline.image),
        ("autolink", rules_inline.autolink),
        ("backticks", rules_inline.backtick),
    ]:
        markdown.inline.ruler.at(name, partial(_noting_its_end, rule))
    return markdown


def inline_tokens(text: str, references: dict[str, object]) -> list[Token]:
    markdown = parser(_MAX_INLINE_DEPTH)
    return markdown.inline.parse(text, markdown, references, [])


def _noting_its_end(rule: _Rule, state: StateInline, silent: bool) -> bool:
    count = len(state.tokens)
    matched = rule(state, silent)
    if matched and len(state.tokens) > count:
        state.tokens[-1].meta["end"] = state.pos
    return matched


class InlineReader:
    def __init__(self, flow: Flow, references: dict[str, object]) -> None:
        self._flow, self._references = flow, references
        self._source = flow.document.text
        self.implicit_labels: list[tuple[int, Edit]] = []
        """Where the text of a `[link]` starts, and the edit that spells out its label."""

    def read(self, text: str, offset: int, writer: Writer) -> None:
        """Add to the flow the masked text that lies at `offset`."""
        for token, start, end in _placed(inline_tokens(text, self._references), text, offset):
            if token.type == "html_inline":
                deque(self._flow.read_html(token.content, start), maxlen=0)
                continue
            if token.type == "image":
                self._read_description(token, start, end, writer)
            self._flow.add(self._pieces(token, start, end))

    def _read_description(self, image: Token, start: int, end: int, writer: Writer) -> None:
        start += len("![")
        placed = _placed(image.children or [], image.content, start)
        pieces = [piece for each in placed for piece in self._pieces(*each)]
        self._flow.add_apart(pieces, writer, str(image.attrs["src"]))
        self._note_label(start, start + len(image.content), end)

    def _pieces(self, token: Token, start: int, end: int) -> Iterator[Piece | None]:
        piece = partial(Piece, start=start, end=end, pair_id=MARKDOWN)
        if token.type == "text":
            yield from text_pieces(token.content, start, self._source, str)
        elif token.type == "text_special":
            yield piece(Kind.TEXT, text=token.content)
        elif token.type == "softbreak":
            yield piece(Kind.TEXT, text=" ")
        elif token.type == "code_inline":
            inside = self._source[start + len(token.markup) : end - len(token.markup)]
            yield piece(Kind.KEPT, text=_unwrapped(inside).strip(), name="code")
        elif token.markup == "autolink":
            yield piece(Kind.KEPT, name="x")
        elif token.nesting:
            if token.type == "link_close":
                self._note_label(token.meta["text_start"], start, end)
            kind = Kind.OPEN if token.nesting > 0 else Kind.CLOSE
            yield piece(kind, name=EMPHASIS_NAMES.get(token.tag, token.tag))
        else:
            yield piece(Kind.LONE, name=token.tag)

    def _note_label(self, text_start: int, text_end: int, end: int) -> None:
        if self._source[text_end:end] in ("]", "][]"):
            label = _unwrapped(self._source[text_start:text_end])
            self.implicit_labels.append((text_start, Edit(text_end, end, f"][{label}]")))


def _unwrapped(text: str) -> str:
    first, *others = re.split(r"[\r\n]++", text)
    return " ".join([first, *(line.lstrip(" \t>") for line in others)])


def _placed(tokens: list[Token], text: str, offset: int) -> Iterator[tuple[Token, int, int]]:
    """Yield each token with its place in the document. An autolink is its closing token alone."""
    start, in_autolink = 0, False
    links: list[int] = []
    for token in tokens:
        if token.markup == "autolink":
            in_autolink = token.nesting > 0
        if in_autolink:
            continue
        if "end" in token.meta:
            end = token.meta["end"]
        elif token.type == "link_open":
            end = start + len("[")
            links.append(offset + end)
        elif token.type.endswith("break") and (found := _BREAK.match(text, start)):
            end = found.end()
        else:
            end = start + len(
                token.content if token.type == "text" else token.markup or token.content
            )
        if token.type == "link_close" and token.markup != "autolink":
            token.meta["text_start"] = links.pop()
        yield token, offset + start, offset + end
        start = end
