"""From a text as a user typed it to sentences that a model can translate, and back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ugmmt.errors import UgmmtError
from ugmmt.text.lexicon import WORD, Lexicon
from ugmmt.text.normalisation import plain, respaced, tidy
from ugmmt.text.restoring import Edge, Restored, SourceSentence, Span, locate
from ugmmt.text.segmentation import ORDINALS_WITH_A_STOP, cut_to_fit, share_out, split_sentences
from ugmmt.text.spans import HELD, Kind, Vault, chars, hold_exact, hold_values, kind_of
from ugmmt.text.truecasing import recase

__all__ = ["MAX_CHARACTERS", "Restored", "SourceSentence", "SourceText", "as_scored", "read_source"]

MAX_CHARACTERS = 32_767
"""The limit for one text, which is all that an Excel cell holds."""

_STAND_IN = re.compile(f"[{HELD}]")
_VALUE, _ORNAMENT = chars(Kind.VALUE), chars(Kind.ORNAMENT)
# Spans that share a placeholder: those that touch, "30 x 40 cm", "19.99 €", a row of emoji.
_GROUP = re.compile(
    rf"[{HELD}](?:[{HELD}]|(?<=[{_VALUE}])(?: [xX] | |[-–/:])[{_VALUE}]"
    rf"|(?<=[{_ORNAMENT}]) [{_ORNAMENT}])*+"
)
_CARRIED = (Kind.BLOCK, Kind.OPEN, Kind.CLOSE, Kind.ORNAMENT)
_MARK_AND_LETTER = re.compile(r"(?<=⟧)(?=[^\W_])|(?<=[^\W_])(?=⟦)")
_MARK_WITH_ITS_PUNCTUATION = re.compile(
    r'(?P<lead>[,;:]| [-–|])?(?P<opening> [("„“«])? ?(?P<mark>⟦\d++⟧)(?(opening)[)"“”»]?)'
)
_MARKS_AFTER_THE_STOP = re.compile(r"([.!?])((?: ?⟦\d++⟧)++)\Z")
_NO_MARKS = str.maketrans("⟦⟧", "[]")


@dataclass(frozen=True)
class SourceText:
    sentences: list[SourceSentence]
    """Empty if the text is blank."""
    _separators: list[str]

    def join(self, translations: list[str]) -> str:
        """Join a restored translation of each sentence, with the source's line breaks."""
        pairs = zip(self._separators, translations, strict=True)
        return "".join(separator + translation for separator, translation in pairs).strip(" ")

    def split_translation(self, translation: str) -> list[tuple[SourceSentence, str]]:
        """Pair each sentence with its part of a given translation, as the model would write it.

        If the two have different numbers of sentences, the parts are estimated from lengths.
        """
        _check_length(translation, "translation")
        if not self.sentences:
            return []
        if len(self.sentences) == 1:
            return [_paired(self.sentences[0], translation)]
        vault = Vault()
        held = hold_exact(translation, vault)
        for ordinals in (False, True):
            parts = [part for _, part in split_sentences(held, ordinals)]
            if len(parts) == len(self.sentences):
                break
        else:
            parts = share_out(parts, list(map(_typed_length, self.sentences)), vault)
        return list(map(_paired, self.sentences, map(vault.release, parts)))


def read_source(
    text: str, language: str, lexicon: Lexicon | None, placeholders: Sequence[str]
) -> SourceText:
    """Tidy, split and re-case a text, and protect what must not be translated.

    Without `placeholders`, spans inside a sentence stay in it and are checked afterwards.
    """
    _check_length(text, "text")
    vault = Vault()
    sentences, separators = [], []
    ordinals = language in ORDINALS_WITH_A_STOP
    for separator, typed in split_sentences(hold_exact(text, vault), ordinals, lexicon, respaced):
        held = recase(hold_values(typed, vault, lexicon), language, lexicon, vault)
        pieces = cut_to_fit(held, len(placeholders), lexicon)
        for index, (gap, piece) in enumerate(pieces):
            separators.append(gap if index else separator)
            sentences.append(_sentence(piece, vault, placeholders, index + 1 < len(pieces)))
    return SourceText(sentences, separators)


def as_scored(sentence: SourceSentence, written: str) -> str:
    """Return what a model wrote, as `split_translation` will recover it from the final text.

    A placeholder that is invented or repeated goes, with any punctuation that only served it.
    One that is left after the last stop moves before it.
    """
    waiting = {span.mark for span in sentence.spans if span.mark}
    if not (waiting or sentence.continues or ("⟦" in written and "⟦" not in sentence.text)):
        return written

    def keep_once(match: re.Match[str]) -> str:
        if match["mark"] in waiting:
            waiting.remove(match["mark"])
            return match[0]
        return (match["lead"] or "") if re.match(r" \w", written[match.end() :]) else ""

    kept = _MARK_WITH_ITS_PUNCTUATION.sub(keep_once, written)
    if not _MARKS_AFTER_THE_STOP.search(sentence.text):
        kept = _MARKS_AFTER_THE_STOP.sub(r"\2\1", kept)
    words = kept.split()
    _, text = _paired(sentence, " ".join(word for word, _ in sentence.restore(words).words))
    return re.sub(r"(?<=\S)⟦", " ⟦", text)  # As the vocabulary spells it.


