"""`ugmmt probe`."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ugmmt.app import options
from ugmmt.app.measurements import columns, coverage, interval, number, percent
from ugmmt.progress import note

_fine = partial(number, digits=3)
_MISMATCHES = {
    "caught": "Wrong pictures said not to belong",
    "false_alarms": "Right pictures said not to belong",
    "caught_at_5_percent": "Wrong ones caught at 5% false alarms",
}


def probe(
    model: options.ModelArgument,
    data: Annotated[Path | None, Argument(help="A folder made by `ugmmt prepare`.")] = None,
    split: options.Split = "val",
    lower_case: Annotated[
        bool, Option("--lower-case", help="Type the captions with a hidden word in lower case.")
    ] = False,
    contrastive: Annotated[
        Path | None, Option(help="A contrastive set in CoMMuTE's layout, to score as well.")
    ] = None,
    senses: Annotated[
        Path | None, Option(help="A table of ambiguous nouns, with a picture of each meaning.")
    ] = None,
    as_json: options.Json = False,
    beam: options.Beam = 5,
    device: options.Device = None,
    source: options.Source = None,
    target: options.Target = None,
    revision: options.Revision = None,
) -> None:
    """Test whether a model uses its picture, and whether its uncertainty finds errors."""
    from ugmmt.data.prepared import PreparedData

    prepared = None if data is None else PreparedData.open(data)

    from ugmmt.evaluation import probe as library
    from ugmmt.translator import Translator

    translator = Translator.load(
        model, device=device, source=source, target=target, revision=revision
    )
    report = library.probe(
        translator,
        prepared,
        split,
        lower_case=lower_case,
        contrastive=contrastive,
        senses=senses,
        beam=beam,
    )
    for message in report["notes"]:
        note(message)
    print(json.dumps({"model": model, **report}) if as_json else "\n\n".join(_sections(report)))


def _sections(report: Mapping[str, Any]) -> Iterator[str]:
    if "split" in report:
        yield coverage(report)
    if report["pictures"]:
        yield _pictures(report["pictures"])
        if said := report["pictures"]["mismatches"]:
            yield columns(
                [label, interval(said[key], percent)] for key, label in _MISMATCHES.items()
            )
    if kinds := {kind: found for kind, found in (report["hidden_words"] or {}).items() if found}:
        keys = ("right", "wrong", "none", "right_minus_wrong")
        rows = [
            [f"{kind} ({found['cases']:,})", *(interval(found[key], percent) for key in keys)]
            for kind, found in kinds.items()
        ]
        yield columns([["Hidden word restored", "right", "wrong", "none", "right - wrong"], *rows])
    if pairs := report["contrastive"]:
        yield (
            f"Contrastive set: {interval(pairs['accuracy'], percent)} of {pairs['lines']:,} lines "
            f"right; {pairs['pictures_used']:,} used a picture, {pairs['left_out']:,} left out."
        )
    if report["senses"]:
        yield _senses(report["senses"])
    if report["uncertainty"]:
        yield from _uncertainty(report["uncertainty"])
    yield f"Verdict: {report['verdict']['uses_picture']}. {report['verdict']['text']}"


def _pictures(pictures: Mapping[str, Any]) -> str:
    conditions, whole = pictures["conditions"], pictures["whole_split_bleu"]
    figures = {
        "BLEU": lambda found: interval(found["bleu"]),
        "log-probability": lambda found: interval(found["log_probability"], _fine),
        "right one's lead": lambda found: interval(found["right_minus_this"], _fine),
        "raises u": lambda found: interval(found["raised_uncertainty"], percent),
        "gate opening": lambda found: _fine(found["gate_opening"]),
    }
    return columns(
        [
            ["Picture", *conditions],
            *([name, *map(figure, conditions.values())] for name, figure in figures.items()),
            ["BLEU, whole split", *(interval(whole.get(name)) for name in conditions)],
        ]
    )


def _senses(senses: Mapping[str, Any]) -> str:
    found = [senses[condition] for condition in ("right", "other", "none")]
    return columns(
        [
            [f"{senses['nouns']:,} ambiguous nouns", "right picture", "the other's", "none"],
            ["Rows that name it", *(interval(each["named"], percent) for each in found)],
            *(
                [f"  in {frame}", *(percent(each["by_frame"][frame]) for each in found)]
                for frame in senses["frames"]
            ),
            ["Both meanings right", *(interval(each["both_named"], percent) for each in found)],
            ["Flagged", *(percent(each["flagged"]) for each in found)],
        ]
    )


def _uncertainty(found: Mapping[str, Any]) -> Iterator[str]:
    aurocs = ", ".join(f"{name} {_fine(value)}" for name, value in found["auroc"].items())
    yield f"AUROC for the {found['wrong_words']:,} wrong words of {found['words']:,}: {aurocs}"
    for key, header in (
        ("by_word_frequency", ["Written word's training count", "words", "u"]),
        ("by_rarest_source_word", ["Rarest source word's count", "sentences", "u"]),
    ):
        rows = [
            [band["training_count"], f"{band['cases']:,}", interval(band["uncertainty"], _fine)]
            for band in found[key] or []
        ]
        if rows:
            yield columns([header, *rows])
    rows = [
        [_fine(group["uncertainty"]), f"{group['sentences']:,}", number(group["bleu"])]
        for group in found["bleu_by_uncertainty"]
    ]
    yield columns([["Sentence's u", "sentences", "BLEU"], *rows])
