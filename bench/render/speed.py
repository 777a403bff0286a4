"""Accuracy against time a row, for both classifiers and today's peers."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from bench import units
from bench.case import Json
from bench.render import plots
from bench.render.blocks import MISSING, Block, Plot, Table
from bench.results import Results
from bench.stats import per_row

RACES = {
    "ensemble/classify/digits": "Digits-48",
    "ensemble/classify/letter": "letter",
    "table/speed": "The table",
}
MARKERS = "osD^vP<X>"


def _floor(results: Results) -> Json | None:
    """The random reads of the Digits-48 cell whose model is nearest in size to the race's."""
    if "ensemble/classify/digits" not in results:
        return None
    rows = results["ensemble/classify/digits"]["rows"]
    cells = results.under("time/digits-48").values()
    nearest = min(cells, key=lambda cell: abs(cell["rows"] - rows), default=None)
    return nearest["time"]["floor"] if nearest else None


def _draw(figure: Figure, race: Json, results: Results) -> None:
    axes = figure.subplots()
    others = iter(
        (plots.ORANGE, plots.PINK, plots.GREEN, plots.GREY, "black", "#7b4fa3", "#b79bd1")
    )
    for marker, (name, timing) in zip(MARKERS, race["time"].items(), strict=False):
        colour = plots.COLOURS.get(name) or next(others)
        axes.plot(per_row(timing), race["accuracy"][name], marker, color=colour, ms=8, label=name)
    if "ensemble/views" in results:
        ladder = results["ensemble/views"]
        names = [name for name in ladder["time"] if name != "MLP"]
        x, y = [per_row(ladder["time"][n]) for n in names], [ladder["accuracy"][n] for n in names]
        axes.plot(x, y, "o:", color=plots.RED, mfc="white", label="Ensemble, fewer views")
        for end, offset in (0, -12), (-1, 6):
            place = x[end], y[end]
            axes.annotate(names[end], place, (0, offset), textcoords="offset points", ha="center")
    if floor := _floor(results):
        label = "DR's limit: N-1 random reads"
        axes.axvline(per_row(floor), color=plots.GREY, ls="--", lw=1, label=label)
    axes.margins(0.06, 0.08)
    plots.logarithmic(axes.xaxis, "Time to classify a row (up and left is better)", "s")
    axes.set_ylabel("Accuracy")
    figure.legend(loc="outside right center")


def _table(title: str, race: Json) -> Table:
    sizes = race.get("pickled")
    rows = [
        [
            name,
            f"{race['accuracy'][name]:.4f}",
            units.row_time(timing),
            units.call_time(race["learning"][name]),
            *([units.size(sizes[name]) if name in sizes else MISSING] if sizes else []),
        ]
        for name, timing in race["time"].items()
    ]
    header = ["Classifier", "Accuracy", "Classifying a row", "Learning all rows"]
    shape = f"{race['rows']:,} training rows, N = {race['features']}, {race['classes']} classes"
    return Table(f"{title}: {shape}", header + ["Pickled"] * bool(sizes), rows)


def blocks(results: Results) -> Iterator[Block]:
    races = {title: results[name] for name, title in RACES.items() if name in results}
    yield (
        "Batches of 10,000 test rows, repeated where a set has fewer, through Python on one "
        "thread. kNN, the forest and the MLP (with standardised features) are scikit-learn's. "
        "HNSW is faiss's `IndexHNSWFlat(M=16)`, answering with its nearest row. LightGBM is "
        "compiled by lleaves, whose own time is not counted as learning."
    )
    if race := races.get("Digits-48") or races.get("The table"):
        description = "Accuracy against the time to classify a row"
        yield Plot(
            "accuracy-against-time", description, partial(_draw, race=race, results=results), 4
        )
    if _floor(results):
        yield (
            "The plot is for Digits-48. Its dashed line is this machine's time for N-1 "
            "independent reads at random places in as much memory as a DR model takes: the limit "
            "for one look-up a level, unless rows share their sets and find them in a cache. An "
            "ensemble of few views fits a cache, and so passes it."
        )
    for title, race in races.items():
        yield _table(title, race)
    if "ensemble/views" in results:
        yield _table("Fewer views, up to the MLP's accuracy", results["ensemble/views"])
    if "ensemble/memory" in results:
        cell = results["ensemble/memory"]
        yield (
            f"The ensemble of Digits-48 holds {units.size(cell['own'])}, with what it needs to go "
            f"on learning. Saved with `predict_only=True`, it takes "
            f"{units.size(cell['predict_only_file'])}."
        )
