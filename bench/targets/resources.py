"""The targets for DR's time and space, and for threads, files and operations."""

import math
from collections.abc import Callable

from bench import units
from bench.case import Json
from bench.peers.today import METHODS
from bench.results import Results
from bench.targets.target import Reader, Reading, Target, time_ratio, versus


def bound(cell: Json) -> int:
    """The thesis's worst case for the model's size, in bytes."""
    return int((cell["features"] - 1) * cell["rows"] * 8)


def _building(results: Results, case: str) -> Reading:
    return time_ratio(results[case]["learning"], "HNSW", "DR")


def _growth(results: Results, case: str) -> Reading:
    time = results[case]["time"]
    return time_ratio(time, *reversed(time))


def knn_bytes(cell: Json) -> int:
    return int(cell["features"] * cell["rows"] * 8)


def _size_ratio(cell: Json, size: int, other: int) -> Reading:
    shape = f"{cell['kind']}, N = {cell['features']}, {cell['rows']:,} rows"
    return size / other, f"{units.size(size)} of {units.size(other)} ({shape})"


def _share_of_bound(size: Callable[[Json], int]) -> Reader:
    def read(results: Results, cases: str) -> Reading:
        cells = results.every(*cases.split())
        return max(_size_ratio(cell, size(cell), bound(cell)) for cell in cells)

    return read


def _own_count(over: Callable[[Json], int], most_features: float = math.inf) -> Reader:
    """The worst ratio of the model's size to another, from 10,000 rows on."""

    def read(results: Results, cases: str) -> Reading:
        cells = results.every(*cases.split())
        cells = [c for c in cells if c["rows"] >= 10_000 and c["features"] <= most_features]
        if not cells:
            raise KeyError(cases)
        return max(_size_ratio(cell, cell["own"], over(cell)) for cell in cells)

    return read


def _learning_peak(results: Results, cases: str) -> Reading:
    return max(_size_ratio(cell, cell["rss"]["peak"], cell["own"]) for cell in results.every(cases))


def _cluster_loss(order: str) -> Reader:
    def read(results: Results, case: str) -> Reading:
        accuracy = results[case]["accuracy"]
        alone, spread = accuracy["one machine"], accuracy[order]
        return 100 * (alone - spread), f"One machine: {alone:.4f}; Dask: {spread:.4f}"

    return read


def _learning_memory(results: Results, case: str) -> Reading:
    cell = results[case]
    peak, model, data = cell["rss"]["peak"], cell["own"], cell["data"]
    sizes = f"RSS rose {units.size(peak)}; model {units.size(model)}; data {units.size(data)}"
    return (peak - model) / data, sizes


def _csv_memory(method: str) -> Reader:
    def read(results: Results, case: str) -> Reading:
        whole, tenth = (results[case]["peak"][method][part] for part in ("whole", "tenth"))
        return whole / tenth, f"{units.size(whole)} and {units.size(tenth)}"

    return read


def _operations(*pairs: tuple[str, str]) -> Reader:
    """The worst ratio in the matching cases. A pair names two "operation/contender" timings."""

    def read(results: Results, cases: str) -> Reading:
        return max(
            _labelled(time_ratio(cell["time"], *pair), cell["method"])
            for cell in results.every(cases)
            for pair in pairs
        )

    return read


def _labelled(reading: Reading, label: str) -> Reading:
    return reading[0], f"{label}. {reading[1]}"


def _time_a_feature(results: Results, case: str) -> Reading:
    figure, times = _operations(*_pairs("784", "48"))(results, case)
    return figure * 48 / 784, times


def _pairs(over: str, under: str) -> list[tuple[str, str]]:
    return [(f"{operation}/{over}", f"{operation}/{under}") for operation in ("fit", "predict")]


_at_rest = _share_of_bound(lambda cell: cell["rss"]["rest"])
_file = _share_of_bound(lambda cell: cell["file"])
_threads = {w: versus(f"{w}/two threads", f"{w}/one thread") for w in ("learn", "classify")}
_INPUTS = ("float32", "uint8", "int64", "Fortran order", "DataFrame")

