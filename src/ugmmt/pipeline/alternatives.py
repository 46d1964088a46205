"""Other translations: other senses first, then the other gender, then other wordings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from ugmmt.backends.base import BaseBackend, Hypothesis
from ugmmt.backends.steering import missing_terms
from ugmmt.passage import Part, Passage, translatable, with_parts
from ugmmt.pipeline.generate import candidates
from ugmmt.pipeline.restore import restored
from ugmmt.senses.gender import other_gender

# Many runners-up differ from the best only in punctuation.
_SPARE_CANDIDATES = 3


def add_alternatives(
    backend: BaseBackend, passages: Sequence[Passage], beam: int, count: int
) -> list[Passage]:
    if not count:
        return list(passages)
    waiting = translatable(passages)
    regendered = {
        n: (passage, replace(part, terms=(*part.terms, *terms)))
        for n, (passage, part) in enumerate(waiting)
        if (terms := other_gender(passage.source, part, backend.source, backend.target))
    }
    genders = dict(
        zip(regendered, candidates(backend, [*regendered.values()], beam, 1), strict=True)
    )
    wanted = count + _SPARE_CANDIDATES
    wordings = candidates(backend, waiting, max(beam, wanted), wanted)
    parts = []
    for n, ((_, part), found) in enumerate(zip(waiting, wordings, strict=True)):
        others = final_texts(regendered[n][1], genders[n]) if n in genders else []
        others += final_texts(part, found)
        parts.append(replace(part, alternatives=(*part.alternatives, *others)))
    return with_parts(passages, parts)


def final_texts(part: Part, hypotheses: Iterable[Hypothesis]) -> list[str]:
    """Return the restored texts of the hypotheses that keep the part's spans and terms."""
    finals = [restored(replace(part, hypothesis=each)) for each in hypotheses if not each.cut_off]
    return [
        each.translation
        for each in finals
        if each.words and not each.lost and not missing_terms(part.terms, each.translation)
    ]


def alternatives_of(passage: Passage, count: int) -> list[str]:
    """Each differs from the translation in one sentence. A `count` of 0 sets no limit."""
    if not any(part.alternatives for part in passage.parts):
        return []
    best = [part.translation for part in passage.parts]
    distinct = {_wording(passage.translation): passage.translation}
    for rank in zip_longest(*(part.alternatives for part in passage.parts)):
        for n, other in enumerate(rank):
            if other is not None:
                text = passage.join([*best[:n], other, *best[n + 1 :]])
                distinct.setdefault(_wording(text), text)
    return list(distinct.values())[1:][: count or None]


def _wording(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())
