"""Giving each row its picture's features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ugmmt.errors import UgmmtError
from ugmmt.passage import Passage
from ugmmt.store.hub import EncoderUnavailable
from ugmmt.vision.inputs import ImageFeatures, PictureReader, name_of

if TYPE_CHECKING:
    from ugmmt.vision.retrieval import RetrievalIndex


def attach_pictures(
    reader: PictureReader, passages: Sequence[Passage], pictures: Sequence[Any]
) -> list[Passage]:
    found = reader.read(pictures)
    return [replace(each, picture=picture) for each, picture in zip(passages, found, strict=True)]


def retrieve_pictures(
    index: "RetrievalIndex", device: str, passages: Sequence[Passage], pictures: Sequence[Any]
) -> list[Passage]:
    """RMMT reads the training pictures that fit its text best, and never the given one."""
    try:
        found = iter(index.search([each.source for each in passages if each.parts], device))
    except EncoderUnavailable as error:
        raise UgmmtError(f"This model retrieves pictures for its text. {error}") from error
    unused = "The picture was not used: this model retrieves its own."
    done = []
    for passage, given in zip(passages, pictures, strict=True):
        picture = ImageFeatures(name=name_of(given), unused=None if given is None else unused)
        if passage.parts:
            positions = next(found)
            names = [index.names[position] for position in positions]
            picture = replace(picture, vector=index.features[positions], retrieved=names)
        done.append(replace(passage, picture=picture))
    return done
