"""Settling each ambiguous noun of a draft, by its picture and its sentence.

This decides which term a sentence must have. The search still chooses its translation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ugmmt.backends.base import BaseBackend, Sentence
from ugmmt.backends.terms import missing_terms
from ugmmt.languages import facts_of
from ugmmt.pipeline.asking import Waiting, adopt, scored_by
from ugmmt.pipeline.search import Search
from ugmmt.quality.domain import Vocabulary
from ugmmt.records import SenseChoice
from ugmmt.senses.ambiguity import Ambiguity, ambiguities
from ugmmt.senses.choice import DOUBTED_BELOW, Decision, Question, Rival
from ugmmt.senses.context import compared_texts, neutral_pair, source_signals
from ugmmt.senses.evidence import Captions, descriptions, likeliest_sense, picture_evidence
from ugmmt.senses.inventory import Inventory
from ugmmt.unit import Part, Unit, translatable, with_parts
from ugmmt.vision.captions import picture_direction

_MOST_WORDS = 7
_Trial = tuple[Unit, Part, Question, int]


class _Settled(NamedTuple):
    part: Part
    changes: int
    """How many nouns got another term. The part is written with the last of them."""
    confirmed: list[Ambiguity]
    """The draft's nouns that were in doubt, and that the picture shows."""

    def needs_a_search(self, scored: Part, target: str) -> bool:
        if self.changes:
            return self.changes + len(self.confirmed) > 1
        return any(_has_doubted_article(scored, each.place, target) for each in self.confirmed)


