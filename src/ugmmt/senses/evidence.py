"""What a picture says about a noun's senses, as log-odds."""

from collections.abc import Callable, Sequence

import numpy as np

from ugmmt.senses.ambiguity import Ambiguity, Option
from ugmmt.senses.inventory import Sense

_SHOWN_FROM = 0.04
"""The cosine from which a picture begins to show a sense. SigLIP 2's lie between -0.1 and 0.2."""
_SHARPNESS = 110.0

Captions = Callable[[Sequence[str]], np.ndarray]


def picture_evidence(ambiguity: Ambiguity, picture: np.ndarray, captions: Captions) -> np.ndarray:
    """Return how much likelier the picture is under each option than by chance: 0 or more.

    So a picture that shows none of them favours none.
    """
    cosines = [_cosine(option, picture, captions) for option in ambiguity.options]
    return np.logaddexp(0, _SHARPNESS * (np.array(cosines) - _SHOWN_FROM))


def likeliest_sense(option: Option, picture: np.ndarray | None) -> Sense | None:
    """Of the senses that share a term: the one that is shown, or else the usual one."""

    def rank(sense: Sense) -> tuple[float, float]:
        shown = picture is not None and sense.visible
        return max(float(sense.vector @ picture) if shown else 0, _SHOWN_FROM), sense.prior

    return max(option.senses, key=rank, default=None)


def _cosine(option: Option, picture: np.ndarray, captions: Captions) -> float:
    if not option.senses:  # The text tower reads many languages, so a term alone will do.
        return float(captions([option.meaning or option.term])[0] @ picture)
    return max((float(s.vector @ picture) for s in option.senses if s.visible), default=-1.0)
