"""The table of operations, and how their time varies with input, kernel and shape."""

from collections import defaultdict
from collections.abc import Iterator

from bench import units
from bench.case import Json
from bench.peers.today import METHODS
from bench.render.blocks import MISSING, Block, Table
from bench.results import Results
from bench.stats import seconds

SIZES = ("single", "hundred", "batch")
VARIANTS = {"inputs": "Input", "kernels": "Kernel", "features": "Features", "classes": "Classes"}


def _grouped(results: Results, name: str) -> dict[str, Json]:
    """A case's timings, whose names are "group/member", by group."""
    groups: dict[str, Json] = defaultdict(dict)
    for key, timing in results[name]["time"].items() if name in results else ():
        group, _, member = key.partition("/")
        groups[group][member] = timing
    return groups


def _call_time(timing: Json | None) -> str:
    return units.call_time(timing) if timing else MISSING


def _operations(results: Results, method: str) -> Table:
    rows = defaultdict(list)
    for size in SIZES:
        commands = _grouped(results, f"commands/{method.lower()}/{size}")
        doors = _grouped(results, f"operations/{method.lower()}/{size}")
        for operation in dict.fromkeys([*doors, *commands]):
            timings, command = dict(doors[operation]), commands[operation].get("")
            cpp, python = timings.pop("C++", None), timings.pop("Python", None)
            beside = ["", "", ""]
            if python:
                peer = min(timings, key=lambda name: seconds(timings[name]))
                ratio = units.times(seconds(python) / seconds(timings[peer]))
                beside = [peer, _call_time(timings[peer]), ratio]
            label = "DuckDB reading the file" if operation == "DuckDB" else operation
            count = f"{(python or command or {})['rows']:,}"
            rows[label].append([count, *map(_call_time, (cpp, python, command)), *beside])
    header = ["Operation", "Rows", "C++", "Python", "Command line", "Peer or floor", "Its time"]
    lines = [
        [label if index == 0 else "", *cells]
        for label, group in rows.items()
        for index, cells in enumerate(group)
    ]
    return Table(f"{method}: time a call", [*header, "Python over it"], lines, (0, 5))


def _variants(results: Results, name: str, title: str) -> Table:
    cases = {method: _grouped(results, f"operations/{method.lower()}/{name}") for method in METHODS}
    columns = {
        f"{method}, {operation}": cases[method][operation]
        for method in METHODS
        for operation in ("fit", "predict")
    }
    if mlp := cases["DR"]["MLP"] or cases["Ensemble"]["MLP"]:
        columns["MLP, predict"] = mlp
    rows = [
        [
            variant,
            *(units.row_time(c[variant]) if variant in c else MISSING for c in columns.values()),
        ]
        for variant in dict.fromkeys(variant for column in columns.values() for variant in column)
    ]
    return Table(f"Time a row, by {title.lower()}", [title, *columns], rows)


def _one_row(results: Results) -> Table:
    times = (
        _grouped(results, "operations/one-row/predict"),
        _grouped(results, "operations/one-row/partial_fit"),
    )
    rows = [
        [name, *(units.row_time(time[name][""]) if name in time else MISSING for time in times)]
        for name in dict.fromkeys([*times[0], *times[1]])
    ]
    return Table("One row of Digits-48 from Python", ["Classifier", "predict", "partial_fit"], rows)


def blocks(results: Results) -> Iterator[Block]:
    if cell := next(
        iter(results.under(*(f"operations/*/{size}" for size in SIZES)).values()), None
    ):
        yield (
            f"The data is {cell['source']}: N = {cell['features']} and {cell['classes']} classes. "
            f"Operations meet a model of {cell['rows']:,} rows, except that `fit`, `save`, `load` "
            "and pickling have a model of the rows given. Calls with one row or a hundred "
            "repeat the same rows, so they find them cached; only the ensemble's `partial_fit` "
            "gets new ones each time. `explain` gets 1,000 rows at most, and builds a dict for "
            "each in Python. GaussianNB stands for the least that learning can cost, one pass "
            "over the rows, and the MLP gives probabilities for floats, in ONNX Runtime if that "
            "is installed."
        )
    if results.under("commands"):
        yield (
            "The command line's times are a whole process's on all cores: starting Python, reading "
            "a CSV file, and loading or saving a model of that many rows (100 at least). Its "
            "`load` is `pydr inspect`, and its `leave_one_out` learns first."
        )
    for method in METHODS:
        yield _operations(results, method)
    yield _one_row(results)
    yield (
        "The inputs below hold the same whole values, from 0 to 255. Features and classes vary on "
        "generated curves: ten classes at each N, and the same 48-feature rows for each number of "
        "classes. In these four tables the ensemble learns a tenth of DR's rows."
    )
    for name, title in VARIANTS.items():
        yield _variants(results, name, title)
