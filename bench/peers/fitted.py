"""Fitted contenders. A peer can take minutes to learn, so the output folder keeps it."""

import pickle
import time
from dataclasses import dataclass, replace
from typing import Any

import joblib
import numpy as np

from bench import machine
from bench.case import Json, Settings
from bench.datasets.split import Split
from bench.peers import today
from bench.timing import Job, call


@dataclass(frozen=True)
class Fitted:
    model: Any
    learning: Json  # The one fit, as a timing.
    accuracy: float


def accuracy(model: Any, data: Split) -> float:
    return float(np.mean(model.predict(data.X_test) == data.y_test))


def fit(model: Any, data: Split) -> Fitted:
    start = time.perf_counter()
    model.fit(data.X_train, data.y_train)
    learning = {"rows": len(data.y_train), "seconds": [time.perf_counter() - start]}
    return Fitted(model, learning, accuracy(model, data))


def _fitted(settings: Settings, name: str, data: Split, key: str) -> Fitted:
    if name in today.OURS:
        return fit(today.make(name), data)
    if name == today.COMPILED:
        plain = _fitted(settings, "LightGBM", data, key)
        model = today.CompiledLightGbm(plain.model, settings.cache)
        return replace(plain, model=model, accuracy=accuracy(model, data))
    path = settings.cache / f"{joblib.hash((name, key))}.pickle"
    if path.exists():
        kept: Fitted = pickle.loads(path.read_bytes())
        return kept
    fresh = fit(today.make(name), data)
    if settings.traced:
        return fresh  # Its time is void, and must not reach a later run.
    partial = path.with_suffix(".part")
    partial.write_bytes(pickle.dumps(fresh, pickle.HIGHEST_PROTOCOL))
    partial.replace(path)
    return fresh


def contenders(settings: Settings, data: Split, *names: str) -> dict[str, Fitted]:
    """Those of the named classifiers that are installed, fitted to the data."""
    key = joblib.hash((data, machine.peer_versions(), machine.processor()))
    # Compiling LightGBM's trees alone would take half of a quick run.
    wanted = [name for name in names if not (settings.quick and name == today.COMPILED)]
    return {name: _fitted(settings, name, data, key) for name in today.installed(*wanted)}


def untrained_mlp(data: Split) -> Any:
    """An MLP after one pass over a few rows. It classifies as fast as a trained one."""
    first_of_each_class = np.unique(data.y_train, return_index=True)[1]
    few = np.union1d(first_of_each_class, np.arange(min(200, len(data.y_train))))
    model = today.make("MLP").set_params(mlpclassifier__max_iter=1)
    return model.fit(data.X_train[few], data.y_train[few])


def classifying(name: str, model: Any, data: Split) -> Job:
    """A batch of 10,000 test rows. kNN gets fewer: it works in blocks of 256 in any case."""
    rows = 2_048 if name.startswith("kNN") else 10_000
    X = np.resize(data.X_test, (rows, data.X_test.shape[1]))
    return call(lambda: model.predict(X), rows)
