"""`ugmmt reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ugmmt.app import options
from ugmmt.app.measurements import columns
from ugmmt.errors import UgmmtError
from ugmmt.evaluation.paper.grid import SYSTEMS, grid


def reproduce(
    corpus: Annotated[Path, Argument(help="A Multi30K checkout.")],
    out: Annotated[Path, Option(help="The folder for data, runs, scores, tables and figures.")],
    preset: Annotated[str, Option(help="paper, or cpu for shorter runs.")] = "paper",
    systems: Annotated[
        list[str] | None, Option(help=f"Separated by commas. By default all: {', '.join(SYSTEMS)}.")
    ] = None,
    pairs: Annotated[
        list[str] | None, Option(help="Separated by commas. By default en-de,en-fr.")
    ] = None,
    seeds: Annotated[int, Option(min=1, max=100, help="Run the seeds 1 to this.")] = 1,
    assignments: Annotated[
        list[str] | None,
        Option("--set", help="A training setting for every run, as NAME=VALUE. May be repeated."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the runs and their state, and write nothing.")
    ] = False,
    tables_only: Annotated[
        bool, Option("--tables-only", help="Train nothing: score and report the finished runs.")
    ] = False,
    images: options.ImageFolders = None,
    features: options.Features = None,
    feature_names: options.FeatureNames = None,
    encoder: options.Encoder = None,
    retrieval_features: options.RetrievalFeatures = None,
    device: options.Device = None,
) -> None:
    """Train and score the paper's systems, and write its tables beside ours."""
    if tables_only and dry_run:
        raise UgmmtError("Give --tables-only or --dry-run, not both.")
    if tables_only:
        from ugmmt.evaluation.paper.report import write_report

        print(*write_report(corpus, out), sep="\n")
        return
    cells = grid(
        _names(systems) or list(SYSTEMS), _names(pairs) or ["en-de", "en-fr"], preset, seeds
    )

    from ugmmt.data.prepare import PictureSources
    from ugmmt.evaluation.paper import reproduce as library
    from ugmmt.training.allocator import keep_freed_memory

    settings = options.parse_assignments(assignments)
    pictures = PictureSources(
        images or (), features or (), feature_names, encoder, retrieval_features
    )
    if dry_run:
        states = library.plan(corpus, out, cells, pictures, settings)
        print(columns([cell.name, state] for cell, state in states.items()))
    else:
        keep_freed_memory()
        for path in library.reproduce(corpus, out, cells, pictures, settings, device):
            print(path)


def _names(given: list[str] | None) -> list[str]:
    return [name for names in given or [] for name in names.replace(",", " ").split()]
