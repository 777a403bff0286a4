"""Accuracy against time a row: on the digits, and on a user's own table."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from bench import units
from bench.case import Json
from bench.peers.fitted import BATCH
from bench.render import plots
from bench.render.blocks import Block, Plot, Table
from bench.results import Results
from bench.stats import per_row

MARKERS = "osD^vP<X>"


def _draw(figure: Figure, race: Json) -> None:
    axes = figure.subplots()
    others = iter((plots.ORANGE, plots.PINK, plots.GREEN, plots.GREY, "black", "#7b4fa3"))
    for marker, (name, timing) in zip(MARKERS, race["time"].items(), strict=False):
        colour = plots.COLOURS.get(name) or next(others)
        axes.plot(per_row(timing), race["accuracy"][name], marker, color=colour, ms=8, label=name)
    axes.margins(0.06, 0.08)
    plots.logarithmic(axes.xaxis, "Time to classify a row (up and left is better)", "s")
    axes.set_ylabel("Accuracy")
    figure.legend(loc="outside right center")


def _shape(race: Json) -> str:
    return f"{race['rows']:,} training rows, {race['features']} columns, {race['classes']} classes"


def _table(title: str, race: Json) -> Table:
    sizes = race.get("pickled")
    rows = [
        [
            name,
            f"{race['accuracy'][name]:.4f}",
            units.row_time(timing),
            units.call_time(race["learning"][name]),
            *([units.size(sizes[name])] if sizes else []),
        ]
        for name, timing in race["time"].items()
    ]
    header = ["Classifier", "Accuracy", "Classifying a row", "Learning all rows"]
    return Table(f"{title}: {_shape(race)}", header + ["Pickled"] * bool(sizes), rows)


def own_table(results: Results) -> Iterator[Block]:
    race = results["table/speed"]
    yield (
        f"Batches of {BATCH:,} test rows, repeated where the table has fewer, through Python on "
        "one thread. kNN, the forest and the MLP (with standardised features) are scikit-learn's. "
        "CatBoost gives raw scores for float32 in Fortran order, which is its fastest."
    )
    description = "Accuracy against the time to classify a row"
    yield Plot("accuracy-against-time", description, partial(_draw, race=race), 4)
    yield _table("The table", race)


def beside_neighbours(results: Results) -> Iterator[Block]:
    yield (
        "kNN is scikit-learn's. HNSW is faiss's `IndexHNSWFlat(M=16)`, answering with its nearest "
        "row. All have one thread."
    )
    yield _table("Digits-48", results["dr/classify"])


def beside_the_mlp(results: Results) -> Iterator[Block]:
    race = results["ensemble/digits/speed"]
    yield (
        f"Digits-48 has {_shape(race)}. The MLP is scikit-learn's, with 100 hidden units and early "
        "stopping, run by ONNX Runtime on float32, in one call or in blocks, whichever is quicker. "
        "It and the smaller ensemble learn nine tenths of the images; the rest choose the fewest "
        "views that are as accurate. Each has one seed."
    )
    mlp = min(race["time"]["MLP"], race["time"]["MLP in blocks"], key=per_row)
    fewer = f"Ensemble, `n_views={race['views']}`" + " (no match)" * (not race["is_matched"])
    labels = {"Defaults": "Ensemble", "Fewer views": fewer, "MLP": "MLP"}
    rows = [
        [
            label,
            *(f"{race['quality'][name][measure]:.4f}" for measure in ("accuracy", "log_loss")),
            units.row_time(mlp if name == "MLP" else race["time"][name]),
        ]
        for name, label in labels.items()
    ]
    yield Table("", ["Classifier", "Accuracy", "Log loss", "`predict_proba`, a row"], rows)
    if "ensemble/memory" in results:
        cell = results["ensemble/memory"]
        yield (
            f"The default ensemble holds {units.size(cell['own'])}, with what it needs to go "
            f"on learning. Saved with `predict_only=True`, it takes "
            f"{units.size(cell['predict_only_file'])}."
        )
