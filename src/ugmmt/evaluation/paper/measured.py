"""The scores of an output folder, grouped so that only like runs are averaged or compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any, NamedTuple

from ugmmt.evaluation.metrics.significance import student_p_value
from ugmmt.evaluation.paper import published
from ugmmt.evaluation.paper.grid import TEST_SPLITS, baseline_of
from ugmmt.evaluation.paper.results import CellResult
from ugmmt.evaluation.paper.scoring import cell_of

SIGNIFICANT = 0.05
PAPERS_COLUMNS = [(pair, split) for pair in published.PAIRS for split in TEST_SPLITS]


class Group(NamedTuple):
    """Runs that differ in their seed alone, on one split."""

    recipe: str
    system: str
    pair: str
    split: str


@dataclass(frozen=True)
class Gain:
    """A system's mean BLEU less its baseline's, and how likely luck is to give as much."""

    bleu: float
    seeds: tuple[int, int]
    """How many the system has, and how many the baseline."""
    p_over_seeds: float | None
    p_over_sentences: list[float]
    """One for each seed that both have."""

    @property
    def is_real(self) -> bool:
        over_sentences = median(self.p_over_sentences or [1.0])
        return (
            self.p_over_seeds is not None and max(self.p_over_seeds, over_sentences) < SIGNIFICANT
        )


class Measured:
    def __init__(self, results: Sequence[CellResult], lines: Sequence[Mapping[str, Any]]) -> None:
        """Join each line of paper.jsonl to what its cell stored for that split."""
        by_cell = {result.cell: result for result in results}
        self._runs: dict[Group, list[dict[str, Any]]] = {}
        for line in lines:
            result, split = by_cell[cell_of(line)], line["split"]
            group = Group(result.recipe, line["system"], line["pair"], split)
            self._runs.setdefault(group, []).append({**result.record["splits"][split], **line})

    def __iter__(self) -> Iterator[Group]:
        return iter(self._runs)

    @property
    def recipes(self) -> list[str]:
        return list(dict.fromkeys(group.recipe for group in self))

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The paper's pairs and splits, then any others that were run."""
        return list(dict.fromkeys(PAPERS_COLUMNS + [(group.pair, group.split) for group in self]))

    def values(self, group: Group, *path: str) -> list[Any]:
        """Return what lies at `path` for each of the group's seeds that has it."""
        found: list[Any] = self._runs.get(group, [])
        for key in path:
            found = [each[key] for each in found if each.get(key) is not None]
        return found

    def gain(self, group: Group) -> Gain | None:
        """Return None unless both the system and its baseline were run."""
        baseline = baseline_of(group.system)
        ours = self.values(group, "bleu")
        theirs = self.values(group._replace(system=baseline), "bleu") if baseline else []
        if not ours or not theirs:
            return None
        return Gain(
            fmean(ours) - fmean(theirs),
            (len(ours), len(theirs)),
            student_p_value(ours, theirs),
            self.values(group, "p_value"),
        )
