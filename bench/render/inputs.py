"""Operations on frames, sparse rows and series."""

from collections.abc import Iterator

from bench import units
from bench.case import Json
from bench.measure.inputs import FLOOR
from bench.measure.interfaces import AVX2, COMMAND, CPP, PYTHON
from bench.render.blocks import MISSING, Block, Table
from bench.results import Results
from bench.stats import seconds

TITLES = {
    "inputs/frames": "Frames of nine columns: text, numbers and booleans",
    "inputs/sparse": "Sparse counts of 50 words in 20,000",
    "inputs/series": "Series of 150 samples",
    "inputs/classes": "Curves of 20 points in 10,000 classes",
}
INTERFACES = (CPP, PYTHON, AVX2, COMMAND)


def blocks(results: Results) -> Iterator[Block]:
    yield (
        "Time a call, on generated data. For `load` and `export_c`, the rows are those that the "
        "model has learnt. An array of codes is the same table with numbers for its texts, and "
        "C++ gets the texts as C strings. Each `partial_fit` is the first update of a model just "
        "loaded. The command line is a whole process on all cores, and reads CSV, LIBSVM or .npz."
    )
    header = ["Operation", "Rows", *INTERFACES, "Peer or floor", "Its time", "Python over it"]
    for name, cell in results.under("inputs").items():
        rows = [_row(entry["name"], entry["floor"], entry["time"]) for entry in cell["operations"]]
        yield Table(TITLES[name], header, rows, (0, 6))


def _row(name: str, floor: str, time: Json) -> list[str]:
    ours = [units.call_time(time[key]) if key in time else MISSING for key in INTERFACES]
    ratio = units.times(seconds(time[PYTHON]) / seconds(time[FLOOR]))
    return [name, f"{time[PYTHON]['rows']:,}", *ours, floor, units.call_time(time[FLOOR]), ratio]
