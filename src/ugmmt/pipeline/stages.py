"""The stages in their order: segment and protect, choose terms, generate, restore, estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from ugmmt.backends.base import BaseBackend, Style
from ugmmt.passage import Passage
from ugmmt.pipeline.alternatives import add_alternatives, alternatives_of
from ugmmt.pipeline.estimate import estimate_quality
from ugmmt.pipeline.generate import force, generate
from ugmmt.pipeline.hidden_words import fill_masks
from ugmmt.pipeline.hints import add_hints
from ugmmt.pipeline.image_gain import add_image_gain
from ugmmt.pipeline.picture_features import attach_pictures, retrieve_pictures
from ugmmt.pipeline.repair import repair
from ugmmt.pipeline.restore import restore
from ugmmt.pipeline.segment import segment
from ugmmt.pipeline.senses import SenseChooser
from ugmmt.pipeline.terms import apply_glossary, check_address, check_terms
from ugmmt.quality.review_rule import Assessor
from ugmmt.records import Translation
from ugmmt.senses.glossary import Glossary
from ugmmt.senses.inventory import ENCODER, Inventory
from ugmmt.senses.term_base import TermBase
from ugmmt.senses.zero_shot_match import ZeroShotMatcher
from ugmmt.store.files import file_digest, fingerprint
from ugmmt.vision.captions import CaptionVectors
from ugmmt.vision.inputs import PictureReader

_ENCODERS_WIDTH = 768
_BEAM_FOR_RIVALS = 5


@dataclass(frozen=True)
class Pipeline:
    backend: BaseBackend
    picture_reader: PictureReader
    assessor: Assessor
    sense_chooser: SenseChooser
    verbatim: bool = False
    """Whether each text is one sentence, exactly as the backend reads it."""
    retrieves: bool = True
    """Whether an RMMT model finds its own pictures. If not, it reads those that it is given."""

    @classmethod
    def around(cls, backend: BaseBackend) -> Self:
        encoder, width, assessor = backend.encoder, backend.feature_width, Assessor.of(backend)
        inventory = Inventory.load() if backend.source == "en" and not backend.paper else None
        if backend.steered_by_pictures:
            encoder, width = ENCODER, _ENCODERS_WIDTH
        captions = CaptionVectors(ENCODER, backend.device) if encoder == ENCODER else None
        if backend.steered_by_pictures and inventory is not None and captions:
            assessor = replace(assessor, matcher=ZeroShotMatcher(inventory, captions))
        reader = PictureReader(
            encoder, width, backend.device, exact=not backend.steered_by_pictures
        )
        return cls(backend, reader, assessor, SenseChooser(backend, inventory, captions))

    def translate(
        self,
        texts: Sequence[str],
        pictures: Sequence[Any],
        beam: int,
        glossary: Glossary | None = None,
        alternatives: int = 0,
        style: Style = Style(),
    ) -> list[Passage]:
        passages = segment(self.backend, texts, None, self.verbatim, style)
        passages = self._with_pictures(passages, pictures)
        passages = apply_glossary(glossary, passages, self.backend.target)
        passages = generate(self.backend, self._with_hints(passages), beam)
        passages = self.sense_chooser.choose(passages, beam)
        passages = repair(self.backend, self.assessor.checker, passages, beam)
        passages = add_image_gain(self.backend, passages)
        passages = check_terms(restore(passages))
        if self.backend.takes_hints:
            passages = check_address(passages, self.backend.target)
        return add_alternatives(self.backend, passages, beam, alternatives)

    def score(
        self,
        texts: Sequence[str],
        translations: Sequence[str],
        pictures: Sequence[Any],
        style: Style = Style(),
    ) -> list[Passage]:
        passages = segment(self.backend, texts, translations, self.verbatim, style)
        passages = self._with_pictures(passages, pictures)
        passages = force(self.backend, self._with_hints(passages))
        passages = self.sense_chooser.choose(passages, _BEAM_FOR_RIVALS)
        passages = add_image_gain(self.backend, passages)
        return restore(passages)

    def paired(self, texts: Sequence[str], translations: Sequence[str]) -> list[Passage]:
        """Return texts as the backend would read them, each part with its translation."""
        return self._with_hints(segment(self.backend, texts, translations, self.verbatim))

    def records(self, passages: Sequence[Passage], alternatives: int = 0) -> list[Translation]:
        records = estimate_quality(self.assessor, passages)
        return [
            replace(record, alternatives=others)
            if (others := alternatives_of(passage, alternatives))
            else record
            for passage, record in zip(passages, records, strict=True)
        ]

    def fingerprint(self) -> str:
        own = self.backend.fingerprint()
        return fingerprint(own, file_digest(self._term_base.path)) if self._term_base else own

    @property
    def _term_base(self) -> TermBase | None:
        inventory = self.sense_chooser.inventory
        return inventory.term_base if inventory is not None and self.backend.takes_hints else None

    def _with_hints(self, passages: list[Passage]) -> list[Passage]:
        term_base = self._term_base
        return add_hints(term_base, passages, self.backend.target) if term_base else passages

    def _with_pictures(self, passages: list[Passage], pictures: Sequence[Any]) -> list[Passage]:
        if self.retrieves and (index := self.backend.retrieval) is not None:
            return retrieve_pictures(index, self.backend.device, passages, pictures)
        passages = attach_pictures(self.picture_reader, passages, pictures)
        chooser = self.sense_chooser
        if self.backend.steered_by_pictures and chooser.inventory is not None and chooser.captions:
            return fill_masks(chooser.inventory, chooser.captions, passages)
        return passages
