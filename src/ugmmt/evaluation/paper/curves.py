"""The paper's Figure 2, and the training curves of u with and without the picture."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

from ugmmt.evaluation import plots
from ugmmt.evaluation.paper import published
from ugmmt.evaluation.paper.grid import PRESETS
from ugmmt.evaluation.paper.results import CellResult, examples_of

FIGURE_2_SYSTEMS = ("gated", "gated+ug")
_PANELS_ACROSS = 4


def draw_all(results: Sequence[CellResult], out: Path) -> list[Path]:
    """Draw the figures for which there are results, and return their files."""
    drawn = [_word_uncertainties(results, out / "figure-2.png")]
    for preset in PRESETS:
        runs = [r for r in results if r.cell.preset == preset and r.cell.fusion != "none"]
        drawn.append(_curves(runs, out / f"curves-{preset}.png"))
    return [path for path in drawn if path]


def _word_uncertainties(results: Sequence[CellResult], path: Path) -> Path | None:
    panels = {
        f"{result.cell.system}, {result.recipe}, seed {result.cell.seed}": example
        for result, example in examples_of(results, published.FIGURE_2_SOURCE, FIGURE_2_SYSTEMS)
    }
    if not panels:
        return None
    with plots.figure(path, len(panels), across=1, size=(9, 2.4)) as (figure, axes):
        figure.suptitle(published.FIGURE_2_SOURCE)
        for axis, (title, example) in zip(axes, panels.items(), strict=True):
            positions = range(len(example["words"]))
            axis.bar_label(axis.bar(positions, example["uncertainty"]), fmt="%.3g", fontsize=8)
            axis.set_xticks(positions, example["words"], rotation=20, ha="right", parse_math=False)
            axis.set(title=fill(title, 80), ylabel="u")
            axis.margins(y=0.2)
    return path


def _curves(results: Sequence[CellResult], path: Path) -> Path | None:
    panels: dict[str, list[list[dict[str, float]]]] = {}
    for result in results:
        curve = [epoch for epoch in result.record["curve"] if epoch["val_uncertainty"] is not None]
        if curve:
            cell = result.cell
            title = f"{cell.system}, {cell.pair}\n{cell.encoder_label}".strip()
            panels.setdefault(title, []).append(curve)
    if not panels:
        return None
    lines = {"val_uncertainty": ("C0-", "with"), "val_text_only_uncertainty": ("C1--", "without")}
    with plots.figure(path, len(panels), _PANELS_ACROSS, size=(3.6, 2.8)) as (figure, axes):
        figure.suptitle("u on the validation references, a line for each seed", wrap=True)
        for axis, (title, curves) in zip(axes, panels.items(), strict=True):
            for curve in curves:
                epochs = [epoch["epoch"] for epoch in curve]
                for key, (style, _) in lines.items():
                    axis.plot(epochs, [epoch[key] for epoch in curve], style, linewidth=1)
            axis.sharey(axes[0])
            axis.set(title=title, xlabel="epoch", ylabel="u", yscale="log")
            axis.xaxis.get_major_locator().set_params(integer=True)
        axes[0].legend([f"{word} the picture" for _, word in lines.values()])
    return path
