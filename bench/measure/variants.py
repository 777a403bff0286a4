"""Learning and classifying as one thing varies: input type, kernel, features or classes."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from bench import kernels as kernel_workers
from bench.case import Case, Json, Settings
from bench.datasets import collections, generated
from bench.datasets.split import Array, Split
from bench.measure import common
from bench.peers import network, today
from bench.timing import Job, call, interleave

Pair = tuple[Job, Job]  # Fitting a model, and classifying with it once it is fitted.
INPUTS: dict[str, Callable[[Array], Any]] = {
    "float64": lambda X: X,
    "float32": lambda X: X.astype(np.float32),
    "uint8": lambda X: X.astype(np.uint8),
    "int64": lambda X: X.astype(np.int64),
    "Fortran order": np.asfortranarray,
    "DataFrame": lambda X: pd.DataFrame(X).add_prefix("x"),
}


def _pair(method: str, data: Split) -> Pair:
    learner = common.Learner(today.make(method), data)
    return learner.job(), call(lambda: learner.model.predict(data.X_test), len(data.y_test))


def _rows(settings: Settings, method: str) -> int:
    """The ensemble is fitted for every variant, so it gets a tenth of DR's rows."""
    return common.batch_rows(settings) // (1 if method == "DR" else 10)


def _series(settings: Settings, method: str) -> Split:
    data = collections.long_series(settings, common.batch_rows(settings))[1]
    return data.first(_rows(settings, method))


def _compare(settings: Settings, method: str, pairs: Mapping[str, Pair], **peers: Job) -> Json:
    fits = {f"fit/{name}": fit for name, (fit, _) in pairs.items()}
    batches = {f"predict/{name}": batch for name, (_, batch) in pairs.items()}
    batches |= {f"MLP/{name}": job for name, job in peers.items()}
    time = interleave(settings, fits, 0.3, least=1) | interleave(settings, batches, patience=0.15)
    return {"method": method, "time": time}


def inputs(settings: Settings, method: str) -> Json:
    data = _series(settings, method)
    # Whole values from 0 to 255, so that every type holds the same rows.
    span = data.X_train.min(), data.X_train.max()
    train, test = (np.interp(X, span, (0, 255)).round() for X in (data.X_train, data.X_test))
    pairs = {
        name: _pair(method, replace(data, X_train=convert(train), X_test=convert(test)))
        for name, convert in INPUTS.items()
    }
    return _compare(settings, method, pairs)


@cache
def _workers_pair(settings: Settings, method: str) -> Pair:
    return _pair(method, _series(settings, method))


def _run_in_worker(settings: Settings, method: str, part: int) -> float:
    return _workers_pair(settings, method)[part].run()


def _kernels_pair(pool: ProcessPoolExecutor, settings: Settings, method: str) -> Pair:
    def job(part: int, rows: int) -> Job:
        return Job(lambda: pool.submit(_run_in_worker, settings, method, part).result(), rows)

    return job(0, _rows(settings, method)), job(1, common.batch_rows(settings))


def kernels(settings: Settings, method: str) -> Json:
    with ExitStack() as stack:
        pairs = {
            name: _kernels_pair(stack.enter_context(kernel_workers.worker(name)), settings, method)
            for name in kernel_workers.names()
        }
        return _compare(settings, method, pairs)


def _shapes(settings: Settings, method: str, sets: Mapping[str, Split]) -> Json:
    pairs = {name: _pair(method, data) for name, data in sets.items()}
    mlps = {name: network.classifying(network.untrained(d), d.X_test) for name, d in sets.items()}
    return _compare(settings, method, pairs, **mlps)


def features(settings: Settings, method: str) -> Json:
    rows, widths = _rows(settings, method), settings.pick((4, 48, 200, 784), (4, 48, 784))
    return _shapes(settings, method, {str(n): generated.curves(n, 10, rows, rows) for n in widths})


def classes(settings: Settings, method: str) -> Json:
    rows = _rows(settings, method)
    data = generated.curves(48, 1_000, rows, rows)
    counts = (2, 10, 100, 1_000) if method == "DR" else (2, 10, 100)
    sets = {str(count): replace(data, y_train=data.y_train % count) for count in counts}
    return _shapes(settings, method, sets)


def cases(settings: Settings) -> Iterator[Case]:
    for method in today.METHODS:
        for measure in inputs, kernels, features, classes:
            yield Case(f"operations/{method.lower()}/{measure.__name__}", measure, (method,))
