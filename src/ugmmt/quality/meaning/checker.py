"""All the checks on one pair of texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from math import exp
from pathlib import Path

import numpy as np

from ugmmt.passage import Part, Passage
from ugmmt.quality.meaning import form
from ugmmt.quality.meaning.adequacy import AdequacyModel, find_adequacy_model
from ugmmt.quality.meaning.counterparts import Matches, match_words
from ugmmt.quality.meaning.negation import check_negation
from ugmmt.quality.meaning.numerals import check_numbers
from ugmmt.quality.meaning.pairs import Pair, pair_of, pairs_of
from ugmmt.quality.meaning.tokens import Failure, Token, added, missing, tokenise

LEARNT = "adequacy"
LEAST_ADEQUACY = 0.3
_NAMED_FROM = 0.25
"""A word is named if its hazard is this share of the highest."""
_MOST_CELLS = 250_000
_REMEMBERED = 8192
_TOO_LONG = "The sentence is too long for its words to be compared."
_OBSCURE_FROM = 0.3
# The surprise of a source word that is clearly missing.
_CLEARLY_MISSING = 1.0
# That of one which 19 in 20 right translations have. However good the rest, the line fails.
_SURELY_MISSING = 3.0


@dataclass(frozen=True)
class Comparison:
    failures: tuple[Failure, ...] = ()
    source_hazard: float = 0.0
    target_hazard: float = 0.0
    source_match: float = 1.0
    target_match: float = 1.0
    """The mean match of each side's words."""
    words: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The hazard and the match of each target word, case-folded."""
    guessed: frozenset[str] | None = None
    """The target words that may stand for a `<mask>`. Empty if any may; None with no mask."""
    numbers: str = ""
    """The source's numbers, if they all arrived."""

    @property
    def adequacy(self) -> float:
        return exp(-self.source_hazard - self.target_hazard)

    @property
    def fails_exactly(self) -> bool:
        return any(failure.check != LEARNT for failure in self.failures)


