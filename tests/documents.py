"""What the tests of the document formats share."""

from ugmmt.formats.documents import Translated

# What a model or a reviewer might write, and some format or other would take for syntax.
HOSTILE = [
    *"<>&\"'`*_[]()\\|#~!:%{}=-+@$,?",
    *["-->", "]]>", "&amp;", "&#60;", "<script>", "</p>", "<!--", "**", "```", "1. ", "# ", "- "],
    *["> ", "---", ": ", " #", "\n", "\n\n", "\r\n", "\t", "  ", " ", " ", "yes", "null", "12"],
    *["Größe", "„so“", "犬", "🐕", "[a](b)", "![", "%s", "\\n", "{\\an8}", "word", "Wort"],
]


def hostile(rng, extra=()):
    parts = rng.choices([*HOSTILE, *extra], k=rng.randint(1, 8))
    parts.insert(rng.randint(0, len(parts)), "Text")
    return "".join(parts).strip()


def texts(document):
    return [segment.text for segment in document.segments]


def rendered(document, translate, review=False, reason=""):
    """Return the output as text. `translate` is a function of the text, or a list in order."""
    wanted = map(translate, texts(document)) if callable(translate) else translate
    pairs = zip(document.segments, wanted, strict=True)
    return document.render(
        {segment.key: Translated(text, review, reason) for segment, text in pairs}
    ).decode()