# fmt: off
TARGETS: dict[str, list[Target]] = {
    "DRClassifier": [
        Target("Classifying, speed-up over kNN", "dr/classify", versus("DR", "kNN"), "≥", 500),
        Target("Classifying, speed-up over HNSW", "dr/classify", versus("DR", "HNSW"), "≥", 15),
        Target("Learning, speed-up over building HNSW", "dr/classify", _building, "≥", 15),
        Target("Classifying Digits-24, speed-up over bit vectors",
               "dr/bit-vectors", versus("DR", "Bit vectors"), "≥", 1000),
        Target("Time a row with ten times the training rows", "dr/growth", _growth, "≤", 1.5),
        Target("Learning, speed-up with two threads", "dr/threads", _threads["learn"], "≥", 1.7),
        Target("Classifying, speed-up with two threads",
               "dr/threads", _threads["classify"], "≥", 1.7),
        Target("Memory over the bound from 10,000 rows on, N up to 48, at worst",
               "dr/memory space", _own_count(bound, 48), "≤", 1),
        Target("The same at any N", "dr/memory space", _own_count(bound), "≤", 1.5),
        Target("RSS over the bound on random rows", "dr/memory/random-48", _at_rest, "≤", 1),
        Target("Memory over kNN's rows, on the digits from 10,000 rows on, N up to 63, at worst",
               "space/digits-*", _own_count(knn_bytes, 63), "≤", 1),
        Target("Peak RSS while learning over the finished model, at worst",
               "dr/memory", _learning_peak, "≤", 1.4),
        Target("Model file over the bound", "dr/memory/digits-48", _file, "≤", 0.5),
        Target("Model file over the bound, on the worst rows", "dr/memory space", _file, "≤", 3),
    ],
    "DREnsembleClassifier": [
        Target("Classifying, speed-up with two threads",
               "ensemble/threads", _threads["classify"], "≥", 1.7),
        Target("Learning, speed-up with two threads",
               "ensemble/threads", _threads["learn"], "≥", 1.4),
        Target("Peak memory of learning beyond data and model, over the data's size",
               "ensemble/memory", _learning_memory, "≤", 1),
        *(Target(f"Points of accuracy lost on Dask, Digits-48 {order}",
                 "cluster", _cluster_loss(order), "≤", 0.5, False)
          for order in ("shuffled", "sorted by class")),
    ],
    "A large CSV file": [
        target
        for name, case, method in (*((method, "csv", method) for method in METHODS),
                                   ("Ensemble on mixed columns", "csv/mixed", "Ensemble"))
        for target in (
            Target(f"{name}, `pydr predict`: time over DuckDB's reading",
                   case, versus("DuckDB", method), "≤", 2),
            Target(f"{name}, `pydr predict`: peak memory over that on a tenth of the file",
                   case, _csv_memory(method), "≤", 1.5),
        )
    ],
    "Operations": [
        *(Target(f"{ours}, `predict` on one row: speed-up over the MLP and HNSW",
                 "operations/one-row/predict", versus(ours, "MLP", "HNSW"), "≥", 2)
          for ours in METHODS),
        Target("A batch through Python over C++, at worst", "operations/*/batch",
               _operations(*((f"{operation}/Python", f"{operation}/C++")
                             for operation in ("fit", "predict", "predict_proba"))), "≤", 1.1),
        Target("Another dtype, order or a DataFrame over doubles, at worst", "operations/*/inputs",
               _operations(*(pair for kind in _INPUTS for pair in _pairs(kind, "float64"))),
               "≤", 1.3),
        Target("The AVX2 kernel over AVX-512, at worst",
               "operations/*/kernels", _operations(*_pairs("avx2", "avx512")), "≤", 2),
        Target("DR with 1,000 classes over 10, at worst",
               "operations/dr/classes", _operations(*_pairs("1000", "10")), "≤", 10),
        Target("DR, time a feature at N = 784 over N = 48, at worst",
               "operations/dr/features", _time_a_feature, "≤", 4),
        Target("DR, leave-one-out over predicting the same rows", "operations/dr/batch",
               _operations(("leave_one_out/Python", "leave_one_out/Predicting them")), "≤", 2),
        *(Target(f"DR, `{operation}` over `fit`", "operations/dr/batch",
                 _operations((f"{operation}/Python", "fit/Python")), "≤", 3)
          for operation in ("save", "load")),
    ],
}
# fmt: on
