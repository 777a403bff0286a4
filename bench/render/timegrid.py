"""DRClassifier's time: over the grid, as growth exponents, and in the thesis's three stages."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from bench import stats, units
from bench.case import Json
from bench.measure.timegrid import STAGES
from bench.render import plots
from bench.render.blocks import MISSING, Block, Plot, Table
from bench.results import Results

COLUMNS = {
    f"{work}{how}/{door}": f"{work.capitalize()}{how}, {door}"
    for work in ("learn", "classify")
    for how in ("", " singly")
    for door in ("Python", "C++")
} | {"floor": "N-1 random reads", "kNN": "kNN"}
LINES = {
    "learn/Python": (plots.GREEN, "s-"),
    "classify/Python": (plots.BLUE, "o-"),
    "classify/C++": (plots.SKY, "x:"),
    "classify singly/Python": (plots.PINK, "^-"),
    "floor": (plots.GREY, "--"),
    "kNN": (plots.ORANGE, "D-"),
}


def growth(cells: Sequence[Json], key: str) -> tuple[float, float, float] | None:
    """The exponents in N and N_L of all learning, or of classifying one row."""
    measure = stats.seconds if key.startswith("learn") else stats.per_row
    timed = [cell for cell in cells if key in cell["time"]]
    return stats.exponents([(c["features"], c["rows"], measure(c["time"][key])) for c in timed])


def _exponents(results: Results) -> Table:
    rows = []
    for kind in "digits", "random":
        cells = list(results.under(f"time/{kind}-*").values())
        sizes = results.under(f"space/{kind}-*").values()
        stored = stats.exponents([(c["features"], c["rows"], c["own"]) for c in sizes])
        for label, fit, claimed in (
            ("Learning all rows", growth(cells, "learn/C++"), 1),
            ("Classifying a row", growth(cells, "classify/C++"), 0),
            ("The model's bytes", stored, 1),
            ("kNN, classifying a row", growth(cells, "kNN"), 1),
        ):
            if fit:
                in_features, in_rows, explained = (f"{value:.2f}" for value in fit)
                rows.append([label, kind, in_features, "1", in_rows, str(claimed), explained])
    header = ["Quantity", "Data", "In N", "Claimed", "In N_L", "Claimed", "R²"]
    return Table("Growth exponents", header, rows, (0, 1))


def _draw_grid(figure: Figure, cells: Sequence[Json]) -> None:
    for axes, along, line in plots.grid_panels(figure, cells):
        for key, (colour, style) in LINES.items():
            if timed := [cell for cell in line if key in cell["time"]]:
                x, y = [c[along] for c in timed], [stats.per_row(c["time"][key]) for c in timed]
                axes.plot(x, y, style, color=colour, label=COLUMNS[key])
    plots.logarithmic(figure.axes[0].yaxis, "Time a row", "s")
    plots.legend_below(figure, len(LINES))


def _grid_table(title: str, cells: Sequence[Json], keys: Sequence[str]) -> Table:
    rows = [
        [cell["kind"], f"{cell['features']}", f"{cell['rows']:,}"]
        + [units.row_time(cell["time"][key]) if key in cell["time"] else MISSING for key in keys]
        for cell in cells
    ]
    return Table(title, ["Data", "N", "N_L", *(COLUMNS[key] for key in keys)], rows)


def blocks(results: Results) -> Iterator[Block]:
    cells = list(results.under("time").values())
    yield (
        "DR on one thread. A batch is all training rows when learning, and 10,000 test rows when "
        'classifying; "singly" is a call for each of 500 new rows. Those few rows and their sets '
        "stay in the cache between rounds more than a batch's do, and the tables have already "
        "grown to hold them. The C++ figures come from a "
        "driver compiled with `-O3`. The random reads are independent, and spread over as much "
        "memory as the model takes."
    )
    yield Plot("time", "Time a row against rows and features", lambda f: _draw_grid(f, cells))
    learning = [key for key in COLUMNS if key.startswith("learn")]
    yield _grid_table("Time to learn a row", cells, learning)
    yield _grid_table("Time to classify a row", cells, [k for k in COLUMNS if k not in learning])
    yield (
        "The exponents are a and b in the least-squares fit of c · N^a · N_L^b to the grid, on "
        "logarithms, with DR's times from C++. The thesis claims O(N · N_L) for learning and for "
        "size, and O(N) for classifying. It counts look-ups; the time of one also grows as the "
        "model outgrows each cache, and ranking a row takes more than O(N)."
    )
    yield _exponents(results)


def _draw_stages(figure: Figure, cells: Sequence[Json]) -> None:
    for axes, work in zip(plots.panels(figure, 2, sharey=True), ("learn", "classify"), strict=True):
        for stage, colour in zip(STAGES, (plots.ORANGE, plots.GREEN, plots.BLUE), strict=True):
            key = f"{work}/{stage}"
            timed = {
                c["features"]: stats.per_row(c["time"][key]) for c in cells if key in c["time"]
            }
            axes.plot(list(timed), list(timed.values()), "o-", color=colour, label=stage)
            beyond = [cell["features"] for cell in cells if key not in cell["time"]]
            height = [0.97 - 0.05 * STAGES.index(stage)] * len(beyond)
            axes.plot(beyond, height, "x", color=colour, ms=6, transform=axes.get_xaxis_transform())
        axes.plot([], [], "x", color=plots.GREY, ms=6, label="Does not fit: not measured")
        axes.set(title=f"{work.capitalize()}ing", xlabel="Features")
        axes.set_xticks([cell["features"] for cell in cells])
    plots.logarithmic(figure.axes[0].yaxis, "Time a row", "s")
    plots.legend_below(figure, 4)


def stages(results: Results) -> Iterator[Block]:
    cells = list(results.under("stages").values())
    yield (
        "The thesis first found a set's bit by searching a list of all sets, then by the index "
        "formula, and at last replaced the bit vectors with hash tables. In R at N = 24, it "
        "reports 21.5 hours and then 1.5 s to learn a row, and classifying about 1,000 times as "
        "fast with hashing. Here all three are C++, on random rows of ten classes. The last two "
        "learn 1,000 rows, their allocation included; the list is built off the clock. A stage "
        f"that needs over {units.size(cells[0]['allowed'])} is not run."
    )
    yield Plot("stages", "Time a row in the three stages", lambda f: _draw_stages(f, cells))

    def entry(cell: Json, work: str, stage: str) -> str:
        if timing := cell["time"].get(f"{work}/{stage}"):
            return units.row_time(timing)
        return f"*needs {units.size(cell['needed'][stage])}*"

    columns = [(work, stage) for work in ("learn", "classify") for stage in STAGES]
    header = ["N", *(f"{work.capitalize()}: {stage.lower()}" for work, stage in columns)]
    rows = [[str(c["features"]), *(entry(c, *column) for column in columns)] for c in cells]
    yield Table("Time a row", header, rows, ())
