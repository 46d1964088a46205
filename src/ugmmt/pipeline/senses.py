"""Settling each ambiguous noun of a draft translation, by its picture and its sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ugmmt.backends.base import BaseBackend, Hypothesis, Sentence
from ugmmt.backends.steering import missing_terms
from ugmmt.passage import Part, Passage, translatable, with_parts
from ugmmt.pipeline.alternatives import final_texts
from ugmmt.pipeline.generate import adopt, candidates, runners_up
from ugmmt.records import SenseChoice
from ugmmt.senses.ambiguity import Ambiguity, ambiguities
from ugmmt.senses.choice import Decision, Question, Rival
from ugmmt.senses.context import neutral_pair, says_more, sentence_support
from ugmmt.senses.evidence import Captions, likeliest_sense, picture_evidence
from ugmmt.senses.inventory import Inventory
from ugmmt.vision.captions import picture_direction

_RARE_BELOW = 0.5
_MOST_WORDS = 10


@dataclass(frozen=True)
class SenseChooser:
    backend: BaseBackend
    inventory: Inventory | None
    """None if only a glossary's words can be ambiguous."""
    captions: Captions | None
    """None if the pictures' features are not those of the senses' vectors."""

    def choose(self, passages: Sequence[Passage], beam: int) -> list[Passage]:
        """A translation that was given is not changed: a better sense is a reason for review."""
        waiting = translatable(passages)
        questions = [self._questions(*each) for each in waiting]
        if not any(questions):
            return list(passages)
        self._try_rivals(waiting, questions, beam)
        settled = [
            self._settled(*each, asked) for each, asked in zip(waiting, questions, strict=True)
        ]
        parts = [part for part, _ in settled]
        again = {n: (waiting[n][0], part) for n, (part, stale) in enumerate(settled) if stale}
        for n, part in zip(again, self._redone(list(again.values()), beam), strict=True):
            parts[n] = part
        return with_parts(passages, parts)

    def _picture(self, passage: Passage) -> np.ndarray | None:
        vector = passage.picture.vector
        return None if vector is None or self.captions is None else picture_direction(vector)

    def _questions(self, passage: Passage, part: Part) -> list[Question]:
        picture = self._picture(passage)
        unused = picture is None and not self.backend.steered_by_pictures
        questions = []
        inventory = None if unused else self.inventory
        for each in ambiguities(inventory, part, self.backend.target, picture is not None):
            evidence = np.zeros(len(each.options))
            if picture is not None and self.captions is not None and len(each.options) > 1:
                evidence = picture_evidence(each, picture, self.captions)
            text, probability = part.sentence.text, _probability(part, each.place)
            question = Question(each, evidence, probability, says_more(text, each))
            if question.says_more and (shown := question.shown) is not None:
                question.support = self._support(text, each, shown, picture)
            questions.append(question)
        return questions

    def _support(
        self, text: str, ambiguity: Ambiguity, shown: int, picture: np.ndarray | None
    ) -> float:
        if picture is None or self.inventory is None or self.captions is None:
            return np.inf
        return sentence_support(text, ambiguity, shown, picture, self.inventory, self.captions)

    def _try_rivals(
        self, waiting: Sequence[tuple[Passage, Part]], questions: list[list[Question]], beam: int
    ) -> None:
        trials = [
            (passage, part, question, option)
            for (passage, part), asked in zip(waiting, questions, strict=True)
            for question in asked
            for option in question.worth_trying(self._may_stay_open(part))
        ]
        forced = [(p, _with_term(part, q.ambiguity, option)) for p, part, q, option in trials]
        # A rival that can only be offered to a person needs neither a search nor scores.
        adoptable = [question.may_adopt(option) for _, _, question, option in trials]
        searched = iter(candidates(self.backend, list(compress(forced, adoptable)), beam, 1))
        others = [each for each, may in zip(forced, adoptable, strict=True) if not may]
        greedy = iter(runners_up(self.backend, others, 1))
        found = [next(searched if may else greedy)[0] for may in adoptable]
        pairs = [
            pair
            for n, (_, part, question, option) in enumerate(trials)
            for pair in self._compared(part, question, option, found[n])
        ]
        scores = self._log_likelihoods(pairs).reshape(-1, 2, 2)
        for n, ((_, _, question, option), both) in enumerate(zip(trials, scores, strict=True)):
            if not missing_terms([question.ambiguity.term(option)], found[n].text):
                question.rivals[option] = Rival(found[n], *(both[:, 0] - both[:, 1]))

    def _compared(
        self, part: Part, question: Question, option: int, rival: Hypothesis
    ) -> list[tuple[str, str] | None]:
        """Return the rival and the draft in context, then out of it; None where no score counts."""
        ambiguity, text = question.ambiguity, part.sentence.text
        pairs: list[tuple[str, str] | None] = [None] * 4
        if option != question.shown or question.says_more:
            pairs[:2] = (text, rival.text), (text, part.hypothesis.text if part.hypothesis else "")
        # A draft with none of the options has no score out of context to be compared with.
        if option == question.shown and question.says_more and ambiguity.taken is not None:
            both = ambiguity.options[option], ambiguity.options[ambiguity.taken]
            pairs[2:] = (neutral_pair(ambiguity, each, self.backend.target) for each in both)
        return pairs

    def _may_stay_open(self, part: Part) -> bool:
        """A long sentence nearly always settles its nouns, and is costly to translate again."""
        return self.backend.steered_by_pictures and len(part.sentence.text.split()) <= _MOST_WORDS

    def _log_likelihoods(self, pairs: Sequence[tuple[str, str] | None]) -> np.ndarray:
        """A backend with no scores finds all translations equally likely."""
        distinct = list(dict.fromkeys(filter(None, pairs)))
        sentences, texts = [Sentence(s) for s, _ in distinct], [text for _, text in distinct]
        scores = self.backend.log_likelihoods(sentences, texts) if distinct else []
        known = dict(zip(distinct, scores, strict=True))
        return np.array([(pair and known[pair]) or 0.0 for pair in pairs])

    def _settled(self, passage: Passage, part: Part, asked: list[Question]) -> tuple[Part, bool]:
        """Also return whether the part's hypothesis has yet to be made for its terms."""
        draft, picture, changes = part, self._picture(passage), 0
        for question in asked:
            decision, ambiguity = question.decide(), question.ambiguity
            if decision.option is None:
                continue
            if decision.option != ambiguity.taken and passage.given is not None:
                part = _doubted(part, _contradicted(ambiguity, decision.option, picture))
                continue
            if decision.runner_up is not None:
                part = _offered(part, draft, question, decision)
            if decision.option != ambiguity.taken:
                part = _with_term(part, ambiguity, decision.option)
                part = replace(part, hypothesis=question.rivals[decision.option].hypothesis)
                changes += 1
            elif question.picture_agrees and question.probability < _RARE_BELOW:
                # Told the term, the model is sure of it, and so is a score of the result.
                part, changes = _with_term(part, ambiguity, decision.option), changes + 2
            if choice := _choice(ambiguity, decision, picture):
                part = replace(part, senses=(*part.senses, choice))
        return part, changes > 1

    def _redone(self, waiting: Sequence[tuple[Passage, Part]], beam: int) -> list[Part]:
        if waiting and waiting[0][0].given is not None:
            chosen = [replace(p.hypothesis, scores=None) for _, p in waiting if p.hypothesis]
        else:
            chosen = [best for best, *_ in candidates(self.backend, waiting, beam, 1)]
        return adopt(self.backend, waiting, chosen)


