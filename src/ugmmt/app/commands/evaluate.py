"""`ugmmt evaluate`."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ugmmt.app import options
from ugmmt.app.measurements import columns, coverage, interval, number, percent
from ugmmt.errors import UgmmtError
from ugmmt.progress import note

_METRICS = {"bleu": "BLEU", "chrf": "chrF", "paper_bleu": "paper's BLEU", "meteor": "METEOR"}


def evaluate(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="[MODEL] DATA",
            help="A model, unless --translations is given, and a folder made by `ugmmt prepare`.",
        ),
    ],
    translations: Annotated[
        Path | None,
        Option(help="Anyone's translations of the split, to score in place of a model."),
    ] = None,
    split: options.Split = "val",
    against: Annotated[
        str | None,
        Option(help="A model or a file of translations, to compare with by paired bootstrap."),
    ] = None,
    acceptable_chrf: Annotated[
        float, Option(min=0, max=100, help="The sentence chrF from which a line is acceptable.")
    ] = 50,
    plot: Annotated[
        Path | None, Option(help="Draw risk, coverage and calibration in a .png, .svg or .pdf.")
    ] = None,
    as_json: options.Json = False,
    beam: options.Beam = 5,
    device: options.Device = None,
    source: options.Source = None,
    target: options.Target = None,
    revision: options.Revision = None,
) -> None:
    """Score a model's translations, and its confidence, on a prepared split."""
    from ugmmt.data.prepared import PreparedData
    from ugmmt.evaluation import plots

    *models, data = arguments
    if len(models) != (translations is None):
        raise UgmmtError("Give MODEL and DATA, or --translations FILE and DATA.")
    if plot and translations:
        raise UgmmtError("--plot draws a model's confidence, which a file lacks. Leave it out.")
    if plot:
        plots.check_plot(plot)
    prepared = PreparedData.open(data)

    from ugmmt.evaluation import evaluate as library
    from ugmmt.translator import Translator

    load = partial(Translator.load, device=device, source=source, target=target)
    other = against if against is None or Path(against).is_file() else load(against)
    if translations:
        report = library.evaluate_translations(
            translations, prepared, split, target=target, against=other, beam=beam
        )
    else:
        translator = load(models[0], revision=revision)
        report = {"model": models[0]} | library.evaluate(
            translator, prepared, split, against=other, beam=beam, acceptable_chrf=acceptable_chrf
        )
    for message in report["notes"]:
        note(message)
    print(json.dumps(report) if as_json else "\n\n".join(_sections(report)))
    if plot and report["ranking"]:
        plots.plot_confidence(report["ranking"], plot)


def _sections(report: Mapping[str, Any]) -> Iterator[str]:
    yield (
        coverage(report)
        if "model" in report
        else f"{report['split']}: {report['sentences']:,} sentences"
    )
    yield columns(
        [_METRICS[name], number(score["score"]), score["signature"]]
        for name, score in report["scores"].items()
    )
    if raised := report.get("raised_uncertainty"):
        yield f"The picture raises u for {interval(raised, percent)} of the pictured references."
    if report.get("ranking"):
        yield from _ranking(report["ranking"])
    if report["against"]:
        rows = [
            [
                _METRICS[name],
                interval(test["model"]),
                interval(test["other"]),
                f"{test['difference']:+z.2f}",
                number(test["p_value"], 3),
            ]
            for name, test in report["against"]["scores"].items()
        ]
        yield columns([["", "this model", "the other", "difference", "p"], *rows])


def _ranking(ranking: Mapping[str, Any]) -> Iterator[str]:
    rows = [["", "AUROC", "calibration error", "risk: mean", "at 25% passed", "at 50%", "at 75%"]]
    for name, signal in ranking["signals"].items():
        risks = [
            next(risk for passed, risk in signal["risk_coverage"] if passed >= share)
            for share in (0.25, 0.5, 0.75)
        ]
        figures = [number(signal[key], 3) for key in ("auroc", "calibration_error")]
        rows.append([name, *figures, *map(percent, [signal["mean_risk"], *risks])])
    yield (
        f"{percent(ranking['acceptable'])} of lines are acceptable "
        f"(sentence chrF at least {ranking['acceptable_chrf']:g}). Finding the others:\n"
        + columns(rows)
    )
    if review := ranking["review"]:
        risk = "" if review["risk"] is None else f"; {percent(review['risk'])} of them unacceptable"
        yield f"Passed without review: {percent(review['passed'])} of lines{risk}."
    if words := ranking["words"]:
        yield (
            f"Word confidence: AUROC {number(words['auroc'], 3)}, "
            f"calibration error {number(words['calibration_error'], 3)}."
        )
