"""Making a translation's double quotation marks a matched pair."""

import re

from ugmmt.languages import facts_of

QUOTE = re.compile('["“”„«»]')
_WITH_ITS_SPACES = re.compile('( ?)["“”„«»]( ?)')
_LAST_STOP = re.compile(r" ?[.!?]{0,3}\Z")
_ENDS_QUOTED = re.compile(r'["»][.!?]?\Z')


def with_paired_quotes(written: str, source: str, typed: str, target: str) -> str:
    """Mend what a model wrote for `source`, whose own marks were `typed`.

    Straight marks stay where both sides have them. Others get the target language's style, or
    else the source's.
    """
    found = QUOTE.findall(written)
    if len(typed) % 2 and len(found) == len(typed):
        # The other half is in another sentence, and keeps the source's style too.
        marks = iter(typed)
        return QUOTE.sub(lambda _: next(marks), written)
    if not found or len(typed) % 2:
        return written
    if len(found) % 2:
        written = _evened(written, source, found[-1])
    if {*found, *typed} == {'"'}:
        return written
    style = facts_of(target).quotes or tuple(typed[:2])
    if not style:
        return written
    count = 0

    def restyle(quote: re.Match[str]) -> str:
        nonlocal count
        count += 1
        if count % 2 == 0:
            return style[1] + (" " if written[quote.end() :][:1].isalnum() else quote[2])
        # Some vocabularies write a space before every placeholder.
        is_before_mark = quote[2] and written.startswith("⟦", quote.end())
        space = " " if written[: quote.start()][-1:].isalnum() else quote[1]
        return space + (style[0].rstrip() + " " if is_before_mark else style[0])

    return _WITH_ITS_SPACES.sub(restyle, written)


def _evened(written: str, source: str, last: str) -> str:
    """Give the last mark a partner where the source shows its place, or else drop it."""
    position = written.rindex(last)
    opens = last in "„«" or (last != "»" and written[position - 1 : position] in " (")
    stop = _LAST_STOP.search(written, max(0, len(written) - 4))
    if opens and stop and stop.start() > position + 1 and _ENDS_QUOTED.search(source):
        return written[: stop.start()] + last + stop[0]
    if not opens and source.startswith('"') and not QUOTE.search(written, 0, position):
        return last + written
    return " ".join((written[:position] + written[position + 1 :]).split())
