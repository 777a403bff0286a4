"""The tables of targets, each with its figure and whether that meets it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bench import signal_targets, targets, units
from bench.case import matches
from bench.render.blocks import MISSING, Block, Table
from bench.results import Results
from bench.targets import Target

TARGETS = targets.TARGETS | signal_targets.TARGETS
MET, MISSED, UNMEASURED = "met", "**missed**", "not measured"


def row(results: Results, target: Target) -> list[str]:
    unit = "\N{MULTIPLICATION SIGN}" if target.is_ratio else ""
    goal = f"{target.comparison}\N{NO-BREAK SPACE}{target.goal:,g}{unit}"
    try:
        figure, source = target.read(results, target.cases)
    except KeyError:
        return [target.label, MISSING, goal, UNMEASURED, ""]
    shown = units.times(figure) if target.is_ratio else f"{figure:.4f}"
    return [target.label, shown, goal, MET if target.met_by(figure) else MISSED, source]


def tables(results: Results, names: Sequence[str]) -> Iterator[Table]:
    """The targets that rest on any of the named cases."""
    for title, group in TARGETS.items():
        rows = [
            row(results, target)
            for target in group
            if any(matches(name, *target.cases.split()) for name in names)
        ]
        yield Table(title, ["Measure", "Figure", "Target", "Verdict", "From"], rows, (0, 3, 4))


def blocks(results: Results) -> Iterator[Block]:
    found = list(
        tables(results, [n for ts in TARGETS.values() for t in ts for n in t.cases.split()])
    )
    count = Counter(cells[3] for table in found for cells in table.rows)
    unmeasured = f", {count[UNMEASURED]} not measured" if count[UNMEASURED] else ""
    yield (
        f"Of {count.total()} targets, {count[MET]} are met and {count[MISSED]} missed{unmeasured}. "
        "Unless a row says otherwise, it is for Digits-48 with 200,000 training rows, in batches "
        "of 10,000 rows of doubles through Python, on one thread. A speed-up over several peers "
        "is over the fastest of them, and the MLP to match is the more accurate of those with and "
        "without early stopping. The bound is the thesis's (N-1) · N_L · 8 bytes. Times in "
        "the last column are for one row."
    )
    if missed := [
        f"- {table.title}: {cells[0]}"
        for table in found
        for cells in table.rows
        if cells[3] == MISSED
    ]:
        yield "\n".join(["These are missed:", "", *missed])
    yield from found
    yield (
        "On Dask, 16 partitions go to two worker processes on this machine. "
        "The CSV file has 1 GB of Digits-48's test rows, repeated, and the models have learnt "
        "60,000 rows. Both `pydr predict`, which also writes its predictions to a file, and "
        "DuckDB, which sums every column, run as fresh processes on all cores. "
        "The operations are those of the section of that name, on 100,000 rows; "
        '"at worst" is the larger figure of learning and classifying, and of the two classifiers.'
    )
