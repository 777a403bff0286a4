"""Streams that begin with one row, beside a fit of all their rows."""

import pickle
from collections.abc import Iterator

import numpy as np

import pydr
from bench.case import SEED, Case, Json, Settings
from bench.datasets import digits, mixed
from bench.datasets.split import Array, Split

ROWS, BATCH = 50_000, 250
FIT, KEPT, SAVED = "fit", "kept", "saved"
GENERATED = "generated customers"


def _load(settings: Settings, name: str) -> Split:
    rows = settings.pick(ROWS, 2 * BATCH)
    if name == GENERATED:
        return Split(*mixed.customers(rows), *mixed.customers(rows // 5, SEED + 1))
    return digits.digits(settings, 48, rows) if name == "Digits-48" else mixed.load(settings, name)


def _stream(data: Split, order: Array, seed: int, saves: bool) -> pydr.DREnsembleClassifier:
    model = pydr.DREnsembleClassifier(random_state=seed)
    for batch in np.split(order, range(1, len(order), BATCH)):
        model.partial_fit(data.X_train.take(batch, axis=0), data.y_train[batch])
        model = pickle.loads(pickle.dumps(model)) if saves else model
    return model


def outgrow(settings: Settings, name: str) -> Json:
    data = _load(settings, name)
    accuracy: dict[str, list[float]] = {FIT: [], KEPT: [], SAVED: []}
    for seed in settings.seeds:
        order = np.random.default_rng(seed).permutation(len(data.y_train))[:ROWS]
        whole = pydr.DREnsembleClassifier(random_state=seed)
        models = {
            FIT: whole.fit(data.X_train.take(order, axis=0), data.y_train[order]),
            KEPT: _stream(data, order, seed, saves=False),
            SAVED: _stream(data, order, seed, saves=True),
        }
        for way, model in models.items():
            accuracy[way].append(float(model.score(data.X_test, data.y_test)))
    return {"set": name, "accuracy": accuracy}


def cases(settings: Settings) -> Iterator[Case]:
    long_enough = [name for name in ("flights", "lectures") if name in mixed.names(settings)]
    for name in ("Digits-48", *long_enough, GENERATED):
        yield Case(f"outgrowing/{name.replace(' ', '_')}", outgrow, (name,), timed=False)
