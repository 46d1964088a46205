"""The stages in their order: segment and protect, choose terms, generate, restore, estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from ugmmt.backends.base import BaseBackend
from ugmmt.passage import Passage
from ugmmt.pipeline.alternatives import add_alternatives, alternatives_of
from ugmmt.pipeline.estimate import estimate_quality
from ugmmt.pipeline.generate import force, generate
from ugmmt.pipeline.pictures import attach_pictures, retrieve_pictures
from ugmmt.pipeline.repair import repair
from ugmmt.pipeline.restore import restore
from ugmmt.pipeline.segment import segment
from ugmmt.pipeline.terms import apply_glossary, check_terms
from ugmmt.quality.review_rule import Assessor
from ugmmt.records import Translation
from ugmmt.senses.glossary import Glossary
from ugmmt.vision.inputs import PictureReader


@dataclass(frozen=True)
class Pipeline:
    backend: BaseBackend
    picture_reader: PictureReader
    assessor: Assessor
    verbatim: bool = False
    """Whether each text is one sentence, exactly as the backend reads it."""
    retrieves: bool = True
    """Whether an RMMT model finds its own pictures. If not, it reads those that it is given."""

    @classmethod
    def around(cls, backend: BaseBackend) -> Self:
        reader = PictureReader(backend.encoder, backend.feature_width, backend.device)
        return cls(backend, reader, Assessor.of(backend))

    def translate(
        self,
        texts: Sequence[str],
        pictures: Sequence[Any],
        beam: int,
        glossary: Glossary | None = None,
        alternatives: int = 0,
    ) -> list[Passage]:
        passages = segment(self.backend, texts, verbatim=self.verbatim)
        passages = self._with_pictures(passages, pictures)
        passages = apply_glossary(glossary, passages)
        passages = generate(self.backend, passages, beam)
        passages = repair(self.backend, self.assessor.checker, passages, beam)
        passages = check_terms(restore(passages))
        return add_alternatives(self.backend, passages, beam, alternatives)

    def score(
        self, texts: Sequence[str], translations: Sequence[str], pictures: Sequence[Any]
    ) -> list[Passage]:
        passages = segment(self.backend, texts, translations, self.verbatim)
        passages = self._with_pictures(passages, pictures)
        passages = force(self.backend, passages)
        return restore(passages)

    def records(self, passages: Sequence[Passage], alternatives: int = 0) -> list[Translation]:
        records = estimate_quality(self.assessor, passages)
        return [
            replace(record, alternatives=others)
            if (others := alternatives_of(passage, alternatives))
            else record
            for passage, record in zip(passages, records, strict=True)
        ]

    def _with_pictures(self, passages: list[Passage], pictures: Sequence[Any]) -> list[Passage]:
        if self.retrieves and (index := self.backend.retrieval) is not None:
            return retrieve_pictures(index, self.backend.device, passages, pictures)
        return attach_pictures(self.picture_reader, passages, pictures)
