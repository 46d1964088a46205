"""Markdown's inline syntax, as markdown-it reads it: emphasis, links, images and code."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ugmmt.text.vault import Frame, Kind, Vault, chars

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_LIKE_SPACE = re.compile(f"[{chars(Kind.BLOCK, Kind.BREAK, Kind.MARKER)}]")
_LIKE_PUNCTUATION = re.compile(f"[{chars(Kind.OPEN, Kind.CLOSE, Kind.ORNAMENT, Kind.ESCAPE)}]")
_MAY_HAVE_SYNTAX = re.compile(r"[*`]|~~|\][(\[]|(?<![^\W_])_")
_TITLE = re.compile(r"""\s(["'])((?:\\.|(?!\1)[^\\])++)\1\s*+\)\Z""")
_FENCE = re.compile(r"```[^\n]*+\n")

Rule = Callable[["StateInline", bool], bool]


class _Found(NamedTuple):
    start: int
    end: int
    what: str
    middle: int = 0
    """Where a link's or an image's text ends."""


def hold_markdown(text: str, vault: Vault) -> str:
    if not _MAY_HAVE_SYNTAX.search(text):
        return text
    parts, opened, position = [], [], 0
    for start, end, what, middle in sorted(_parse(_as_neighbours(text))):
        span = text[start:end]
        if what == "code":
            held = vault.hold(span, Kind.BLOCK if _FENCE.match(span) else Kind.FIELD, frames=[])
        elif what == "open":
            opened.append(held := vault.hold(span, Kind.OPEN, markup=True))
        elif what == "close":
            held = vault.hold(span, Kind.CLOSE, markup=True, frames=_frames(span, 0, vault))
            vault.partners[held] = opened.pop()
        else:
            frames = _frames(span, middle - start, vault)
            held = vault.hold(span, Kind.ORNAMENT, markup=True, frames=frames)
        parts += [text[position:start], held]
        position = end
    return "".join(parts) + text[position:]


def _as_neighbours(text: str) -> str:
    """Whether a mark opens or closes depends on its neighbours, which may be held by now."""
    return _LIKE_PUNCTUATION.sub(";", _LIKE_SPACE.sub(" ", text))


def _frames(span: str, description_end: int, vault: Vault) -> list[Frame]:
    """Return the frame round an image's description and a link's title, if there is either."""
    cuts, escapes = [], []
    if description_end:
        cuts += [len("!["), description_end]
        escapes.append((r"\n\s*\n", " "))
    if title := _TITLE.search(span, description_end):
        cuts += title.span(2)
        escapes.append((rf"(?<!\\){title[1]}", rf"\\{title[1]}"))
    pieces = [span[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    syntax = tuple(map(vault.release, pieces[::2]))
    return [Frame(syntax, tuple(pieces[1::2]), tuple(escapes))] if cuts else []


def _parse(text: str) -> Iterator[_Found]:
    from markdown_it.rules_inline import StateInline

    parser = _parser()
    found: list[_Found] = []
    state = StateInline(text, parser, {"references": _AnyLabel(), "found": found}, [])
    state.env["state"] = state
    parser.inline.tokenize(state)
    for rule in parser.inline.ruler2.getRules(""):
        rule(state)
    yield from found
    for token in state.tokens:
        if token.nesting and "at" in token.meta:
            # Of the two marks of strong emphasis, the token is the one next to the text.
            at, width = token.meta["at"], len(token.markup)
            start = at - 1 if token.type == "strong_open" else at
            yield _Found(start, start + width, "open" if token.nesting > 0 else "close")


class _AnyLabel(dict[str, Any]):
    """A text may come without the definitions of its references."""

    def get(self, label: str, default: Any = None) -> Any:
        return {"href": "", "title": ""}


@cache
def _parser() -> "MarkdownIt":
    """markdown-it keeps no inline positions, so its rules are wrapped to note them."""
    from markdown_it import MarkdownIt, rules_inline

    parser = MarkdownIt("zero").enable(["escape", "backticks", "emphasis", "strikethrough"])
    parser.enable(["link", "image"]).disable("fragments_join")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    rules = parser.inline.ruler
    rules.at("backticks", _noting_code(rules_inline.backtick))
    rules.at("emphasis", _noting_marks(rules_inline.emphasis.tokenize))
    rules.at("strikethrough", _noting_marks(rules_inline.strikethrough.tokenize))
    rules.at("link", _noting_links(rules_inline.link, "["))
    rules.at("image", _noting_links(rules_inline.image, "!["))
    return parser


def _note(state: "StateInline", *found: _Found) -> None:
    # An image's description is parsed in a state of its own.
    if state is state.env["state"]:
        state.env["found"] += found


def _noting_code(rule: Rule) -> Rule:
    def run(state: "StateInline", silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        if len(state.tokens) > count:
            _note(state, _Found(start, state.pos, "code"))
        return matched

    return run


def _noting_marks(rule: Rule) -> Rule:
    def run(state: "StateInline", silent: bool) -> bool:
        start = state.pos
        if not rule(state, silent):
            return False
        position = state.pos
        for token in reversed(state.tokens):
            if position <= start:
                break
            token.meta["at"] = position = position - len(token.content)
        return True

    return run


def _noting_links(rule: Rule, opening: str) -> Rule:
    def run(state: "StateInline", silent: bool) -> bool:
        start = state.pos
        if not (state.src.startswith(opening, start) and rule(state, True)):
            return False
        end, state.pos = state.pos, start
        middle = state.md.helpers.parseLinkLabel(state, start + len(opening) - 1)
        # Brackets alone are far more often prose, as in "[laughs]", than a shortcut reference.
        if end <= middle + 1:
            return False
        if not silent and (opening == "![" or state.src[middle:end] == "][]"):
            what = "image" if opening == "![" else "code"
            _note(state, _Found(start, end, what, middle))
        elif not silent:
            rule(state, False)
            _note(state, _Found(start, start + 1, "open"), _Found(middle, end, "close"))
        state.pos = end
        return True

    return run
