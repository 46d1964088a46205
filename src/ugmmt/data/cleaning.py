"""From the rows as written to the texts that a model learns from."""

from collections import defaultdict
from dataclasses import dataclass, field

from ugmmt.data.corpora import Rows
from ugmmt.text.moses import paper_tokenise
from ugmmt.text.normalisation import plain, tidy
from ugmmt.text.subwords.vocabulary import Subwords

MAX_CHARACTERS = 1000
MAX_TOKENS = 200


@dataclass
class CleanRows:
    """A split's texts, with an item for each row as written, and which rows are skipped."""

    texts: dict[str, list[str]]
    """By language: the source, the target, then any others."""
    reasons: dict[int, str] = field(default_factory=dict)

    @property
    def kept(self) -> list[int]:
        count = len(next(iter(self.texts.values())))
        return [row for row in range(count) if row not in self.reasons]

    def kept_texts(self) -> dict[str, list[str]]:
        kept = self.kept
        return {code: [texts[row] for row in kept] for code, texts in self.texts.items()}

    def skipped(self) -> dict[str, list[int]]:
        """Return the skipped rows by reason, counted from 1."""
        rows = defaultdict(list)
        for row, reason in sorted(self.reasons.items()):
            rows[reason].append(row + 1)
        return dict(rows)

    def discard(self, language: str, row: int, reason: str) -> None:
        """A row is of no use without its source or target, but can lack a further language."""
        if language in list(self.texts)[:2]:
            self.reasons.setdefault(row, reason)
        else:
            self.texts[language][row] = ""


def clean(rows: Rows, paper: bool, training: bool) -> CleanRows:
    cleaned = CleanRows(_paper_texts(rows) if paper else _ordinary_texts(rows))
    cleaned.reasons.update(dict.fromkeys(rows.rejected, "marked wrong"))
    for row, texts in enumerate(zip(*cleaned.texts.values(), strict=True)):
        for language, text in zip(cleaned.texts, texts, strict=True):
            # Multi30K has "@@" for two lost translations. The paper trains on them.
            lost = not paper and not _has_words(text) and any(map(_has_words, texts[:2]))
            if not text or (training and lost):
                cleaned.discard(language, row, "empty")
            elif training and len(text) > MAX_CHARACTERS:
                cleaned.discard(language, row, "too long")
    return cleaned


def discard_many_tokens(cleaned: CleanRows, subwords: Subwords) -> None:
    kept = cleaned.kept
    for language, texts in cleaned.kept_texts().items():
        for row, tokens in zip(kept, subwords.encode_targets(texts), strict=True):
            if len(tokens) > MAX_TOKENS:
                cleaned.discard(language, row, "too long")


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _ordinary_texts(rows: Rows) -> dict[str, list[str]]:
    """The source becomes what a model reads when translating. Targets keep their own quotes."""
    source = next(iter(rows.texts))
    return {
        code: list(map(plain if code == source else tidy, texts))
        for code, texts in rows.texts.items()
    }


def _paper_texts(rows: Rows) -> dict[str, list[str]]:
    tokenised = rows.tokenised or {
        code: paper_tokenise(texts, code) for code, texts in _ordinary_texts(rows).items()
    }
    return {code: [" ".join(text.split()) for text in texts] for code, texts in tokenised.items()}
