"""The Python entry point."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ugmmt.backends.base import BaseBackend, Style
from ugmmt.backends.custom import Backend, CustomBackend
from ugmmt.backends.loading import open_backend
from ugmmt.errors import UgmmtError
from ugmmt.pipeline.stages import Pipeline
from ugmmt.records import Translation
from ugmmt.senses.glossary import Glossary
from ugmmt.store.models import DEFAULT_MODEL

FORMALITIES = ("formal", "informal")
MOST_ALTERNATIVES = 10
_WIDEST_BEAM = 50
_ROWS_AT_ONCE = 4096


class Translator:
    """Translates or scores texts, with their pictures if any. Get one from `Translator.load`."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    @classmethod
    def load(
        cls,
        model: str | Path = DEFAULT_MODEL,
        *,
        device: Any = None,
        source: str | None = None,
        target: str | None = None,
        revision: str | None = None,
    ) -> Self:
        """Load a bundled name, a run or model folder, or a Hugging Face id.

        `source` and `target` choose the languages, and may name a region, as "de-CH" does.
        """
        backend = open_backend(model, device and str(device), source, target, revision)
        return cls(Pipeline.around(backend))

    @classmethod
    def from_backend(cls, backend: Backend) -> Self:
        """Put the whole pipeline round your own translator."""
        return cls(Pipeline.around(CustomBackend(backend)))

    @property
    def backend(self) -> BaseBackend:
        return self.pipeline.backend

    @property
    def source(self) -> str:
        return self.backend.locales[0]

    @property
    def target(self) -> str:
        return self.backend.locales[1]

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything in the model that its results depend on."""
        return self.pipeline.fingerprint()

    def translate(
        self,
        texts: Iterable[str],
        images: Iterable[Any] | None = None,
        *,
        beam: int = 5,
        glossary: str | Path | Mapping[str, Any] | Glossary | None = None,
        alternatives: int = 0,
        formality: str = "formal",
        software: bool = False,
    ) -> list[Translation]:
        """Return a record for each text, in order.

        Each image is None, a path, a file's bytes, a Pillow image, or a vector of features from
        the model's encoder. A row that fails has an `error`, and costs no other row.
        `glossary` is a table's path, or a mapping from source words to their terms.
        `formality` "informal" says du or tu. `software` says that the texts are a program's.
        """
        _require_whole_number(beam, "beam", 1, _WIDEST_BEAM)
        _require_whole_number(alternatives, "alternatives", 0, MOST_ALTERNATIVES)
        style, texts = Style(self._is_informal(formality), software), _texts(texts, "texts")
        if isinstance(glossary, Mapping):
            glossary = Glossary.of(glossary, self.source)
        elif isinstance(glossary, str | Path):
            glossary = Glossary.open(glossary, self.source, self.target)
        records = []
        for rows, pictures in _chunks(texts, images):
            passages = self.pipeline.translate(
                texts[rows], pictures, beam, glossary, alternatives, style
            )
            records += self.pipeline.records(passages, alternatives)
        return records

    def score(
        self,
        texts: Iterable[str],
        translations: Iterable[str],
        images: Iterable[Any] | None = None,
        *,
        software: bool = False,
    ) -> list[Translation]:
        """Return the records that `translate` would, had it written these translations."""
        texts, translations = _texts(texts, "texts"), _texts(translations, "translations")
        _require_one_each(texts, translations, "translations")
        records = []
        for rows, pictures in _chunks(texts, images):
            scored = self.pipeline.score(
                texts[rows], translations[rows], pictures, Style(software=software)
            )
            records += self.pipeline.records(scored)
        return records

    def _is_informal(self, formality: str) -> bool:
        if formality not in FORMALITIES:
            raise UgmmtError(f"formality must be formal or informal, not {formality!r}.")
        if formality == "informal" and not self.backend.takes_hints:
            raise UgmmtError(
                "This model has not learnt to choose a form of address. Use general, or leave "
                "formality out."
            )
        return formality == "informal"


def _require_whole_number(value: Any, name: str, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise UgmmtError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")


def _texts(texts: Iterable[str], name: str) -> list[str]:
    if isinstance(texts, str | bytes):
        raise UgmmtError(f"{name} must be a list of strings. Put a single one in a list.")
    texts = list(texts)
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UgmmtError(f'{name}[{number}] is {text!r}, not a string. Use "" for a blank.')
    return texts


def _chunks(texts: list[str], images: Iterable[Any] | None) -> Iterator[tuple[slice, list[Any]]]:
    if isinstance(images, str | bytes | Path):
        raise UgmmtError("images must be a list, with an entry or None for each text.")
    pictures = [None] * len(texts) if images is None else list(images)
    _require_one_each(texts, pictures, "images")
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield rows, pictures[rows]


def _require_one_each(texts: Sequence[str], others: Sequence[Any], name: str) -> None:
    if len(others) != len(texts):
        raise UgmmtError(
            f"There are {len(texts):,} texts but {len(others):,} {name}. Give one for each text."
        )