def _probability(part: Part, place: int | None) -> float:
    if place is None or part.hypothesis is None or part.scores is None:
        return 1.0
    steps = [count for _, count in part.hypothesis.words]
    start = sum(steps[:place])
    # A German or French article already tells which noun will follow.
    first = start - steps[place - 1] if place else start
    return float(np.exp(part.scores.log_probability[first : start + steps[place]].sum()))


def _with_term(part: Part, ambiguity: Ambiguity, option: int) -> Part:
    others = [term for term in part.terms if term.start != ambiguity.start]
    terms = sorted([*others, ambiguity.term(option)], key=lambda term: term.start)
    return replace(part, terms=tuple(terms), term_options=())


def _doubted(part: Part, reason: str) -> Part:
    return replace(part, doubts=(*part.doubts, reason))


def _offered(part: Part, draft: Part, question: Question, decision: Decision) -> Part:
    ambiguity, other = question.ambiguity, decision.runner_up
    assert other is not None and decision.option is not None
    hypothesis = question.rivals[other].hypothesis if other in question.rivals else draft.hypothesis
    texts = final_texts(_with_term(draft, ambiguity, other), [hypothesis] if hypothesis else [])
    reason = (
        f'"{ambiguity.word}" may mean {_described(ambiguity, decision.option, None)} '
        f"or {_described(ambiguity, other, None)}."
    )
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
