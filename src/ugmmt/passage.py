"""One row on its way through the pipeline. Each stage returns a new one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from ugmmt.backends.base import Hint, Hypothesis, Scores, Sentence, Style, Term
from ugmmt.records import SenseChoice
from ugmmt.text.restoring import SourceSentence
from ugmmt.vision.inputs import ImageFeatures


@dataclass(frozen=True)
class Part:
    """One sentence of a row. With no `sentence.text` it is only copied, as a product code is."""

    sentence: SourceSentence
    given: str = ""
    """When scoring: its share of the given translation, as the backend would write it."""
    terms: tuple[Term, ...] = ()
    term_options: tuple[tuple[str, ...], ...] = ()
    """For each term from a glossary, all that it offers for that word."""
    hints: tuple[Hint, ...] = ()
    context: Sentence | None = None
    senses: tuple[SenseChoice, ...] = ()
    hypothesis: Hypothesis | None = None
    words: Sequence[tuple[str, list[int]]] = ()
    """Each final word and its steps in the hypothesis. A copied word has none."""
    lost: Sequence[str] = ()
    """Protected spans that the translation lacks."""
    alternatives: tuple[str, ...] = ()
    """Other final translations of the sentence, best first."""
    guess_probability: float | None = None
    """Of the least likely word that the picture put in place of a `<mask>`."""
    masked_text: str | None = None
    """The sentence before the picture filled its masks, if it did."""
    doubts: tuple[str, ...] = ()
    """Reasons for review that a stage before quality estimation found."""

    @property
    def translation(self) -> str:
        return " ".join(word for word, _ in self.words)

    @property
    def scores(self) -> Scores | None:
        return None if self.hypothesis is None else self.hypothesis.scores


@dataclass(frozen=True)
class Passage:
    source: str
    parts: tuple[Part, ...] = ()
    join: Callable[[list[str]], str] = " ".join
    """Joins a translation of each part, with the source's line breaks."""
    picture: ImageFeatures = field(default_factory=ImageFeatures)
    given: str | None = None
    """When scoring: the translation as it was given."""
    error: str | None = None
    """Why the text was refused."""
    style: Style = Style()

    @property
    def translation(self) -> str:
        if self.given is not None:
            return self.given
        return self.join([part.translation for part in self.parts]) if self.parts else ""

    def scores(self) -> list[Scores]:
        return [part.scores for part in self.parts if part.scores is not None]

    def request(self, part: Part) -> Sentence:
        """Return one of its parts as a backend reads it."""
        text, tags, picture = part.sentence.text, part.sentence.tags, self.picture.vector
        return Sentence(text, picture, part.terms, tags, part.hints, self.style, part.context)


def translatable(passages: Iterable[Passage]) -> list[tuple[Passage, Part]]:
    """Return each part that a backend must read, with its passage."""
    return [(each, part) for each in passages for part in each.parts if part.sentence.text]


def with_parts(passages: Iterable[Passage], parts: Iterable[Part]) -> list[Passage]:
    """Replace the parts that `translatable` lists by these, in order."""
    new = iter(parts)
    return [
        replace(each, parts=tuple(next(new) if old.sentence.text else old for old in each.parts))
        for each in passages
    ]