@dataclass(frozen=True)
class SenseChooser:
    inventory: Inventory | None
    """None if only a glossary's words can be ambiguous."""
    captions: Captions | None
    """None if the pictures' features are not those of the senses' vectors."""
    weighs_text_alone: bool = False
    """Whether the translator knows enough to judge a sense, even with no picture."""
    vocabulary: Vocabulary | None = None
    """The words that the translator learnt from, if they are few enough to be listed."""

    def settle(self, search: Search, units: list[Unit]) -> list[Unit]:
        """A translation that was given is not changed: a better sense is a reason for review."""
        waiting = translatable(units)
        questions = self._all_questions(waiting, search.backend.target)
        if not any(questions):
            return units
        add_rivals(search, self._trials(waiting, questions))
        settled = [self._settled(*e, asked) for e, asked in zip(waiting, questions, strict=True)]
        units_of, parts = [unit for unit, _ in waiting], [each.part for each in settled]

        # Told the term, a model is sure of it. A new search would often disturb other words.
        told = {
            n: (units_of[n], _unscored(each.part))
            for n, each in enumerate(settled)
            if each.confirmed and not each.changes
        }
        for n, part in zip(told, adopt(search.backend, list(told.values())), strict=True):
            parts[n] = part
        again = {
            n: (units_of[n], part)
            for n, (part, each) in enumerate(zip(parts, settled, strict=True))
            if units_of[n].given is None and each.needs_a_search(part, search.backend.target)
        }
        for n, part in zip(again, search.translate(list(again.values())), strict=True):
            parts[n] = part
        return with_parts(units, parts)

    def _picture(self, unit: Unit) -> np.ndarray | None:
        vector = unit.picture.vector
        return None if vector is None or self.captions is None else picture_direction(vector)

    def _all_questions(self, waiting: Waiting, target: str) -> list[list[Question]]:
        pictured = [self._pictured_nouns(*each, target) for each in waiting]
        self._read_ahead([text for nouns in pictured for n in nouns for text in descriptions(n)])
        questions = [
            self._questions(*each, nouns, target)
            for each, nouns in zip(waiting, pictured, strict=True)
        ]
        contested = [
            (part.sentence.text, each, each.shown)
            for (_, part), asked in zip(waiting, questions, strict=True)
            for each in asked
            if each.shown is not None
        ]
        self._read_ahead([t for text, q, _ in contested for t in compared_texts(text, q.ambiguity)])
        for text, question, shown in contested:
            assert self.captions is not None
            question.signals = source_signals(text, question.ambiguity, shown, self.captions)
        return questions

    def _read_ahead(self, texts: list[str]) -> None:
        """The text tower remembers them, and shares out only the texts of one call."""
        if texts and self.captions is not None:
            self.captions(texts)

    def _pictured_nouns(self, unit: Unit, part: Part, target: str) -> list[Ambiguity]:
        if self._picture(unit) is None:
            return []
        found = ambiguities(self.inventory, part, target, pictured=True)
        return [each for each in found if len(each.options) > 1]

    def _questions(
        self, unit: Unit, part: Part, pictured: list[Ambiguity], target: str
    ) -> list[Question]:
        """A noun of which the picture shows no sense is treated as it is with no picture."""
        inventory = self.inventory if self.weighs_text_alone else None
        questions = {
            each.start: Question(each, np.zeros(len(each.options)), _probability(part, each.place))
            for each in ambiguities(inventory, part, target)
        }
        if (picture := self._picture(unit)) is None or self.captions is None:
            return list(questions.values())
        for each in pictured:
            if (evidence := picture_evidence(each, picture, self.captions)).any():
                probability = _probability(part, each.place)
                is_familiar = self._is_familiar(part, each)
                questions[each.start] = Question(each, evidence, probability, is_familiar)
        return [questions[start] for start in sorted(questions)]

    def _is_familiar(self, part: Part, noun: Ambiguity) -> bool:
        rare = self.vocabulary.read(part.sentence).rare if self.vocabulary else ()
        return noun.word.lower() not in map(str.lower, rare)

    def _trials(self, waiting: Waiting, questions: list[list[Question]]) -> list[_Trial]:
        return [
            (unit, part, question, option)
            for (unit, part), asked in zip(waiting, questions, strict=True)
            for question in asked
            for option in question.worth_trying(self._may_stay_open(part))
        ]

    def _may_stay_open(self, part: Part) -> bool:
        """A long sentence nearly always settles its nouns, and is costly to translate again."""
        return self.weighs_text_alone and len(part.sentence.text.split()) <= _MOST_WORDS

    def _settled(self, unit: Unit, part: Part, asked: list[Question]) -> _Settled:
        draft, changes, confirmed = part, 0, []
        for question in asked:
            decision, ambiguity = question.decide(self.weighs_text_alone), question.ambiguity
            picture = self._picture(unit) if question.evidence.any() else None
            if decision.option != ambiguity.taken and unit.given is not None:
                assert decision.option is not None
                part = _doubted(part, _contradicted(ambiguity, decision.option, picture))
                continue
            if decision.runners_up:
                part = _offered(part, draft, question, decision, picture)
            if decision.option is None:
                continue
            if decision.option != ambiguity.taken:
                part = _with_term(part, ambiguity, decision.option)
                part = part.written_as(question.rivals[decision.option].part)
                changes += 1
            elif question.is_confirmed:
                part = _with_term(part, ambiguity, decision.option)
                confirmed.append(ambiguity)
            if choice := _choice(ambiguity, decision, picture):
                part = replace(part, senses=(*part.senses, choice))
        return _Settled(part, changes, confirmed)


class NoSenseChooser(SenseChooser):
    """For a chat model, which weighs the senses itself or is told one before it translates."""

    def settle(self, search: Search, units: list[Unit]) -> list[Unit]:
        return units


def add_rivals(search: Search, trials: Sequence[_Trial]) -> None:
    """Translate each draft again with one option's term, and give its question the result."""
    forced = [(p, _with_term(part, q.ambiguity, option)) for p, part, q, option in trials]
    # A rival that can only be offered to a person needs neither a search nor scores.
    adoptable = [question.may_adopt(option) for _, _, question, option in trials]
    searched = iter(search.translate(list(compress(forced, adoptable))))
    others = [each for each, may in zip(forced, adoptable, strict=True) if not may]
    sketched = iter(search.sketch(others))
    rivals = [
        (part, question, option, rival)
        for (_, part, question, option), may in zip(trials, adoptable, strict=True)
        if (rival := next(searched if may else sketched))
        and not missing_terms([question.ambiguity.term(option)], rival.translation)
    ]
    pairs = [pair for each in rivals for pair in _compared(*each, search.backend.target)]
    scores = _log_likelihoods(search.backend, pairs).reshape(-1, 2, 2)
    for (_, question, option, rival), both in zip(rivals, scores, strict=True):
        in_context, out_of_context = (both[:, 0] - both[:, 1]).tolist()
        has_both = question.ambiguity.taken is not None
        question.rivals[option] = Rival(rival, in_context, out_of_context if has_both else None)


