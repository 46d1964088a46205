"""The paper's Tables 1 to 5 in Markdown, with its figures beside those measured here."""

from collections.abc import Callable, Iterator, Sequence

from ugmmt.evaluation.paper import published
from ugmmt.evaluation.paper.grid import SPLIT_NAMES, SYSTEMS, TEST_SPLITS
from ugmmt.evaluation.paper.markdown import MISSING, escape, quoted, spread, table
from ugmmt.evaluation.paper.measured import PAPERS_COLUMNS, Group, Measured
from ugmmt.evaluation.paper.results import CellResult, examples_of

_MAIN_SYSTEMS = ("text", "gated", "gated+ug", "rmmt", "rmmt+ug")


def table_1(measured: Measured) -> Iterator[str]:
    yield "## Table 1: sentences whose uncertainty the picture raises (%)"
    split = TEST_SPLITS[0]
    ours = list(dict.fromkeys((g.recipe, g.pair) for g in _fused(measured) if g.split == split))

    def share(system: str, recipe: str, pair: str) -> str:
        values = measured.values(Group(recipe, system, pair, split), "raised_uncertainty")
        return spread([100 * value for value in values], 1)

    yield table(
        ["System", "Paper", *(f"Ours, `{recipe}`, {pair}" for recipe, pair in ours)],
        [
            [f"`{system}`", quoted(published.TABLE_1.get(system), ".1f")]
            + [share(system, *column) for column in ours]
            for system in SYSTEMS
            if system != "text"
        ],
    )
    yield (
        "Ours is taken on the reference translations of the Test2016 sentences that have a picture "
        "(for RMMT, all of them). The paper names no split. A low share does not show that the "
        "picture is used: `gated+ug+noise` is trained and tested on noise."
    )


def table_2(measured: Measured) -> Iterator[str]:
    yield "## Table 2: BLEU and METEOR"
    for field, own, others in (
        ("bleu", published.TABLE_2_BLEU, published.OTHERS_BLEU),
        ("meteor", published.TABLE_2_METEOR, published.OTHERS_METEOR),
    ):

        def score(group: Group, field: str = field) -> str:
            return spread(measured.values(group, field))

        rows = [_quoted_row(name, "quoted in the paper", others[name], measured) for name in others]
        for system in _MAIN_SYSTEMS:
            if system in own:
                rows.append(_quoted_row(f"`{system}`", "paper", own[system], measured))
            rows += _our_rows(system, measured, score)
        yield f"### {field.upper()}"
        yield table(_header(measured), rows)
    yield (
        "A test sentence with no picture is translated from its text alone; see [Runs](#runs). "
        "Other papers' systems are only quoted, not run. Our METEOR is the mean of NLTK's sentence "
        "scores, without synonyms. The paper's own rows have that scale; the rows that it quotes "
        "have the scale of Meteor 1.5 and cannot be compared with them."
    )


def table_3(measured: Measured) -> Iterator[str]:
    yield "## Table 3: BLEU gained by the uncertainty loss"
    rows = []
    for baseline in ("gated", "rmmt"):
        system = f"{baseline}+ug"
        both = zip(published.TABLE_3[system], published.TABLE_3[baseline], strict=True)
        gains = [ours - theirs for ours, theirs in both]
        rows.append(_quoted_row(f"`{system}`", "paper", gains, measured, "+.2f"))
        rows += _our_rows(system, measured, lambda group: _gain(measured, group))
    yield table(_header(measured), rows)
    disagreements = [
        f"`{system}` {pair} {SPLIT_NAMES[split]} ({second} and {third})"
        for system, row in published.TABLE_3.items()
        for (pair, split), second, third in zip(
            PAPERS_COLUMNS, published.TABLE_2_BLEU[system], row, strict=True
        )
        if second != third
    ]
    yield (
        "Each gain is over the same system with cross-entropy alone. Ours is bold if it passes "
        "both tests of [Gain or noise](#gain-or-noise). "
        f"The paper's Tables 2 and 3 disagree on {' and on '.join(disagreements)}."
    )


def table_4(results: Sequence[CellResult]) -> Iterator[str]:
    yield "## Table 4: two sentences"
    for source, printed in published.TABLE_4.items():
        ours = [
            [
                f"Ours, `{result.recipe}`: `{result.cell.system}`, seed {result.cell.seed}, "
                f"{'with' if example['pictured'] else 'no'} picture",
                escape(" ".join(example["words"])),
            ]
            for result, example in examples_of(results, source, _MAIN_SYSTEMS)
        ]
        theirs = [[f"Paper: {name}", text] for name, text in printed.items()]
        yield table(["Source", source], theirs + (ours or [["Ours", MISSING]]))


def table_5(measured: Measured) -> Iterator[str]:
    yield "## Table 5: ablation, BLEU on en-de Test2016"
    where = (published.PAIRS[0], TEST_SPLITS[0])
    recipes = list(dict.fromkeys(g.recipe for g in _fused(measured) if (g.pair, g.split) == where))
    header = ["System", "u", "L(Θ)", "Δu", "Paper", "Gain"]
    header += [name for recipe in recipes for name in (f"Ours, `{recipe}`", "Gain")]
    rows = []
    for system in (*published.TABLE_5, "gated+ug+noise"):
        terms, theirs, plain = SYSTEMS[system], published.TABLE_5.get(system), system == "gated"
        switches = (terms.uncertainty_term, terms.evidence_terms, terms.increase_term)
        gain = None if plain or theirs is None else theirs - published.TABLE_5["gated"]
        row = [f"`{system}`", *("✓" * on for on in switches), quoted(theirs), quoted(gain, "+.2f")]
        for group in (Group(recipe, system, *where) for recipe in recipes):
            row += [
                spread(measured.values(group, "bleu")),
                "–" if plain else _gain(measured, group),
            ]
        rows.append(row)
    yield table(header, rows)
    yield (
        "Every row keeps cross-entropy; L(Θ) adds the error and variance terms. The paper gives "
        f"`gated` {published.TABLE_5['gated']} here and {published.TABLE_3['gated'][0]} in its "
        "Tables 2 and 3."
    )


def _fused(measured: Measured) -> list[Group]:
    return [group for group in measured if group.system != "text"]


def _gain(measured: Measured, group: Group) -> str:
    if (gain := measured.gain(group)) is None:
        return MISSING
    return f"**{gain.bleu:+z.2f}**" if gain.is_real else f"{gain.bleu:+z.2f}"


def _header(measured: Measured) -> list[str]:
    return ["System", "From", *(f"{pair} {SPLIT_NAMES[split]}" for pair, split in measured.columns)]


def _quoted_row(
    name: str, origin: str, values: Sequence[float | None], measured: Measured, style: str = ".2f"
) -> list[str]:
    by_column = dict(zip(PAPERS_COLUMNS, values, strict=True))
    return [name, origin, *(quoted(by_column.get(column), style) for column in measured.columns)]


def _our_rows(system: str, measured: Measured, entry: Callable[[Group], str]) -> list[list[str]]:
    """Return a row for each recipe that has the system, or one that says that none has."""
    entries = {
        f"ours, `{recipe}`": [entry(Group(recipe, system, *column)) for column in measured.columns]
        for recipe in measured.recipes
    }
    found = {origin: row for origin, row in entries.items() if set(row) != {MISSING}}
    found = found or {"ours": [MISSING] * len(measured.columns)}
    return [[f"`{system}`", origin, *row] for origin, row in found.items()]
