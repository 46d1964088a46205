"""Measurements as `evaluate` and `probe` print them. One that is None prints as a dash."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def interval(estimate: Mapping[str, float] | None, style: Callable[[float], str] = number) -> str:
    if estimate is None:
        return "-"
    return f"{style(estimate['value'])} [{style(estimate['low'])}, {style(estimate['high'])}]"


def coverage(report: Mapping[str, Any]) -> str:
    return (
        f"{report['split']}: {report['sentences']:,} sentences, {report['pictured']:,} "
        f"({report['picture_coverage']:.0%}) with a picture. Brackets hold 95% intervals."
    )


def columns(rows: Iterable[Sequence[str]]) -> str:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
