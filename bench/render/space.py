"""DRClassifier's size."""

import math
from collections.abc import Callable, Iterator, Sequence

from matplotlib.figure import Figure

from bench import units
from bench.case import Json
from bench.render import plots
from bench.render.blocks import Block, Plot, Table
from bench.results import Results
from bench.targets.resources import bound, knn_bytes


def bit_vector_bytes(cell: Json) -> int:
    return int(cell["classes"] * ((2 ** cell["features"] - 2 + 7) // 8))


SERIES: dict[str, tuple[Callable[[Json], float], str, str]] = {
    "Bound (≈ kNN's rows)": (bound, plots.GREY, "--"),
    "Heap at peak": (lambda cell: cell["heap"]["peak"], plots.ORANGE, "v:"),
    "Entries at 8 B": (lambda cell: cell["entries"] * 8, plots.GREEN, "s-"),
    "Own count": (lambda cell: cell["own"], plots.BLUE, "o-"),
    "RSS at rest": (
        lambda cell: cell["rss"]["rest"] if cell["rss"]["rest"] > 0 else math.nan,
        plots.SKY,
        "x",
    ),
    "File": (lambda cell: cell["file"], plots.PINK, "^-"),
}


def _draw(figure: Figure, cells: Sequence[Json]) -> None:
    for axes, along, line in plots.grid_panels(figure, cells):
        for name, (size, colour, style) in SERIES.items():
            x, y = [cell[along] for cell in line], [size(cell) for cell in line]
            axes.plot(x, y, style, color=colour, label=name)
    plots.logarithmic(figure.axes[0].yaxis, "Size", "B")
    plots.legend_below(figure, len(SERIES))


def _row(cell: Json) -> list[str]:
    measured = [cell[how][when] for how in ("heap", "rss") for when in ("rest", "peak")]
    sizes = [bound(cell), cell["own"], *measured, cell["file"], knn_bytes(cell)]
    vectors = bit_vector_bytes(cell)
    return [
        cell["kind"],
        *(f"{cell[key]:,}" for key in ("features", "rows", "entries")),
        *map(units.size, sizes),
        units.size(vectors) if vectors < 10**21 else f"{units.magnitude(vectors)} B",
    ]


def blocks(results: Results) -> Iterator[Block]:
    cells = list(results.under("space").values())
    yield (
        "An entry is a stored pair of a set and a class. The bound, (N-1) · N_L · 8 bytes, is the "
        "thesis's worst case: no row shares a set, an entry takes 8 bytes, and the table none. "
        "Random rows, with ten classes by chance, come close to sharing nothing. kNN's rows (as "
        "doubles) and the bit vectors (2ᴺ - 2 bits a class) are computed from the shape; the rest "
        "is measured, each model in a fresh process."
    )
    if len(cells) > 1:
        yield Plot("space", "Size against rows and features", lambda figure: _draw(figure, cells))
    header = ["Data", "N", "N_L", "Entries", "Bound", "Own count", "Heap at rest", "Heap at peak"]
    header += ["RSS at rest", "RSS at peak", "File", "kNN's rows", "Bit vectors"]
    yield Table("Size of a DRClassifier", header, [_row(cell) for cell in cells])
    largest = max(cells, key=lambda cell: cell["own"])
    heap, rss = (units.times(largest[how]["rest"] / largest["own"]) for how in ("heap", "rss"))
    yield (
        "The three measures of memory count different things:\n\n"
        "- The **own count** (`nbytes_`) is what the model's tables have allocated, empty slots "
        "included.\n"
        "- The **heap** is every byte that `fit` asked of `malloc` or `mmap`, from C++ or Python, "
        "as memray saw it. It adds alignment and the estimator's Python objects, and counts pages "
        "that were never touched. Its peak adds the labels' codes, blocks of rankings, and a "
        "few tables' old slots while they grow.\n"
        "- **RSS** is the rise in resident pages by psutil, read every millisecond for the peak. "
        "It leaves out untouched pages, and includes huge pages in whole and freed memory that "
        "the allocator keeps, which is why it says little about the smallest models.\n\n"
        f"For the largest model here, the heap at rest is {heap} the own count, and RSS {rss}."
    )
