"""The general model as a backend."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from safetensors import SafetensorError

from ugmmt.backends.base import BaseBackend, Hypothesis, Sentence
from ugmmt.backends.general.cache import SUBWORDS, converted
from ugmmt.backends.general.engine import Decoded, Engine, Tokens
from ugmmt.backends.general.folder import Folder, damaged
from ugmmt.backends.general.prompt import Prompt
from ugmmt.backends.general.typography import straight
from ugmmt.backends.general.vocabulary import ADDED_LETTERS, END, Vocabulary, spell
from ugmmt.backends.terms import find_term
from ugmmt.errors import UgmmtError
from ugmmt.languages import facts_of, misaddresses, times_addressed
from ugmmt.languages.codes import language_of, standard
from ugmmt.store.models import folder_fingerprint
from ugmmt.text.marks import PLACEHOLDERS

_MOST_SOURCE_TOKENS, _MOST_TARGET_TOKENS = 400, 1000
_NEAR_TIE = 1.5
# Translators with the same adapter share one engine's memory.
_engines: WeakValueDictionary[Path, Engine] = WeakValueDictionary()


class GeneralBackend(BaseBackend):
    placeholders = PLACEHOLDERS
    takes_terms = steered_by_pictures = True
    folder: Path

    def __init__(self, folder: Path, source: str | None, target: str | None) -> None:
        """`source` and `target`, if given, must be the model's, but may name a region."""
        model = self.model = Folder.open(folder)
        self.folder, self.source, self.target = folder, model.source, model.target
        self.takes_hints = model.takes_hints
        self._locales = standard(source or self.source), standard(target or self.target)
        if tuple(map(language_of, self._locales)) != (self.source, self.target):
            raise UgmmtError(
                f"{folder.name} translates {self.source} to {self.target}. Choose another "
                f"--model for {' to '.join(self._locales)}."
            )
        try:
            cached = converted(model.backbone, model.revision, model.adapter)
        except (KeyError, TypeError, ValueError, OSError, SafetensorError) as error:
            raise damaged(folder, error) from error
        try:
            self.vocabulary = Vocabulary(cached / SUBWORDS)
            self._engine = _engines[cached] = _engines.get(cached) or Engine(
                cached, self.vocabulary
            )
        except (OSError, RuntimeError, ValueError) as error:
            raise UgmmtError(f"{cached} is damaged. Delete it, and it is made again.") from error

    @property
    def locales(self) -> tuple[str, str]:
        return self._locales

    def shared_files(self) -> list[Path]:
        return [] if self.model.adapter.parent == self.folder else [self.model.adapter]

    def generate(
        self, sentences: Sequence[Sentence], beam: int, count: int = 1
    ) -> list[list[Hypothesis]]:
        prompts = self._prompts(sentences)
        sources = [prompt.tokens for prompt in prompts]
        best = self._engine.decode(sources, [[] for _ in sources])
        candidates = [[each.tokens] for each in best]

        def faults(n: int, tokens: Tokens) -> int:
            text = spell(tokens)
            lost = sum(find_term(term.target, text) is None for term in sentences[n].terms)
            return lost + (not prompts[n].is_intact(text)) + (tokens[-1] != END)

        # The greedy path gives the scores too, so the beam is kept for where it may do better.
        doubtful = [
            n
            for n, each in enumerate(best if beam > 1 else ())
            if each.has_close_call
            or faults(n, each.tokens)
            or not prompts[n].keeps_order(spell(each.tokens))
        ]
        for n, found in zip(doubtful, self._search(sources, doubtful, beam), strict=True):
            candidates[n] = sorted(found + candidates[n], key=lambda tokens: faults(n, tokens))
            if not prompts[n].keeps_order(spell(candidates[n][0])):
                sound = [tokens for tokens in found if not faults(n, tokens)]
                candidates[n][:0] = self._in_order(prompts[n], candidates[n][0], sound)
        for n, found in self._readdressed(sentences, sources, candidates, beam):
            least = faults(n, candidates[n][0])
            candidates[n][:0] = [tokens for tokens in found if faults(n, tokens) <= least][:1]
        rows = range(len(sources) if count > 1 else 0)
        for n, found in zip(rows, self._search(sources, rows, max(beam, count)), strict=True):
            candidates[n][1:] = [tokens for tokens in found if faults(n, tokens) == 0]

        texts = [
            list(dict.fromkeys(prompt.decode(spell(tokens)) for tokens in found))[:count]
            for prompt, found in zip(prompts, candidates, strict=True)
        ]
        cut_off = [found[0][-1] != END for found in candidates]
        firsts = self._scored(prompts, [each[0] for each in texts], best)
        return [
            [replace(first, cut_off=cut), *map(Hypothesis.unscored, each[1:])]
            for first, cut, each in zip(firsts, cut_off, texts, strict=True)
        ]

    def search(self, sentences: Sequence[Sentence], beam: int) -> list[list[Hypothesis]]:
        prompts = self._prompts(sentences)
        found = self._engine.search([prompt.tokens for prompt in prompts], beam)
        return [
            [Hypothesis.unscored(prompt.decode(t)) for t in map(spell, each) if prompt.is_intact(t)]
            or [Hypothesis((), cut_off=True)]
            for prompt, each in zip(prompts, found, strict=True)
        ]

    def score(self, sentences: Sequence[Sentence], translations: Sequence[str]) -> list[Hypothesis]:
        return self._scored(self._prompts(sentences), translations)

    def log_likelihoods(
        self, sentences: Sequence[Sentence], translations: Sequence[str]
    ) -> list[float | None]:
        prompts = self._prompts(sentences)
        targets = [p.encode(text)[1] for p, text in zip(prompts, translations, strict=True)]
        return [*self._engine.log_likelihoods([prompt.tokens for prompt in prompts], targets)]

    def tokens(self, sentence: Sentence, translation: str) -> tuple[Tokens, Tokens]:
        """Return a pair as the model reads and writes it."""
        (prompt,) = self._prompts([sentence])
        return prompt.tokens, prompt.encode(translation)[1]

    def too_long(self, texts: Sequence[str], *, target: bool = False) -> list[str | None]:
        most = _MOST_TARGET_TOKENS if target else _MOST_SOURCE_TOKENS
        lengths = [len(self.vocabulary.pieces(text)) for text in texts]
        return [
            f"has {n:,} tokens; the model takes {most:,}" if n > most else None for n in lengths
        ]

    def unreadable(self, text: str) -> bool:
        """In English an added letter belongs to a name, which is safer copied than spelt."""
        letters = set(straight(text))
        return not (letters <= self.vocabulary.alphabet and letters.isdisjoint(ADDED_LETTERS))

    def fingerprint(self) -> str:
        return folder_fingerprint(self.folder, self.shared_files())

    def _prompts(self, sentences: Sequence[Sentence]) -> list[Prompt]:
        return [Prompt(sentence, self.target, self.vocabulary) for sentence in sentences]

    def _search(self, sources: list[Tokens], rows: Sequence[int], beam: int) -> list[list[Tokens]]:
        return self._engine.search([sources[n] for n in rows], beam)

    def _readdressed(
        self,
        sentences: Sequence[Sentence],
        sources: list[Tokens],
        candidates: list[list[Tokens]],
        beam: int,
    ) -> Iterator[tuple[int, list[Tokens]]]:
        """Search again, without its words, where the best has the wrong form of address."""

        def is_wrong(n: int, tokens: Tokens) -> bool:
            text, informal = sentences[n].text, sentences[n].style.informal
            return misaddresses(text, spell(tokens), self.target, informal)

        facts = facts_of(self.target)
        wrong = [
            n for n, found in enumerate(candidates) if self.takes_hints and is_wrong(n, found[0])
        ]
        for informal, other in ((True, facts.formal_address), (False, facts.informal_address)):
            if rows := [n for n in wrong if sentences[n].style.informal == informal]:
                banned = self.vocabulary.words_matching(other)
                searched = self._engine.search([sources[n] for n in rows], beam, banned)
                for n, found in zip(rows, searched, strict=True):
                    # Denied "your", a model may write "my".
                    least = times_addressed(spell(candidates[n][0]), self.target)
                    least = min(least, times_addressed(sentences[n].text, self.source))
                    found = [t for t in found if times_addressed(spell(t), self.target) >= least]
                    yield n, [tokens for tokens in found if not is_wrong(n, tokens)]

    def _in_order(self, prompt: Prompt, best: Tokens, others: list[Tokens]) -> list[Tokens]:
        """Links that change places read oddly beside the original, so a near tie keeps them."""
        ordered = [tokens for tokens in others if prompt.keeps_order(spell(tokens))][:1]
        if not ordered:
            return []
        own, other = self._engine.log_likelihoods([prompt.tokens] * 2, [best, *ordered])
        return ordered if own - other < _NEAR_TIE else []

    def _scored(
        self, prompts: list[Prompt], texts: Sequence[str], known: Sequence[Decoded] = ()
    ) -> list[Hypothesis]:
        """Score each text in its usual tokens, unless the `known` decoding wrote just those."""
        encoded = [prompt.encode(text) for prompt, text in zip(prompts, texts, strict=True)]
        decoded = {n: each for n, each in enumerate(known) if each.tokens == encoded[n][1]}
        rows = [n for n in range(len(prompts)) if n not in decoded]
        forced = self._engine.decode(
            [prompts[n].tokens for n in rows], [encoded[n][1] for n in rows]
        )
        decoded.update(zip(rows, forced, strict=True))
        return [
            Hypothesis(words, decoded[n].scores, source_steps=prompts[n].source_steps)
            for n, (words, _) in enumerate(encoded)
        ]
