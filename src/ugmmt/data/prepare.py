"""`prepare`: from a corpus and its pictures to the folder that training reads."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ugmmt.data import joining
from ugmmt.data.cleaning import CleanRows, clean, discard_many_tokens
from ugmmt.data.corpora import CorpusLayout, Rows, read_corpus
from ugmmt.data.joining import Joined
from ugmmt.data.picture_sources import PictureSources
from ugmmt.data.prepared import PreparedData, Split
from ugmmt.data.writing import claim, refuse_foreign, write_prepared
from ugmmt.errors import UgmmtError
from ugmmt.progress import note
from ugmmt.store.files import fingerprint
from ugmmt.store.models import BUNDLED, bundled_names, find_model
from ugmmt.text.inline_terms import without_terms
from ugmmt.text.lexicon import Lexicon
from ugmmt.text.subwords.vocabulary import FILE_NAME as SUBWORDS_FILE
from ugmmt.text.subwords.vocabulary import Subwords
from ugmmt.vision.imported import FeatureFile
from ugmmt.vision.names import encoder_name

if TYPE_CHECKING:
    from ugmmt.data.retrieving import Retrieval

__all__ = ["PictureSources", "prepare"]

DEFAULT_VOCABULARY = 8000
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,15}")
_SKIPPED_ROWS_NAMED = 10


def prepare(
    corpus: str | Path,
    out: str | Path,
    *,
    source: str,
    target: str,
    paper: bool = False,
    also: Sequence[str] = (),
    vocabulary: int = DEFAULT_VOCABULARY,
    subwords_of: str | Path | None = None,
    pictures: PictureSources = PictureSources(),  # noqa: B008 (it is frozen)
    text_column: str | None = None,
    image_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    device: str | None = None,
) -> PreparedData:
    """Prepare `corpus` in `out`. If that is done already, from the same input, leave it be."""
    out, languages = Path(out), (source, target, *also)
    _check_settings(languages, paper, vocabulary)
    borrowed = (
        None if subwords_of is None else _subwords_of(subwords_of, languages, paper, vocabulary)
    )
    pictures.check()
    refuse_foreign(out)
    reading = CorpusLayout(text_column, image_column, sheet, encoding)
    rows = read_corpus(Path(corpus), languages, paper, reading)
    cleaned = {name: clean(split, paper, name == "train") for name, split in rows.items()}

    _check_rows_remain(cleaned)
    texts = [text for texts in cleaned["train"].kept_texts().values() for text in texts if text]
    subwords = borrowed or (
        Subwords.learn_paper(texts, languages)
        if paper
        else Subwords.learn(texts, languages, vocabulary)
    )
    discard_many_tokens(cleaned["train"], subwords)
    _check_rows_remain(cleaned)
    _note_skipped(cleaned)

    kept = {name: split.kept for name, split in cleaned.items()}
    kept_texts = {name: split.kept_texts() for name, split in cleaned.items()}
    joined = _join(rows, kept, pictures)
    seen = _join_retrieval_features(rows, kept, pictures)
    settings: dict[str, Any] = {
        "languages": languages,
        "paper": paper,
        "encoder": pictures.fusion_encoder,
        "retriever": encoder_name(pictures.retriever) if pictures.wants_retrieval else None,
    }
    tokens = borrowed.tokens if borrowed else vocabulary
    mark = fingerprint(settings, tokens, kept_texts, joined.digest(), seen and seen.digest())

    with claim(out, mark) as done:
        if done:
            return PreparedData.open(out)
        if joined.photos:
            joined = _encode(joined, settings["encoder"], device)
        retrieval = None
        if pictures.wants_retrieval:
            # The retriever reads captions as they were written, also for --paper.
            captions = {n: [rows[n].texts[source][row] for row in kept[n]] for n in rows}
            held_out = joining.held_out_names(rows)
            retrieval = _retrieve(joined, seen, held_out, captions, pictures, device)
        splits = [
            Split(name, texts, joined.lines[name], retrieval.found[name] if retrieval else None)
            for name, texts in kept_texts.items()
        ]
        manifest = settings | {
            "fingerprint": mark,
            "feature_width": None if joined.features is None else joined.features.shape[-1],
            "summary": _summary(splits, cleaned, subwords, target),
        }
        train = kept_texts["train"]
        lexicon = Lexicon.count(map(without_terms, train[source]), train[target])
        keys = {"lines": retrieval.lines, "keys": retrieval.keys} if retrieval else None
        write_prepared(
            out, manifest, splits, subwords, lexicon, joined.names, joined.features, keys
        )
    return PreparedData.open(out)


def _check_settings(languages: Sequence[str], paper: bool, vocabulary: int) -> None:
    for code in languages:
        if not _LANGUAGE.fullmatch(code):
            raise UgmmtError(f"{code!r} is not a language code. Use one such as en or pt-BR.")
    if len({code.lower() for code in languages}) < len(languages):
        raise UgmmtError(f"A language is named twice in {', '.join(languages)}. Name each once.")
    if paper and (len(languages) > 2 or vocabulary != DEFAULT_VOCABULARY):
        raise UgmmtError(
            "--paper fixes a vocabulary of two languages. Leave out --also and --vocabulary."
        )


def _subwords_of(
    model: str | Path, languages: Sequence[str], paper: bool, vocabulary: int
) -> Subwords:
    if vocabulary != DEFAULT_VOCABULARY:
        raise UgmmtError("--subwords-of keeps that model's vocabulary. Leave out --vocabulary.")
    folder = find_model(model)
    if folder is None or not (folder / SUBWORDS_FILE).is_file():
        own = [name for name in bundled_names() if (BUNDLED / name / SUBWORDS_FILE).is_file()]
        raise UgmmtError(
            f"--subwords-of {model} is not a finished run or a model of ugmmt's own architecture. "
            f"Bundled: {', '.join(own)}."
        )
    subwords = Subwords.load(folder)
    if subwords.paper != paper:
        raise UgmmtError(
            f"{model} was trained {'with' if subwords.paper else 'without'} --paper. "
            "Prepare this corpus the same way, or leave out --subwords-of."
        )
    if lacking := [code for code in languages if code not in subwords.languages]:
        raise UgmmtError(
            f"The subwords of {model} are for {', '.join(subwords.languages)}, not for "
            f"{lacking[0]}. Leave out --subwords-of."
        )
    return subwords


def _check_rows_remain(cleaned: Mapping[str, CleanRows]) -> None:
    for name, split in cleaned.items():
        if not split.kept:
            counts = ", ".join(f"{len(rows)} {why}" for why, rows in split.skipped().items())
            raise UgmmtError(
                f"{name} has no usable row ({counts or 'it is empty'}). "
                "Each row needs a text and its translation."
            )


def _note_skipped(cleaned: Mapping[str, CleanRows]) -> None:
    for name, split in cleaned.items():
        for reason, rows in split.skipped().items():
            listed = ", ".join(map(str, rows[:_SKIPPED_ROWS_NAMED]))
            listed += ", ..." if len(rows) > _SKIPPED_ROWS_NAMED else ""
            noun = "row" if len(rows) == 1 else "rows"
            note(f"{name}: skipped {len(rows):,} {noun}, {reason} ({noun} {listed}).")


def _join(rows: dict[str, Rows], kept: dict[str, list[int]], pictures: PictureSources) -> Joined:
    if pictures.images:
        return joining.join_photos(rows, kept, [Path(folder) for folder in pictures.images])
    files = {split: FeatureFile(path) for split, path in pictures.feature_files().items()}
    if None in files and pictures.feature_names:
        return joining.join_named_features(rows, kept, files[None], Path(pictures.feature_names))
    if files:
        by_split = {split or "train": file for split, file in files.items()}
        return joining.join_sentence_features(rows, kept, by_split)
    if any(rows["train"].pictures):
        note("The corpus names pictures, but without --images or --features they are not used.")
    return Joined([], {name: np.full(len(kept[name]), -1) for name in rows})


def _join_retrieval_features(
    rows: dict[str, Rows], kept: dict[str, list[int]], pictures: PictureSources
) -> Joined | None:
    if pictures.retrieval_features is None:
        return None
    given = PictureSources(
        features=[pictures.retrieval_features], feature_names=pictures.feature_names
    )
    return _join(rows, {"train": kept["train"]}, given)


# These two import torch, which text and ready features need not wait for.
def _encode(joined: Joined, encoder: str, device: str | None) -> Joined:
    from ugmmt.devices import choose_device
    from ugmmt.vision.features import FeatureExtractor

    extractor = FeatureExtractor(encoder, choose_device(device))
    return joining.with_features(joined, extractor.extract(joined.photos, show_progress=True))


def _retrieve(
    joined: Joined,
    seen: Joined | None,
    held_out: set[str],
    captions: dict[str, list[str]],
    pictures: PictureSources,
    device: str | None,
) -> "Retrieval":
    from ugmmt.data.retrieving import retrieve
    from ugmmt.devices import choose_device

    retriever = encoder_name(pictures.retriever)
    if seen is None:
        same = pictures.fusion_encoder == retriever
        seen = joined if same else _encode(joined, retriever, device)
    return retrieve(joined, seen, held_out, captions, retriever, choose_device(device))


def _summary(
    splits: Sequence[Split], cleaned: Mapping[str, CleanRows], subwords: Subwords, target: str
) -> dict[str, Any]:
    counts = {
        split.name: {
            "rows": len(split),
            "with_picture": int((split.picture_rows >= 0).sum()),
            "target_tokens": sum(map(len, subwords.encode_targets(split.texts[target]))),
            "skipped": {why: len(rows) for why, rows in cleaned[split.name].skipped().items()},
        }
        for split in splits
    }
    return {"vocabulary": subwords.size, "splits": counts}
