import re
from pathlib import Path

from ugmmt.evaluation.paper import evidence, published, tables
from ugmmt.evaluation.paper.grid import TEST_SPLITS, Cell
from ugmmt.evaluation.paper.markdown import spread
from ugmmt.evaluation.paper.measured import Measured
from ugmmt.evaluation.paper.results import CellResult


def measured(*runs):
    """Each run is (system, seed, BLEU, p over sentences), and then any changed settings."""
    results, lines = [], []
    for system, seed, bleu, p_value, *changed in runs:
        cell = Cell(system, seed=seed)
        record = {"settings": dict(changed), "splits": {TEST_SPLITS[0]: {}}}
        results.append(CellResult(cell, Path(), record))
        lines.append({**vars(cell), "split": TEST_SPLITS[0], "bleu": bleu, "p_value": p_value})
    return Measured(results, lines)


def row(blocks, start):
    lines = (line for block in blocks for line in block.splitlines())
    return next(line for line in lines if line.startswith(start)).strip("| ").split(" | ")


BASELINE = [("gated", 1, 40.0, None), ("gated", 2, 40.2, None), ("gated", 3, 40.4, None)]


def test_only_runs_of_one_recipe_are_averaged_or_compared():
    shorter = ("max_updates", 10)
    found = measured(*BASELINE, ("gated", 4, 5.0, None, shorter), ("rmmt+ug", 1, 9.0, None))
    blocks = list(tables.table_2(found))
    assert row(blocks, "| `gated` | ours, `paper` |")[2:4] == ["40.20 ± 0.20 (3)", "missing"]
    assert row(blocks, "| `gated` | ours, `paper max_updates=10`")[2] == "5.00"
    assert row(tables.table_3(found), "| `rmmt+ug` | ours")[2] == "missing"


def test_a_gain_is_real_only_if_it_beats_the_luck_of_seeds_and_of_sentences():
    found = measured(
        *BASELINE,
        ("gated+ug", 1, 42.0, 0.001),
        ("gated+u", 1, 40.6, 0.001),
        ("gated+theta", 1, 42.0, 0.3),
        ("gated+delta", 1, 38.0, 0.001),
        ("rmmt", 1, 30.0, None),
        ("rmmt+ug", 1, 40.0, 0.001),
    )
    blocks = list(evidence.gain_or_noise(found))
    systems = ("gated+ug", "gated+u", "gated+theta", "gated+delta", "rmmt+ug")
    assert [row(blocks, f"| `{system}`")[-1] for system in systems] == [
        "**real gain**",
        "within noise",
        "within noise",
        "**real loss**",
        "too few seeds",
    ]
    ablation = list(tables.table_5(found))
    assert row(ablation, "| `gated+ug`")[-2:] == ["42.00", "**+1.80**"]
    assert row(ablation, "| `gated+u`")[-2:] == ["40.60", "+0.40"]


def test_a_loss_that_rounds_to_zero_has_no_minus_sign():
    found = measured(("gated", 1, 40.0, None), ("gated+ug", 1, 39.999, 0.5))
    assert row(tables.table_3(found), "| `gated+ug` | ours")[2] == "+0.00"
    assert row(evidence.gain_or_noise(found), "| `gated+ug`")[3] == "+0.00"
    assert spread([-0.00001], 4) == "0.0000"


def test_table_3_has_the_papers_own_gains_and_names_its_two_slips():
    blocks = list(tables.table_3(measured()))
    gains = row(blocks, "| `gated+ug` | paper")[2:]
    assert gains == ["+1.26", "+1.04", "-0.11", "+0.96", "+0.34", "+1.06"]
    assert "(44.87 and 44.52)" in blocks[-1] and "(62.28 and 62.33)" in blocks[-1]


def test_table_2s_figures_are_the_papers(shared):
    lines = (shared / "paper.txt").read_text("utf-8").splitlines()
    printed = [list(map(float, re.findall(r"\b\d\d\.\d+", line))) for line in lines]
    meteors = published.TABLE_2_METEOR | published.OTHERS_METEOR
    for system, bleus in (published.TABLE_2_BLEU | published.OTHERS_BLEU).items():
        pairs = zip(bleus, meteors.get(system, [None] * 6), strict=True)
        assert [figure for pair in pairs for figure in pair if figure] in printed, system
