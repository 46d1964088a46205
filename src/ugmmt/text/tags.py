"""Tags of HTML, XML, BBCode and subtitles: what each is, which close which, and their texts."""

import re
from collections import defaultdict

from ugmmt.text.vault import Frame, Kind, Vault, chars

_BRACKET_TAGS = "b|i|u|url|color|size"
TAG = rf"""
      <[a-z][\w:.-]*+(?:\s(?:[^<>"']++|"[^"]*+"|'[^']*+'){{0,200}}+|\s[^<>]*+|/)?>
    | </[a-z][\w:.-]*+\s*+> | </?\d++\s?/?> | <[!?][^<>]*+> | <\d++:[\d:.]++>
    | \[(?:{_BRACKET_TAGS})(?:=[^\s\[\]]*+)?\](?!\() | \[/(?:{_BRACKET_TAGS})\]
    | \{{\\[^{{}}]*+\}}
"""
"""A verbose pattern, to be matched without regard to case."""

_BLOCKS = re.compile(
    "p|hr|div|li|ul|ol|dl|dt|dd|h[1-6]|table|thead|tbody|tfoot|tr|td|th|caption|section|article"
    "|header|footer|nav|main|aside|blockquote|figure|figcaption|title|option|pre|script|style"
    "|html|head|body|details|summary"
)
_ORNAMENTS = re.compile(r"(?:img|wbr|input|meta|link|source|col|area)\d*+")
# HTML's elements for code, and XLIFF's for native markup. A digit may tell two of them apart.
_KEPT_WHOLE = re.compile(r"(?:code|kbd|samp|var|pre|script|style|ph|bpt|ept|it|xliff:g)\d*+")
_NOT_TRANSLATED = re.compile(
    r"""\s(?:translate\s*+=\s*+["']?no\b|class\s*+=\s*+["'][^"']{0,200}\bnotranslate\b)""",
    re.IGNORECASE,
)
_NAME = re.compile(r"[<\[]/?([\w:-]++)")
_STYLE_SWITCH = re.compile(r"\{\\([bius])([01])\}")
_ATTRIBUTE = re.compile(r"""(?<=\s)([\w:-]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_TEXT_ATTRIBUTES = frozenset({"alt", "title", "aria-label", "placeholder"})
_QUOTES = {'"': "&quot;", "'": "&#39;"}
_PAIRED = re.compile(f"[{chars(Kind.OPEN, Kind.CLOSE, Kind.BLOCK)}]")


def hold_tag(tag: str, vault: Vault) -> str:
    return vault.hold(tag, _kind(tag), markup=True, frames=_frames(tag, vault))


def pair_tags(text: str, vault: Vault) -> str:
    """Note which tag closes which, and hold whole the elements that are not to be translated."""
    opened: dict[str, list[int]] = defaultdict(list)
    kept_whole = []
    for held in _PAIRED.finditer(text):
        name, closes = _name(vault[held[0]].text)
        if name and not closes:
            opened[name].append(held.start())
        elif name and opened[name]:
            start = opened[name].pop()
            vault.partners[held[0]] = text[start]
            if _KEPT_WHOLE.fullmatch(name) or _NOT_TRANSLATED.search(vault[text[start]].text):
                kept_whole.append((start, held.end(), name))
    parts, position = [], 0
    for start, end, name in sorted(kept_whole):
        if start >= position:
            kind = Kind.BLOCK if _BLOCKS.fullmatch(name) else Kind.FIELD
            parts += [text[position:start], vault.hold(text[start:end], kind, frames=[])]
            position = end
    return "".join(parts) + text[position:]


def _name(tag: str) -> tuple[str, bool]:
    """Return the name of a single tag, if it is one, and whether it closes."""
    if switch := _STYLE_SWITCH.fullmatch(tag):
        return "\\" + switch[1], switch[2] == "0"
    name = _NAME.match(tag)
    if name is None or "</" in tag[1:]:
        return "", False
    return name[1].lower(), tag[1] == "/"


def _kind(tag: str) -> Kind:
    name, closes = _name(tag)
    if name.rstrip("0123456789") == "br":
        return Kind.BREAK
    if _BLOCKS.fullmatch(name):
        return Kind.BLOCK
    if not name or _ORNAMENTS.fullmatch(name) or (name[0].isdigit() and ":" in name):
        return Kind.ORNAMENT
    if tag.endswith("/>"):
        return Kind.FIELD  # XLIFF's <x/> and its like stand for a word.
    return Kind.CLOSE if closes else Kind.OPEN


def _frames(tag: str, vault: Vault) -> list[Frame]:
    if "=" not in tag or _NOT_TRANSLATED.search(tag):
        return []
    syntax, texts, escapes, position = [], [], [], 0
    for attribute in _ATTRIBUTE.finditer(tag):
        if attribute[1].lower() in _TEXT_ATTRIBUTES:
            (start, end), quote = attribute.span(2), attribute[2][0]
            syntax.append(vault.release(tag[position : start + 1]))
            texts.append(tag[start + 1 : end - 1])
            escapes.append((quote, _QUOTES[quote]))
            position = end - 1
    syntax.append(vault.release(tag[position:]))
    return [Frame(tuple(syntax), tuple(texts), tuple(escapes))] if texts else []
