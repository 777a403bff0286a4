"""Figures as a reader wants them: three significant digits and a unit."""

import math
from collections.abc import Sequence

from bench.case import Json
from bench.stats import Seeded, per_row, seconds, spread


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}" if value else "0"


def times(ratio: float) -> str:
    return f"{number(ratio)}\N{MULTIPLICATION SIGN}"


def seeded(figure: Seeded, digits: int = 3) -> str:
    note = f"\N{NO-BREAK SPACE}±{figure.span / 2:.{digits}f}"
    return f"{figure:.{digits}f}" + note * (len(figure.by_seed) > 1)


def magnitude(count: int) -> str:
    """The nearest power of ten."""
    return "10" + "".join("⁰¹²³⁴⁵⁶⁷⁸⁹"[int(digit)] for digit in str(round(math.log10(count))))


def _scaled(value: float, units: Sequence[str]) -> str:
    for unit in units:
        if abs(value) < 999.5 or unit == units[-1]:
            break
        value /= 1000
    return f"{number(value)}\N{NO-BREAK SPACE}{unit}"


def size(count: float) -> str:
    return _scaled(count, ("B", "kB", "MB", "GB", "TB", "PB", "EB"))


def duration(elapsed: float) -> str:
    return _scaled(elapsed * 1e9, ("ns", "µs", "ms", "s"))


def _with_spread(elapsed: float, timing: Json) -> str:
    note = f"±{spread(timing):.0%}" if len(timing["seconds"]) > 1 else "(once)"
    return f"{duration(elapsed)}\N{NO-BREAK SPACE}{note}"


def row_time(timing: Json) -> str:
    return _with_spread(per_row(timing), timing)


def call_time(timing: Json) -> str:
    return _with_spread(seconds(timing), timing)
