"""Operations on what is not a plain array of numbers: frames, sparse rows and series."""

import copy
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import pydr
from bench.case import SEED, Case, Json, Settings
from bench.datasets import mixed, signals
from bench.datasets.split import Array, Split
from bench.measure import common
from bench.peers import today
from bench.timing import Job, call, interleave, within

#: An operation's name, our job, the name of its peer or floor, and that one's job.
Pairing = tuple[str, Job, str, Job]
EXPLAINED = 100


def _timed(settings: Settings, pairings: list[Pairing]) -> Json:
    return {
        "operations": [
            {"name": name, "floor": floor}
            | interleave(settings, {"ours": ours, "theirs": theirs}, patience=0.1, least=2)
            for name, ours, floor, theirs in pairings
        ]
    }


def _asking(work: Any, X: Any) -> Job:
    return call(partial(work, X), X.shape[0])


def _explaining_and_loading(model: Any, X: Any, rows: int, folder: str) -> list[Pairing]:
    path, few = Path(folder, "model.pydr"), X[:EXPLAINED]
    model.save(path)
    loading, reading = call(partial(pydr.load, path), rows), call(path.read_bytes, rows)
    return [
        (
            "explain",
            _asking(model.explain, few),
            "predict_proba",
            _asking(model.predict_proba, few),
        ),
        ("load", loading, "Reading its bytes", reading),
    ]


def _update(model: Any, X: Any, y: Array) -> Job:
    """Each run teaches a fresh copy of the model."""
    copies: list[Any] = []

    def restart() -> None:
        copies[:] = [copy.deepcopy(model)]

    return within(call(lambda: copies[0].partial_fit(X, y), len(y)), before=call(restart, 0))


def frames(settings: Settings) -> Json:
    X, y = mixed.customers(common.batch_rows(settings))
    new, new_y = mixed.customers(settings.pick(100_000, 1_000), SEED + 1)
    texts = list(X.select_dtypes(exclude=["number", "bool"]))
    categories = dict.fromkeys(texts, "category")

    def coded(table: pd.DataFrame) -> Array:
        codes = {n: pd.Categorical(table[n], sorted(set(X[n]))).codes for n in texts}
        return np.ascontiguousarray(table.assign(**codes), float)

    learner = common.Learner(today.make("Ensemble"), Split(X, y, X, y))
    of_codes = today.make("Ensemble").set_params(categorical_features=X.columns.get_indexer(texts))
    floor = common.Learner(of_codes, Split(coded(X), y, X, y))
    fits = _timed(settings, [("fit, pandas", learner.job(), "An array of codes", floor.job())])
    model, polars, codes = learner.model, pl.from_pandas(new), coded(new)
    forms = {
        "pandas text": new,
        "pandas categories": new.astype(categories),
        "Polars text": polars,
        "Polars categories": polars.cast(dict.fromkeys(texts, pl.Categorical)),
    }
    pairings = [
        (
            f"predict_proba, {form}",
            _asking(model.predict_proba, frame[:rows]),
            "An array of codes",
            _asking(floor.model.predict_proba, codes[:rows]),
        )
        for form, frame in forms.items()
        for rows in (1, 100, len(new))
    ]
    for name, chosen in ("every class", new_y >= 0), ("one class", new_y == 1):
        for rows in 1, 100, settings.pick(2_000, 200):
            batch = new[chosen][:rows]
            update = _update(model, batch, new_y[chosen][:rows])
            asking = _asking(model.predict_proba, batch)
            pairings.append((f"partial_fit, {name}", update, "predict_proba", asking))
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        rest = _timed(settings, pairings + _explaining_and_loading(model, new, len(y), folder))
    return {"operations": fits["operations"] + rest["operations"]}


def _word_counts(rows: int, words: int = 20_000, length: int = 50) -> tuple[Any, Array]:
    """Texts of common and rare words, each of which leans to one of two classes."""
    rng = np.random.default_rng(SEED)
    drawn = (words * rng.random((rows, length)) ** 4).astype(np.int32)
    places = np.arange(rows).repeat(length), drawn.ravel()
    X = sparse.csr_matrix((np.ones(drawn.size), places), shape=(rows, words))
    score = X @ rng.normal(size=words)
    return X, (score > np.median(score)).astype(int)


def sparse_rows(settings: Settings) -> Json:
    count = common.batch_rows(settings)
    X, y = _word_counts(2 * count)
    data, new = Split(X[:count], y[:count], X[count:], y[count:]), X[count:]
    ours, peer = (common.Learner(m, data) for m in (today.make("Ensemble"), LogisticRegression()))
    fits = _timed(settings, [("fit", ours.job(), "LogisticRegression", peer.job())])
    pairings = [
        (
            "predict_proba",
            _asking(ours.model.predict_proba, new[:rows]),
            "LogisticRegression",
            _asking(peer.model.predict_proba, new[:rows]),
        )
        for rows in (1, 100, count)
    ]
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        rest = _timed(settings, pairings + _explaining_and_loading(ours.model, new, count, folder))
    return {"operations": fits["operations"] + rest["operations"]}


def series(settings: Settings) -> Json:
    X, y = signals.waves(settings.pick(1_000, 100), 1, 150)
    model = pydr.DRSeriesClassifier(random_state=SEED).fit(X, y)
    pairings = [
        ("predict_proba", _asking(model.predict_proba, few), "numpy.sort", _asking(np.sort, few))
        for few in (X[:1], X[:100])
    ]
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        return _timed(settings, pairings + _explaining_and_loading(model, X, len(y), folder))


def cases(settings: Settings) -> Iterator[Case]:
    for name, measure in {"frames": frames, "sparse": sparse_rows, "series": series}.items():
        yield Case(f"inputs/{name}", measure)
