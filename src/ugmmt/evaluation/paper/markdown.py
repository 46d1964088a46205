"""The bits of Markdown that the tables are made of."""

import re
from collections.abc import Sequence
from statistics import fmean, stdev

MISSING = "missing"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def escape(text: str) -> str:
    return re.sub(r"([\\`*_<>\[\]|])", r"\\\1", text)


def spread(values: Sequence[float], digits: int = 2) -> str:
    """Return the mean ± the standard deviation (the count), or a lone value as it is."""
    if not values:
        return MISSING
    mean = f"{fmean(values):z.{digits}f}"
    return mean if len(values) == 1 else f"{mean} ± {stdev(values):.{digits}f} ({len(values)})"


def quoted(value: float | None, style: str = ".2f") -> str:
    return "–" if value is None else format(value, style)
