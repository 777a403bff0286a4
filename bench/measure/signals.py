"""DRSeriesClassifier beside aeon's MiniRocket, and how its time grows with the data."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from bench.case import SEED, Case, Json, Settings
from bench.datasets import signals
from bench.datasets.split import Split
from bench.timing import call, interleave
from pydr import DRSeriesClassifier

OURS, PEER = "Series", "MiniRocket"
SEEDS = 3
# MiniRocket needs a minute for one fit of Crop, and gigabytes to classify its test series at once.
MOST_SERIES_FOR_SEEDS = 2_000
BATCH = 500
#: The series, channels and length from which each grows tenfold.
GROWTH = {
    "length": (100, 1, 500),
    "channels": (100, 3, 200),
    "few series": (100, 1, 150),
    "many series": (2_000, 1, 150),
}


def _new(method: str, seed: int) -> Any:
    if method == OURS:
        return DRSeriesClassifier(random_state=seed)
    from aeon.classification.convolution_based import MiniRocketClassifier

    return MiniRocketClassifier(random_state=seed, n_jobs=1)


def _fits(method: str, data: Split, seeds: int) -> tuple[Any, list[float], list[float]]:
    """The last model, and each seed's accuracy and seconds of learning."""
    # Numba compiles or loads MiniRocket on its first call.
    few = data.X_train[:10]
    _new(method, SEED).fit(few, np.arange(len(few)) % 2).predict(few)
    accuracies, seconds = [], []
    for seed in range(seeds):
        model = _new(method, SEED + seed)
        seconds.append(call(partial(model.fit, data.X_train, data.y_train), 0).run())
        batches = np.array_split(data.X_test, -(-len(data.y_test) // BATCH))
        predicted = np.concatenate([model.predict(batch) for batch in batches])
        accuracies.append(float(np.mean(predicted == data.y_test)))
    return model, accuracies, seconds


def race(settings: Settings, name: str) -> Json:
    data = signals.load(settings, name)
    inputs = {OURS: data} | ({PEER: signals.stretched(data)} if find_spec("aeon") else {})
    seeds = settings.pick(SEEDS if len(data.y_train) <= MOST_SERIES_FOR_SEEDS else 1, 1)
    accuracy, learning, jobs = {}, {}, {}
    for method, own in inputs.items():
        model, accuracy[method], seconds = _fits(method, own, seeds)
        learning[method] = {"rows": len(own.y_train), "seconds": seconds}
        batch = own.X_test[:BATCH]
        jobs[method] = call(partial(model.predict, batch), len(batch))
    return data.shape() | {
        "set": name,
        "length": data.X_train.shape[2],
        "accuracy": accuracy,
        "learning": learning,
        "time": interleave(settings, jobs, patience=0.3),
    }


def growth(settings: Settings, grown: str) -> Json:
    count, channels, length = GROWTH[grown]
    count //= settings.pick(1, 5)
    jobs = {}
    for size, factor in {"small": 1, "large": 10}.items():
        X, y = signals.waves(
            count * (factor if grown.endswith("series") else 1),
            channels * (factor if grown == "channels" else 1),
            length * (factor if grown == "length" else 1),
        )
        model = _new(OURS, SEED).fit(X, y)
        jobs[f"learn/{size}"] = call(partial(model.fit, X, y), 1)
        jobs[f"classify/{size}"] = call(partial(model.predict, X), 1)
    return {"time": interleave(settings, jobs, patience=1)}


def cases(settings: Settings) -> Iterator[Case]:
    for name in signals.names(settings):
        yield Case(f"signals/sets/{name}", race, (name,))
    for grown in GROWTH:
        yield Case(f"signals/growth/{grown.replace(' ', '-')}", growth, (grown,))
