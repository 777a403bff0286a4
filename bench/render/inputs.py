"""Operations on frames, sparse rows and series."""

from collections.abc import Iterator

from bench import units
from bench.render.blocks import Block, Table
from bench.results import Results
from bench.stats import seconds

TITLES = {
    "inputs/frames": "Frames of nine columns: text, numbers and booleans",
    "inputs/sparse": "Sparse counts of 50 words in 20,000",
    "inputs/series": "Series of 150 samples",
}


def blocks(results: Results) -> Iterator[Block]:
    yield (
        "Time a call through Python, on generated data. For `load`, the rows are those that the "
        "model has learnt. An array of codes is the same table with numbers for its texts. Each "
        "`partial_fit` is the first update of a fitted model."
    )
    header = ["Operation", "Rows", "Time", "Peer or floor", "Its time", "Time over it"]
    for name, cell in results.under("inputs").items():
        rows = [
            [
                entry["name"],
                f"{entry['ours']['rows']:,}",
                units.call_time(entry["ours"]),
                entry["floor"],
                units.call_time(entry["theirs"]),
                units.times(seconds(entry["ours"]) / seconds(entry["theirs"])),
            ]
            for entry in cell["operations"]
        ]
        yield Table(TITLES[name], header, rows, (0, 3))
