"""Splitting a text, whose spans are held, into pieces that a sentence-level model can take."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

from ugmmt.text.lexicon import Lexicon
from ugmmt.text.marks import MASK
from ugmmt.text.normalisation import tidy
from ugmmt.text.spans import HELD, Kind, Vault, chars

MAX_WORDS = 60
_ALWAYS_FITS = 30
MAX_PIECE_CHARACTERS = 500

# English, German and French ones together, since a text may borrow from any of them.
_ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof st mt jr sr vs approx incl excl inc ltd co corp dept ave blvd sgt capt lt
    rev feat bzw ca ggf evtl inkl exkl zzgl vgl sog hr fr mme mlle env cf""".split()  # noqa: SIM905
)
_BEFORE_A_NUMBER = frozenset(
    """no nr art ref fig vol max min est tel gr abb réf jan feb aug sep sept oct okt nov dec
    dez""".split()  # noqa: SIM905
)
ORDINALS_WITH_A_STOP = frozenset({"de", "cs", "da", "et", "fi", "hr", "hu", "no", "pl", "sk", "tr"})

_BLOCK, _CLOSE, _ORNAMENT = chars(Kind.BLOCK), chars(Kind.CLOSE), chars(Kind.ORNAMENT)
_LINE_BREAK = re.compile(r"(\r\n|\r|\n)")
_END = re.compile(
    rf"""(?P<stop>[.!?…।؟]++)(?: ?»|["'”“’)\]{_CLOSE}])*+(?: ?[{_ORNAMENT}][{_CLOSE}]*+)*+"""
    rf"|[。！？]++[」』”{_CLOSE}{_ORNAMENT}]*+"
    rf"|[{_BLOCK}](?: ?[{_BLOCK}])*+"
)
_BLOCK_NEXT = re.compile(rf" ?[{_BLOCK}]")
_ORDINARY = 3  # A word seen this often in training is no abbreviation.
_LAST_WORD = re.compile(r"[\w.]*\Z")
_DOTTED = re.compile(r"[^\W\d](?:\.[^\W\d])*")
_QUOTE = re.compile(r'(?<!\d)"|[“”„«»]')
_LONGEST_QUOTATION = 200
_PAUSE = re.compile(r"[,;:] | [-–—] |[，、；]")
# What a cut costs, beside missing the expected place by this fraction of a part's length.
_CUT_AT_A_PAUSE, _CUT_AT_A_SPACE = 0.3, 0.6
_SPAN = re.compile(f"[{HELD}]++")


def split_sentences(
    text: str, ordinals: bool, lexicon: Lexicon | None = None, clean: Callable[[str], str] = tidy
) -> list[tuple[str, str]]:
    """Return each tidy sentence after what separates it from the last: line breaks, " " or "".

    With `ordinals`, the stop in "am 3. Mai" does not end a sentence.
    """
    sentences: list[tuple[str, str]] = []
    breaks = ""
    for index, part in enumerate(_LINE_BREAK.split(text)):
        if index % 2:
            breaks += part if sentences else ""
        elif line := clean(part):
            for sentence in _sentences(line, ordinals, lexicon):
                sentences.append((" " if sentence[0] == " " else breaks, sentence.lstrip(" ")))
                breaks = ""
    return sentences


def cut_to_fit(
    sentence: str, most_spans: int | None, lexicon: Lexicon | None
) -> list[tuple[str, str]]:
    """Cut a sentence that has too many words, characters or spans, at a pause if it has one."""
    # A model leaves out part of a sentence that is much longer than those it learnt from.
    learnt = (lexicon and lexicon.long_sentence) or MAX_WORDS
    most_words = min(max(learnt, _ALWAYS_FITS), MAX_WORDS)
    pieces: list[tuple[str, str]] = []
    separator = ""
    while (room := _room(sentence, most_words, most_spans)) < len(sentence):
        # Halve what would otherwise leave a stub, which translates badly.
        room = min(room, len(sentence) * 2 // 3) or 1
        pauses = [pause.end() for pause in _PAUSE.finditer(sentence, room // 3, room)]
        cut = pauses[-1] if pauses else sentence.rfind(" ", 1, room + 1) + 1 or room
        piece, rest = sentence[:cut].rstrip(" "), sentence[cut:].lstrip(" ")
        pieces.append((separator, piece))
        separator, sentence = " " * (len(piece) + len(rest) < len(sentence)), rest
    return [*pieces, (separator, sentence)]


def share_out(sentences: list[str], lengths: list[int], vault: Vault) -> list[str]:
    """Regroup sentences into parts in about these proportions, cutting as gently as possible."""
    words, costs = [], []
    for sentence in sentences:
        words += (own := sentence.split(" "))
        costs += [_CUT_AT_A_PAUSE if word[-1] in ".,;:" else _CUT_AT_A_SPACE for word in own[:-1]]
        costs.append(0.0)
    ends = [0, *accumulate(len(vault.release(word)) + 1 for word in words)]
    parts, start, remaining = [], 0, sum(lengths)
    for length in lengths[:-1]:
        due = (ends[-1] - ends[start]) * length / remaining
        choices = [
            (abs((ends[cut] - ends[start]) / due - 1) + costs[cut - 1], cut)
            for cut in range(start + 1, bisect_right(ends, ends[start] + 2 * due))
        ]
        _, cut = min(choices, default=(0, start))
        parts.append(" ".join(words[start:cut]))
        start, remaining = cut, remaining - length
    return [*parts, " ".join(words[start:])]


def _sentences(line: str, ordinals: bool, lexicon: Lexicon | None) -> Iterator[str]:
    has_capitals = not line.replace(MASK, "").islower()
    start = 0
    for end in _END.finditer(line):
        if end.end() == len(line) or _BLOCK_NEXT.match(line, end.end()):
            continue
        if end["stop"]:
            if not _ends_sentence(line, start, end, ordinals):
                continue
            # Before a small letter, a stop after no ordinary word marks an unlisted abbreviation.
            if line[end.end() + 1].islower() and has_capitals:
                word = _word_before(line, end)
                is_ordinary = lexicon and len(word) > 2 and lexicon.source_count(word) >= _ORDINARY
                if not (is_ordinary and end[0] in ".!?"):
                    continue
        elif end.start() == 0:
            continue
        yield line[start : end.end()]
        start = end.end()
    yield line[start:]


def _ends_sentence(line: str, start: int, end: re.Match[str], ordinals: bool) -> bool:
    position = end.end()
    if line[position] != " " or line[position + 1] in ".,;:!?":
        return False
    quotes = _QUOTE.findall(line, max(start, position - _LONGEST_QUOTATION), position)
    if len(quotes) % 2 and _QUOTE.search(line, position, position + _LONGEST_QUOTATION):
        return False
    if end[0] != ".":
        return True
    word = _word_before(line, end)
    if word.isdigit():
        return not (ordinals and len(word) <= 2)
    if word in _BEFORE_A_NUMBER:
        return not line[position + 1].isdigit()
    return not (word in _ABBREVIATIONS or _DOTTED.fullmatch(word))


def _word_before(line: str, end: re.Match[str]) -> str:
    return _LAST_WORD.findall(line[max(0, end.start() - 20) : end.start()])[0].lower()


def _room(sentence: str, most_words: int, most_spans: int | None) -> int:
    """Return how many of the sentence's first characters fit in one piece."""
    head = sentence[:MAX_PIECE_CHARACTERS]
    if head.count(" ") >= most_words:
        head = " ".join(head.split(" ")[:most_words])
    if most_spans and len(spans := list(_SPAN.finditer(head))) > most_spans:
        return spans[most_spans].start()
    return len(head)