class MeaningChecker:
    def __init__(
        self, source: str, target: str, folder: Path | None = None, tokenised: bool = False
    ) -> None:
        self.languages = _primary(source), _primary(target)
        self._folder, self._tokenised = folder, tokenised
        # Repair and quality estimation ask about the same pairs.
        self.compare = lru_cache(_REMEMBERED)(self._compare)

    @cached_property
    def model(self) -> AdequacyModel | None:
        return find_adequacy_model(*self.languages, self._folder)

    def of_part(self, passage: Passage, part: Part) -> Comparison:
        if not (part.sentence.text and part.words):
            return Comparison()
        return self.compare(pair_of(passage, part, self._tokenised))

    def of_passage(self, passage: Passage) -> list[Comparison]:
        """Return a comparison for each part."""
        pairs = zip(passage.parts, pairs_of(passage, self._tokenised), strict=True)
        return [
            self.compare(pair) if part.sentence.text and part.words else Comparison()
            for part, pair in pairs
        ]

    def _compare(self, pair: Pair) -> Comparison:
        source = tokenise(pair.source, self.languages[0])
        target = tokenise(pair.target, self.languages[1])
        if self.languages[0] == self.languages[1] or not source:
            return Comparison()
        if not target:
            return Comparison((missing("sentence", [token.text for token in source]),))
        table = self.model.table if self.model else None
        kept = {token.key for token in tokenise(pair.kept, self.languages[0])}
        if copied := form.check_copy(pair.source, source, target, kept, table):
            return Comparison(tuple(copied))
        negation = check_negation(pair.source, pair.target, self.languages)
        numbers = check_numbers(pair.source, pair.target, self.languages)
        exact = [
            *negation.failures,
            *numbers.failures,
            *form.check_repetition(source, target),
            *form.check_length(pair.source, pair.target, pair.fewer_sentences),
        ]
        # A hidden word may be a number, or "no".
        exact = [each for each in exact if not (pair.masks and _is_only_added(each))]
        arrived = "" if numbers.failures else numbers.source
        if table is None or len(source) * len(target) > _MOST_CELLS:
            exact = form.check_language(source, target, self.languages[1]) or exact
            exact += [Failure(LEARNT, _TOO_LONG)] * (table is not None)
            guessed = frozenset[str]() if pair.masks else None
            return Comparison(tuple(exact), guessed=guessed, numbers=arrived)

        ours, theirs = match_words(table, source, target)
        if _is_obscure(source, target, theirs) and (
            foreign := form.check_language(source, target, self.languages[1])
        ):
            return Comparison(tuple(foreign))
        settled = f"{pair.settled_source} {negation.source} {numbers.source}"
        ours = ours.excusing(self._places(source, settled, 0))
        settled = f"{pair.settled_target} {negation.target} {numbers.target}"
        theirs = theirs.excusing(self._places(target, settled, 1))
        return replace(self._learnt(pair, source, target, ours, theirs, exact), numbers=arrived)

    def _places(self, tokens: list[Token], words: str, side: int) -> list[int]:
        keys = {token.key for token in tokenise(words, self.languages[side])}
        return [place for place, token in enumerate(tokens) if token.key in keys]

    def _learnt(
        self,
        pair: Pair,
        source: list[Token],
        target: list[Token],
        ours: Matches,
        theirs: Matches,
        exact: list[Failure],
    ) -> Comparison:
        assert self.model is not None
        # A picture may supply a word that the text lacks, but it replaces none.
        free = pair.masks or int(pair.has_picture and ours.surprise.max() < _CLEARLY_MISSING)
        supplied = np.argsort(-theirs.surprise)[:free].tolist()
        source_hazards, target_hazards = self.model.hazards(ours, theirs.excusing(supplied))
        words: dict[str, tuple[float, float]] = {}
        for token, *scores in zip(target, target_hazards.tolist(), theirs.match, strict=True):
            key = token.key.casefold()
            words[key] = max(words.get(key, (0, 1)), (scores[0], float(scores[1])))
        failures = exact
        adequacy = exp(-source_hazards.sum() - target_hazards.sum())
        if adequacy < LEAST_ADEQUACY or ours.surprise.max() >= _SURELY_MISSING:
            failures += _unmatched(
                source, target, ours, theirs, source_hazards, target_hazards, exact
            )
        unmatched = {
            target[n].key.casefold() for n in (*supplied, *np.flatnonzero(theirs.match < 0.5))
        }
        return Comparison(
            tuple(failures),
            float(source_hazards.sum()),
            float(target_hazards.sum()),
            float(ours.match.mean()),
            float(theirs.match.mean()),
            words,
            frozenset(unmatched) if pair.masks else None,
        )


def _unmatched(
    source: list[Token],
    target: list[Token],
    ours: Matches,
    theirs: Matches,
    source_hazards: np.ndarray,
    target_hazards: np.ndarray,
    exact: Sequence[Failure],
) -> list[Failure]:
    """Name the words that are to blame, unless an exact check has named them."""
    least = _NAMED_FROM * max(source_hazards.max(), target_hazards.max())
    named = {word for failure in exact for word in (*failure.source, *failure.target)}

    def blamed(tokens: list[Token], matches: Matches, hazards: np.ndarray) -> list[str]:
        suspect = (hazards >= least) | (matches.surprise >= 2 * _CLEARLY_MISSING)
        places = np.flatnonzero(suspect & (matches.match < 0.7))
        return [tokens[n].text for n in places if tokens[n].text not in named]

    lost, new = blamed(source, ours, source_hazards), blamed(target, theirs, target_hazards)
    failures = [*[missing(LEARNT, lost)] * bool(lost), *[added(LEARNT, new)] * bool(new)]
    if failures or exact:
        return failures
    return [Failure(LEARNT, "The translation's words match the source's poorly.")]


def _is_obscure(source: list[Token], target: list[Token], matches: Matches) -> bool:
    """Loading the language identifier takes a second, so it waits for a line of unknown words."""
    copied = {token.key for token in source}
    new = np.array([token.key not in copied for token in target])
    return bool(
        (new & (matches.counts < 20) & (matches.links < 1)).sum() > _OBSCURE_FROM * new.sum()
    )


def _is_only_added(failure: Failure) -> bool:
    return failure.check in ("number", "negation") and not failure.source


def _primary(language: str) -> str:
    """Return "de" for "de_DE" or "de-CH"."""
    return language.replace("_", "-").partition("-")[0].lower()
