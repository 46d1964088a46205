"""`ugmmt prepare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ugmmt.app import options
from ugmmt.progress import note

if TYPE_CHECKING:
    from ugmmt.data.prepared import PreparedData


def prepare(
    corpus: Annotated[
        Path,
        Argument(
            help="A Multi30K checkout; a folder of train.en, train.de, val.en, ...; "
            "or a folder of tables train.csv, val.csv, ..."
        ),
    ],
    source: Annotated[str, Option(help="The source language, such as en.")],
    target: Annotated[str, Option(help="The target language, such as de.")],
    out: Annotated[Path, Option(help="The folder to make.")],
    paper: Annotated[
        bool, Option("--paper", help="The paper's lower-cased, tokenised text and vocabulary.")
    ] = False,
    also: Annotated[
        list[str] | None, Option(help="A further language of the same rows. May be repeated.")
    ] = None,
    vocabulary: Annotated[
        int, Option(min=400, max=200_000, help="The most subwords to learn.")
    ] = 8000,
    subwords_of: Annotated[
        str | None,
        Option(metavar="MODEL", help="Keep this model's subwords, to train it further."),
    ] = None,
    images: options.ImageFolders = None,
    features: options.Features = None,
    feature_names: options.FeatureNames = None,
    encoder: options.Encoder = None,
    retrieval: Annotated[
        bool, Option("--retrieval", help="For RMMT: find 5 training pictures for each sentence.")
    ] = False,
    retrieval_features: options.RetrievalFeatures = None,
    text_column: options.TextColumn = None,
    image_column: options.ImageColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    device: options.Device = None,
) -> None:
    """Turn a corpus and its pictures into a folder to train from."""
    from ugmmt.data import prepare as library

    data = library.prepare(
        corpus,
        out,
        source=source,
        target=target,
        paper=paper,
        also=also or (),
        vocabulary=vocabulary,
        subwords_of=subwords_of,
        pictures=library.PictureSources(
            images or (), features or (), feature_names, encoder, retrieval_features, retrieval
        ),
        text_column=text_column,
        image_column=image_column,
        sheet=sheet,
        encoding=encoding,
        device=device,
    )
    _print_coverage(data)
    if data.feature_width is not None and data.encoder is None:
        note("No --encoder says what made the features, so a model will not be able to use photos.")


def _print_coverage(data: "PreparedData") -> None:
    summary = data.summary()
    print(f"{data.folder}: {', '.join(data.languages)}; vocabulary {summary['vocabulary']:,}")
    width = max(map(len, data.split_names))
    print(f"{'split':<{width}} {'rows':>9} {'with a picture':>16} {'target tokens':>14}  skipped")
    for name, split in summary["splits"].items():
        pictured = f"{split['with_picture']:,} ({split['with_picture'] / split['rows']:.0%})"
        skipped = ", ".join(f"{count:,} {why}" for why, count in split["skipped"].items())
        print(
            f"{name:<{width}} {split['rows']:>9,} {pictured:>16} {split['target_tokens']:>14,}"
            f"  {skipped or 0}"
        )
