"""The plots' common look."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, NullLocator

from bench.case import Json
from bench.render.blocks import Plot

# The Okabe-Ito colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, GREY = "#CC79A7", "#56B4E9", "#666666"
COLOURS = {"DR": BLUE, "DR-W": SKY, "Ensemble": RED}
STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 4,
    "svg.hashsalt": "pydr",  # Equal results give equal files.
}


def save(plot: Plot, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(10, plot.height), layout="constrained")
        plot.draw(figure)
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def panels(figure: Figure, count: int, **shared: bool) -> list[Axes]:
    options: dict[str, Any] = shared
    return list(figure.subplots(1, count, squeeze=False, **options)[0])


def logarithmic(axis: Axis, label: str, unit: str = "", ticks: Sequence[float] = ()) -> None:
    set_scale: Callable[[str], None]
    set_scale = axis.axes.set_xscale if axis is axis.axes.xaxis else axis.axes.set_yscale
    set_scale("log")
    axis.set_label_text(label)
    axis.set_minor_locator(NullLocator())
    if ticks:
        axis.set_ticks(sorted(set(ticks)))
    plain = FuncFormatter(lambda value, _: EngFormatter(sep="")(value))
    axis.set_major_formatter(EngFormatter(unit) if unit else plain)


def grid_panels(figure: Figure, cells: Sequence[Json]) -> Iterator[tuple[Axes, str, list[Json]]]:
    """Two cuts through each kind's grid: a panel, the key of its x values, and its cells."""
    kinds = list(dict.fromkeys(cell["kind"] for cell in cells))
    unused = iter(panels(figure, 2 * len(kinds), sharey=True))
    for kind in kinds:
        own = [cell for cell in cells if cell["kind"] == kind]
        width = min((cell["features"] for cell in own), key=lambda n: abs(n - 48))
        rows = max(own, key=lambda cell: (cell["features"], cell["rows"]))["rows"]
        axes = next(unused)
        axes.set_title(f"{kind.capitalize()}, N = {width}")
        logarithmic(axes.xaxis, "Training rows")
        yield axes, "rows", [cell for cell in own if cell["features"] == width]
        axes, line = next(unused), [cell for cell in own if cell["rows"] == rows]
        axes.set_title(f"{kind.capitalize()}, {rows:,} rows")
        ticks = [n for n in (15, 48, 100, 784) if any(cell["features"] == n for cell in line)]
        logarithmic(axes.xaxis, "Features", ticks=ticks)
        yield axes, "features", line


def legend_below(figure: Figure, columns: int) -> None:
    """One legend for all panels."""
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.get_lines()}
    named = [line for label, line in lines.items() if not label.startswith("_")]
    figure.legend(handles=named, loc="outside lower center", ncols=columns)
