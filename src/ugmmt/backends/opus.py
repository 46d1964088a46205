"""The default model of a pair that `general` lacks: that pair's OPUS-MT model."""

from collections.abc import Callable

from ugmmt.backends.base import BaseBackend
from ugmmt.errors import UgmmtError
from ugmmt.languages.codes import language_of
from ugmmt.store.hub import NotOnTheHub

_MULTILINGUAL = "facebook/m2m100_418M"


def open_opus(source: str, target: str, open_model: Callable[[str], BaseBackend]) -> BaseBackend:
    first, second = language_of(source), language_of(target)
    if first == second:
        raise UgmmtError(f"The source and the target are both {first}. Change one of them.")
    try:
        return open_model(f"Helsinki-NLP/opus-mt-{first}-{second}")
    except UgmmtError as error:
        if not isinstance(error.__cause__, NotOnTheHub):
            raise
        raise UgmmtError(
            f"There is no OPUS-MT model from {source} to {target}. Try --model {_MULTILINGUAL}, "
            "which knows 100 languages, or another Hugging Face model of that pair."
        ) from None
