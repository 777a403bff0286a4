"""Learning and classifying as one thing varies: input type, kernel, features or classes."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import pydr
from bench.case import Case, Json, Settings
from bench.datasets import collections, generated
from bench.datasets.split import Array, Split
from bench.measure import common
from bench.peers import fitted, today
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


def _compare(
    settings: Settings, method: str, pairs: Mapping[str, Pair], least_fits: int = 3, **peers: Job
) -> Json:
    fits = {f"fit/{name}": fit for name, (fit, _) in pairs.items()}
    batches = {f"predict/{name}": batch for name, (_, batch) in pairs.items()}
    batches |= {f"MLP/{name}": job for name, job in peers.items()}
    time = interleave(settings, fits, 1, least_fits) | interleave(settings, batches, patience=0.5)
    return {"method": method, "time": time}


def inputs(settings: Settings, method: str) -> Json:
    _, data = collections.long_series(settings, common.batch_rows(settings))
    # Whole values from 0 to 255, so that every type holds the same rows.
    span = data.X_train.min(), data.X_train.max()
    train, test = (np.interp(X, span, (0, 255)).round() for X in (data.X_train, data.X_test))
    pairs = {
        name: _pair(method, replace(data, X_train=convert(train), X_test=convert(test)))
        for name, convert in INPUTS.items()
    }
    return _compare(settings, method, pairs)


@cache
def _workers_pair(settings: Settings, method: str, kernel: str) -> Pair:
    os.environ["PYDR_KERNEL"] = kernel
    if pydr.kernel() != kernel:
        raise RuntimeError(f"asked for the {kernel} kernel, but got {pydr.kernel()}")
    return _pair(method, collections.long_series(settings, common.batch_rows(settings))[1])


def _run_in_worker(settings: Settings, method: str, kernel: str, part: int) -> float:
    return _workers_pair(settings, method, kernel)[part].run()


def _kernels_pair(pool: ProcessPoolExecutor, settings: Settings, method: str, kernel: str) -> Pair:
    def job(part: int) -> Job:
        arguments = settings, method, kernel, part
        rows = common.batch_rows(settings)
        return Job(lambda: pool.submit(_run_in_worker, *arguments).result(), rows)

    return job(0), job(1)


def kernels(settings: Settings, method: str) -> Json:
    """A process chooses its kernel once, so each kernel gets a worker that times itself."""
    context = multiprocessing.get_context("fork")
    with ExitStack() as stack:

        def worker() -> ProcessPoolExecutor:
            return stack.enter_context(ProcessPoolExecutor(1, context))

        # Asked in a worker, lest this process choose a kernel that the others would inherit.
        names = worker().submit(_kernel_names).result()
        pairs = {name: _kernels_pair(worker(), settings, method, name) for name in names}
        return _compare(settings, method, pairs)


def _kernel_names() -> list[str]:
    return list(pydr.kernels())


def _shapes(settings: Settings, method: str, sets: Mapping[str, Split]) -> Json:
    def mlp_batch(data: Split) -> Job:
        mlp, X = fitted.untrained_mlp(data), data.X_test[:10_000]
        return call(lambda: mlp.predict(X), len(X))

    pairs = {name: _pair(method, data) for name, data in sets.items()}
    mlps = {name: mlp_batch(data) for name, data in sets.items()}
    return _compare(settings, method, pairs, 3 if method == "DR" else 1, **mlps)


def _shape_rows(settings: Settings, method: str) -> int:
    """The ensemble has no target here, and is slow to learn 1,000 classes, so it gets fewer."""
    return common.batch_rows(settings) // (1 if method == "DR" else 10)


def features(settings: Settings, method: str) -> Json:
    rows, widths = _shape_rows(settings, method), settings.pick((4, 16, 48, 200, 784), (4, 48, 784))
    return _shapes(settings, method, {str(n): generated.curves(n, 10, rows, rows) for n in widths})


def classes(settings: Settings, method: str) -> Json:
    rows = _shape_rows(settings, method)
    data = generated.curves(48, 1_000, rows, rows)
    counts = (2, 10, 100, 1_000) if method == "DR" else settings.pick((2, 10, 100, 1_000), (2, 100))
    sets = {str(count): replace(data, y_train=data.y_train % count) for count in counts}
    return _shapes(settings, method, sets)


def cases(settings: Settings) -> Iterator[Case]:
    for method in today.METHODS:
        for measure in inputs, kernels, features, classes:
            yield Case(f"operations/{method.lower()}/{measure.__name__}", measure, (method,))
