"""Whether a picture belongs to its text, for a model that has learnt no matcher of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ugmmt.senses.evidence import Captions
from ugmmt.senses.inventory import Inventory
from ugmmt.senses.words import WORD, singulars
from ugmmt.text.marks import MASK
from ugmmt.vision.captions import picture_direction

_CLEARLY_SHOWN = 0.07


@dataclass(frozen=True)
class ZeroShotMatcher:
    """The text tower is slow, so it reads only the texts whose nouns the picture doesn't show."""

    inventory: Inventory
    captions: Captions
    threshold: float = 0.04
    """A lower score is an alarm."""

    def scores(self, texts: Sequence[str], features: Sequence[np.ndarray]) -> np.ndarray:
        """Return each pair's cosine, or infinity where the text names nothing visible."""
        pictures = [picture_direction(each) for each in features]
        scores = np.array(list(map(self._best_noun, texts, pictures)))
        if doubtful := np.flatnonzero(scores < _CLEARLY_SHOWN).tolist():
            vectors = self.captions([texts[row] for row in doubtful])
            scores[doubtful] = [v @ pictures[row] for v, row in zip(vectors, doubtful, strict=True)]
        return scores

    def _best_noun(self, text: str, picture: np.ndarray) -> float:
        words = [] if MASK in text else WORD.findall(text.lower())
        forms = {form for word in words for form in (word, *singulars(word, "en"))}
        vectors = [self._plain_nouns[form] for form in forms if form in self._plain_nouns]
        senses = [sense for form in forms for sense in self.inventory.senses(form, "")]
        vectors += [sense.vector for sense in senses if sense.visible]
        return max((float(vector @ picture) for vector in vectors), default=np.inf)

    @cached_property
    def _plain_nouns(self) -> dict[str, np.ndarray]:
        nouns = self.inventory.visual_words("noun")
        return dict(zip(nouns.words, nouns.vectors, strict=True))