def _check_length(text: str, what: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise UgmmtError(
            f"The {what} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. "
            "Split it into several rows."
        )


def _sentence(
    held: str, vault: Vault, placeholders: Sequence[str], continues: bool = False
) -> SourceSentence:
    def edge(part: str) -> Edge:
        return Edge(vault.release(part), tuple(map(vault.release, _STAND_IN.findall(part))))

    stand_ins = _STAND_IN.findall(held) if vault else []
    names = tuple(vault.release(each) for each in stand_ins if kind_of(each) == Kind.NAME)
    if not WORD.search(held):
        return SourceSentence("", before=edge(held), names=names)
    if not (stand_ins or continues):
        return SourceSentence(plain(held))
    start, end = _body(held, _CARRIED if placeholders else (*_CARRIED, Kind.LINK))
    while continues and held[end - 1] in ".,;: ":
        end -= 1
    body = plain(held[start:end])
    spans: list[Span] = []
    opened: list[str] = []
    tags: list[tuple[str, str]] = []

    def protect(group: re.Match[str]) -> str:
        marks = placeholders[len(spans) : len(spans) + 1]
        text = vault.release(group[0])
        if not marks:
            spans.append(Span(text))
            return tidy(text).translate(_NO_MARKS) if placeholders else tidy(text)
        left, right = body[group.start() - 1 : group.start()], body[group.end() : group.end() + 1]
        joins_left = left.isalpha() or (left != " " and kind_of(group[0][0]) == Kind.CLOSE)
        joins_right = right.isalpha() or (right != " " and kind_of(group[0][-1]) == Kind.OPEN)
        spans.append(Span(text, marks[0], joins_left, joins_right, left.strip()))
        kinds = list(map(kind_of, group[0]))
        if (depth := kinds.count(Kind.OPEN) - kinds.count(Kind.CLOSE)) > 0:
            opened.append(marks[0])
        elif depth < 0 and opened:
            tags.append((opened.pop(), marks[0]))
        return " " * left.isalpha() + marks[0] + " " * right.isalpha()

    text = (_GROUP if placeholders else _STAND_IN).sub(protect, body)
    return SourceSentence(
        text, tuple(spans), edge(held[:start]), edge(held[end:]), names, continues, tuple(tags)
    )


def _body(held: str, carried: tuple[Kind, ...]) -> tuple[int, int]:
    """Return the part of a sentence that the model must see. It never holds half a pair of tags."""
    start, end = 0, len(held)
    while held[start] == " " or kind_of(held[start]) in carried:
        start += 1
    while held[end - 1] == " " or kind_of(held[end - 1]) in carried:
        end -= 1
    opened, pairs = [], []
    for stand_in in _STAND_IN.finditer(held):
        if kind_of(stand_in[0]) == Kind.OPEN:
            opened.append(stand_in.start())
        elif kind_of(stand_in[0]) == Kind.CLOSE and opened:
            pairs.append((opened.pop(), stand_in.start()))
    divided = [pair for pair in pairs if (start <= pair[0] < end) != (start <= pair[1] < end)]
    return min([start, *(pair[0] for pair in divided)]), max([end, *(p[1] + 1 for p in divided)])


def _typed_length(sentence: SourceSentence) -> int:
    spans = sum(len(span.text) - len(span.mark) for span in sentence.spans if span.mark)
    return len(sentence.before.text + sentence.text + sentence.after.text) + spans


def _paired(sentence: SourceSentence, translation: str) -> tuple[SourceSentence, str]:
    """Undo `sentence.restore`. An edge that the translation lacks becomes a span to check."""
    text = tidy(translation)
    before, after = tidy(sentence.before.text), tidy(sentence.after.text)
    if not sentence.text and text != before:
        sentence = replace(sentence, text=plain(before).translate(_NO_MARKS))
    elif not sentence.text:
        return sentence, ""
    if text.startswith(before) and sentence.text != plain(before).translate(_NO_MARKS):
        text = text.removeprefix(before)
    else:
        checked = tuple(map(Span, sentence.before.spans))
        sentence = replace(sentence, before=Edge(), spans=checked + sentence.spans)
    if text.endswith(after):
        text = text.removesuffix(after)
    else:
        checked = tuple(map(Span, sentence.after.spans))
        sentence = replace(sentence, after=Edge(), spans=sentence.spans + checked)

    marked = [span for span in sentence.spans if span.mark]
    places = locate([span.text for span in marked], text)
    found = [(place, span.mark) for place, span in zip(places, marked, strict=True) if place]
    if marked:
        text = text.translate(_NO_MARKS)
    for (start, end), mark in sorted(found, reverse=True):
        text = text[:start] + mark + text[end:]
    return sentence, (_MARK_AND_LETTER.sub(" ", text) if marked else text).strip(" ")
