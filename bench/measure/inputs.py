"""Operations on frames, sparse rows, series and very many classes, through each interface."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import pydr
from bench.case import SEED, Case, Json, Settings
from bench.datasets import generated, mixed, signals
from bench.datasets.split import Array, Split
from bench.measure import common
from bench.measure.interfaces import PYTHON, Interfaces, interfaces
from bench.peers import today
from bench.timing import Job, call, interleave

EXPLAINED = 100
FLOOR = "floor"


class _Operation(NamedTuple):
    name: str
    #: By interface.
    ours: dict[str, Job]
    floor_name: str
    floor: Job


def _timed(settings: Settings, operations: Iterator[_Operation]) -> Json:
    def timed(operation: _Operation) -> Json:
        jobs = operation.ours | {FLOOR: operation.floor}
        time = interleave(settings, jobs, patience=0.1, least=1 if operation.name == "fit" else 2)
        return {"name": operation.name, "floor": operation.floor_name, "time": time}

    return {"operations": list(map(timed, operations))}


def _asking(work: Any, X: Any) -> Job:
    return call(partial(work, X), X.shape[0])


def _updating(name: str, ours: Interfaces, X: Any, y: Array, command: bool) -> _Operation:
    jobs = ours.jobs("partial_fit", X, y, command=command)
    return _Operation(name, jobs, "predict_proba", _asking(ours.model.predict_proba, X))


def _explaining_and_filing(ours: Interfaces, learnt: Any, new: Any) -> Iterator[_Operation]:
    for few in new[:1], new[:EXPLAINED]:
        jobs = ours.jobs("explain", few, command=few.shape[0] == 1)
        yield _Operation("explain", jobs, "predict_proba", _asking(ours.model.predict_proba, few))
    rows = learnt.shape[0]
    reading = call(ours.saved.read_bytes, rows)
    yield _Operation("load", ours.jobs("load", learnt, command=True), "Reading its bytes", reading)
    saving = call(partial(ours.model.save, ours.saved.with_suffix(".copy")), rows)
    yield _Operation("export_c", ours.jobs("export_c", learnt, command=True), "save", saving)


def _frames(settings: Settings, ours: Interfaces) -> Iterator[_Operation]:
    X, y = mixed.customers(common.batch_rows(settings))
    new, new_y = mixed.customers(settings.pick(100_000, 1_000), SEED + 1)
    texts = list(X.select_dtypes(exclude=["number", "bool"]))

    def coded(table: pd.DataFrame) -> Array:
        codes = {n: pd.Categorical(table[n], sorted(set(X[n]))).codes for n in texts}
        return np.ascontiguousarray(table.assign(**codes), float)

    of_codes = today.make("Ensemble").set_params(categorical_features=X.columns.get_indexer(texts))
    floor = common.Learner(of_codes, Split(coded(X), y, X, y))
    yield _Operation(
        "fit", ours.fit(today.make("Ensemble"), X, y), "An array of codes", floor.job()
    )
    polars, codes = pl.from_pandas(new), coded(new)
    forms = {
        "pandas text": new,
        "pandas categories": new.astype(dict.fromkeys(texts, "category")),
        "Polars text": polars,
        "Polars categories": polars.cast(dict.fromkeys(texts, pl.Categorical)),
    }
    for form, frame in forms.items():
        for rows in 1, 100, len(new):
            if frame is new:
                jobs = ours.jobs("predict_proba", new[:rows], command=rows == len(new))
            else:
                jobs = {PYTHON: _asking(ours.model.predict_proba, frame[:rows])}
            asking = _asking(floor.model.predict_proba, codes[:rows])
            yield _Operation(f"predict_proba, {form}", jobs, "An array of codes", asking)
    most = settings.pick(2_000, 200)
    for name, chosen in ("every class", new_y >= 0), ("one class", new_y == 1):
        for rows in 1, 100, most:
            batch = new[chosen][:rows], new_y[chosen][:rows]
            yield _updating(f"partial_fit, {name}", ours, *batch, command=rows == most)
    yield from _explaining_and_filing(ours, X, new)


def _word_counts(rows: int, words: int = 20_000, length: int = 50) -> tuple[Any, Array]:
    """Texts of common and rare words, each of which leans to one of two classes."""
    rng = np.random.default_rng(SEED)
    drawn = (words * rng.random((rows, length)) ** 4).astype(np.int32)
    places = np.arange(rows).repeat(length), drawn.ravel()
    X = sparse.csr_matrix((np.ones(drawn.size), places), shape=(rows, words))
    score = X @ rng.normal(size=words)
    return X, (score > np.median(score)).astype(int)


def _sparse_rows(settings: Settings, ours: Interfaces) -> Iterator[_Operation]:
    count = common.batch_rows(settings)
    X, y = _word_counts(2 * count)
    data = Split(X[:count], y[:count], X[count:], y[count:])
    peer = common.Learner(LogisticRegression(), data)
    fits = ours.fit(today.make("Ensemble"), data.X_train, data.y_train)
    yield _Operation("fit", fits, "LogisticRegression", peer.job())
    for rows in 1, 100, count:
        jobs = ours.jobs("predict_proba", data.X_test[:rows], command=rows == count)
        asking = _asking(peer.model.predict_proba, data.X_test[:rows])
        yield _Operation("predict_proba", jobs, "LogisticRegression", asking)
    for rows in 1, count // 10:
        yield _updating("partial_fit", ours, data.X_test[:rows], data.y_test[:rows], rows > 1)
    yield from _explaining_and_filing(ours, data.X_train, data.X_test)


def _series(settings: Settings, ours: Interfaces) -> Iterator[_Operation]:
    X, y = signals.waves(settings.pick(1_000, 100), 1, 150)
    fits = ours.fit(pydr.DRSeriesClassifier(random_state=SEED), X, y)
    yield _Operation("fit", fits, "predict_proba", _asking(ours.model.predict_proba, X))
    for few in X[:1], X:
        jobs = ours.jobs("predict_proba", few, command=few is X)
        yield _Operation("predict_proba", jobs, "numpy.sort", _asking(np.sort, few))
    yield from _explaining_and_filing(ours, X, X)


def _many_classes(settings: Settings, ours: Interfaces) -> Iterator[_Operation]:
    classes, rows = settings.pick((10_000, 50_000), (200, 1_000))
    data = generated.curves(20, classes, rows, 100)
    peer = common.Learner(GaussianNB(), data)
    fits = ours.fit(today.make("Ensemble"), data.X_train, data.y_train)
    yield _Operation("fit", fits, "GaussianNB", peer.job())
    jobs = ours.jobs("predict_proba", data.X_test, command=False)
    yield _Operation(
        "predict_proba", jobs, "GaussianNB", _asking(peer.model.predict_proba, data.X_test)
    )


KINDS = {"frames": _frames, "sparse": _sparse_rows, "series": _series, "classes": _many_classes}


def every_operation(settings: Settings, kind: str) -> Json:
    with interfaces(settings) as ours:
        return _timed(settings, KINDS[kind](settings, ours))


def cases(settings: Settings) -> Iterator[Case]:
    for kind in KINDS:
        yield Case(f"inputs/{kind}", every_operation, (kind,))
