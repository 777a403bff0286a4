"""The tables of targets, each with its figure and whether that meets it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bench import units
from bench.case import matches
from bench.render.blocks import MISSING, Block, Table
from bench.results import Results
from bench.stats import Seeded
from bench.targets import TARGETS
from bench.targets.target import Target

MET, TIED, MISSED, UNMEASURED = "met", "tie", "**missed**", "not measured"


def row(results: Results, target: Target) -> list[str]:
    unit = "\N{MULTIPLICATION SIGN}" if target.is_ratio else ""
    goal = f"{target.comparison}\N{NO-BREAK SPACE}{target.goal:,g}{unit}"
    try:
        figure, source = target.read(results, target.cases)
    except KeyError:
        return [target.label, MISSING, goal, UNMEASURED, ""]
    if isinstance(figure, Seeded):
        shown = units.seeded(figure, 4 if abs(figure) < 1 and not target.is_ratio else 3)
    else:
        shown = units.times(figure) if target.is_ratio else units.number(figure)
    verdict = TIED if target.is_tied_by(figure) else MET if target.met_by(figure) else MISSED
    return [target.label, shown, goal, verdict, source]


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
        f"Of {count.total()} targets, {count[MET]} are met, {count[TIED]} tied and "
        f"{count[MISSED]} missed{unmeasured}. A tie is a lead smaller than the range over seeds, "
        "or a miss that some seed meets. Ratios and sizes over several sets are geometric means, "
        "and a speed-up over several peers is over the fastest. Times in the last column are for "
        "one row."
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
        "Where a row names no data, it is for Digits-48 with 200,000 training rows (60,000 for the "
        "ensemble's threads), in batches of 10,000 rows through Python. The bound is the thesis's "
        "(N-1) · N_L · 8 bytes. On Dask, 16 partitions go to two worker processes on this machine. "
        "A CSV file has 1 GB of test rows, repeated: the digits', or generated orders with text "
        "and dates. "
        "Both `pydr predict`, which also writes its predictions to a file, and "
        "DuckDB, which sums or counts every column, run as fresh processes on all cores. "
        "The operations are those of the section on numbers; "
        '"at worst" is the larger figure of learning and classifying, and of the two classifiers.'
    )
