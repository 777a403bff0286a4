"""Test-then-train runs beside the learners of streams."""

from collections.abc import Iterator

from bench import units
from bench.measure.outgrowing import BATCH, FIT, KEPT, ROWS, SAVED
from bench.peers.online import FOREST, OURS, WABBIT
from bench.render.blocks import MISSING, Block, Table, text
from bench.results import Results
from bench.stats import Seeded

METHODS = (OURS, FOREST, WABBIT)


def blocks(results: Results) -> Iterator[Block]:
    yield (
        "Each learner starts empty, and for each row gets one Python call to predict it and one to "
        "learn it. Rows are put in each one's own form off the clock. River's adaptive random "
        "forest has its defaults. Vowpal Wabbit is linear; it has the best accuracy of the "
        "logistic, squared and hinge losses. Three streams are generated: the rule turns slowly "
        "through half a circle, or halfway the classes swap, or every column shifts by ten "
        "deviations."
    )
    rows = [
        [text(cell["set"]), f"{cell['rows']:,}"]
        + [
            units.seeded(Seeded(cell["accuracy"][m])) if m in cell["time"] else MISSING
            for m in METHODS
        ]
        + [units.row_time(cell["time"][m]) if m in cell["time"] else MISSING for m in METHODS]
        for cell in results.under("streams").values()
    ]
    yield Table("", ["Stream", "Rows", "Accuracy", *METHODS[1:], "Time a row", *METHODS[1:]], rows)
    yield (
        f"Below, a stream begins with one row and goes on in batches of {BATCH}, to {ROWS:,} "
        "shuffled rows. Accuracy is on the test rows."
    )
    yield Table(
        "",
        ["Set", "`fit`", "Stream, kept in memory", "Saved and loaded after every batch"],
        [
            [text(cell["set"])]
            + [units.seeded(Seeded(cell["accuracy"][way])) for way in (FIT, KEPT, SAVED)]
            for cell in results.under("outgrowing").values()
        ],
    )
