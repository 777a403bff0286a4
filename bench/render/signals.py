"""The series classifier beside MiniRocket, set by set."""

from collections.abc import Iterator

from bench import units
from bench.case import Json
from bench.measure.signals import BATCH, MOST_SERIES_FOR_SEEDS, OURS, PEER, SEEDS
from bench.render.blocks import MISSING, Block, Table, text
from bench.results import Results
from bench.stats import Seeded, per_row, seconds
from bench.targets.signals import speed_up


def _row(cell: Json) -> list[str]:
    has_peer = PEER in cell["accuracy"]
    return [
        text(cell["set"].split("/")[1]),
        f"{cell['rows']:,}",
        f"{cell['features']} \N{MULTIPLICATION SIGN} {cell['length']}",
        units.seeded(Seeded(cell["accuracy"][OURS])),
        units.seeded(Seeded(cell["accuracy"][PEER])) if has_peer else MISSING,
        units.duration(per_row(cell["time"][OURS])),
        units.times(speed_up(cell, "time")) if has_peer else MISSING,
        units.duration(seconds(cell["learning"][OURS])),
        units.times(speed_up(cell, "learning")) if has_peer else MISSING,
    ]


def blocks(results: Results) -> Iterator[Block]:
    yield (
        f"Both have their defaults and one thread, on floats. Accuracy is the mean over {SEEDS} "
        f"seeds with half their range, or one seed past {MOST_SERIES_FOR_SEEDS:,} series. "
        f"Classifying is timed on up to {BATCH} test series. Uneven series are stretched to one "
        "length for MiniRocket, off the clock. The series classifier's defaults were chosen on the "
        "training series of these sets."
    )
    header = ["Set", "Training series", "Channels, length", "Accuracy", f"{PEER}'s"]
    header += ["Classifying one", "Speed-up", "Learning", "Speed-up"]
    yield Table("", header, [_row(cell) for cell in results.under("signals/sets").values()])