def _compared(
    draft: Part, question: Question, option: int, rival: Part, target: str
) -> list[tuple[str, str] | None]:
    """Return the rival and the draft in context, then out of it; None where no score counts."""
    ambiguity = question.ambiguity
    pairs: list[tuple[str, str] | None] = [None] * 4
    if rival.hypothesis and draft.hypothesis:
        pairs[:2] = (
            (draft.sentence.text, each.text) for each in (rival.hypothesis, draft.hypothesis)
        )
    if option == question.shown and ambiguity.taken is not None:
        both = ambiguity.options[option], ambiguity.options[ambiguity.taken]
        pairs[2:] = (neutral_pair(ambiguity, each, target) for each in both)
    return pairs


def _log_likelihoods(backend: BaseBackend, pairs: Sequence[tuple[str, str] | None]) -> np.ndarray:
    """A backend with no scores finds all translations equally likely."""
    distinct = list(dict.fromkeys(filter(None, pairs)))
    scores = scored_by(backend.log_likelihoods, ((Sentence(s), text) for s, text in distinct))
    known = dict(zip(distinct, scores, strict=True))
    return np.array([(pair and known[pair]) or 0.0 for pair in pairs])


def _probability(part: Part, place: int | None) -> float:
    # A German or French article already tells which noun will follow.
    return 1.0 if place is None else _probability_of_words(part, max(place - 1, 0), place + 1)


def _has_doubted_article(part: Part, place: int | None, target: str) -> bool:
    if not place or part.hypothesis is None:
        return False
    is_article = part.hypothesis.words[place - 1][0].lower() in facts_of(target).articles
    return is_article and _probability_of_words(part, place - 1, place) < DOUBTED_BELOW


def _probability_of_words(part: Part, start: int, end: int) -> float:
    if part.hypothesis is None or part.scores is None:
        return 1.0
    steps = [count for _, count in part.hypothesis.words]
    return float(np.exp(part.scores.log_probability[sum(steps[:start]) : sum(steps[:end])].sum()))


def _with_term(part: Part, ambiguity: Ambiguity, option: int) -> Part:
    others = [term for term in part.terms if term.start != ambiguity.start]
    terms = sorted([*others, ambiguity.term(option)], key=lambda term: term.start)
    return replace(part, terms=tuple(terms), term_options=())


def _unscored(part: Part) -> Part:
    return replace(part, hypothesis=part.hypothesis and replace(part.hypothesis, scores=None))


def _doubted(part: Part, reason: str) -> Part:
    return replace(part, doubts=(*part.doubts, reason))


def _offered(
    part: Part, draft: Part, question: Question, decision: Decision, picture: np.ndarray | None
) -> Part:
    ambiguity, other = question.ambiguity, decision.runners_up[0]
    offered = question.rivals[other].part if other in question.rivals else draft
    texts = [] if offered.lost else [offered.translation]
    readings = [n for n in (decision.option, other) if n is not None]
    meanings = [*(_described(ambiguity, n, picture) for n in readings), "something else"]
    reason = f'"{ambiguity.word}" may mean {meanings[0]} or {meanings[1]}.'
    return replace(_doubted(part, reason), alternatives=(*part.alternatives, *texts))


def _contradicted(ambiguity: Ambiguity, option: int, picture: np.ndarray | None) -> str:
    return (
        f'In the picture, "{ambiguity.word}" seems to be {_described(ambiguity, option, picture)}.'
    )


def _described(ambiguity: Ambiguity, option: int, picture: np.ndarray | None) -> str:
    chosen = ambiguity.options[option]
    sense = likeliest_sense(chosen, picture)
    meaning = sense.meaning if sense else chosen.meaning
    return f"“{chosen.term}”" + f" ({meaning})" * bool(meaning)


def _choice(
    ambiguity: Ambiguity, decision: Decision, picture: np.ndarray | None
) -> SenseChoice | None:
    """A glossary's only term for a word with one meaning settles no ambiguity."""
    option = ambiguity.options[decision.option or 0]
    sense = likeliest_sense(option, picture)
    if sense is None and len(ambiguity.options) == 1:
        return None
    meaning = sense.meaning if sense else option.meaning
    return SenseChoice(ambiguity.word, meaning, option.term, decision.chosen_by)
