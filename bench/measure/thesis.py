"""Accuracy on the thesis's sets, by its protocol, class by class."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from bench.case import SEED, Case, Json, Settings
from bench.datasets import thesis
from bench.datasets.split import Array, Split
from bench.peers import today
from bench.peers.thesis import NearForest, simple_peers

RANDOM_TIES = "DR, random ties"
WEIGHTINGS = {"DR": "presence", "DR-W": "frequency", "Exclusive": "exclusive"}
Credits = dict[str, Array]  # For each method, the chance that it gets each test row right.


def chance_with_random_ties(scores: Array, classes: Array, truth: Array) -> Array:
    best = scores == scores.max(axis=1, keepdims=True)
    chance: Array = (best & (classes == truth[:, None])).sum(axis=1) / best.sum(axis=1)
    return chance


def _dr(data: Split) -> Credits:
    model = today.make("DR").fit(data.X_train, data.y_train)
    scores = model.class_scores(data.X_test)
    credits = {RANDOM_TIES: chance_with_random_ties(scores, model.classes_, data.y_test)}
    for name, weighting in WEIGHTINGS.items():
        credits[name] = model.set_params(weighting=weighting).predict(data.X_test) == data.y_test
    return credits


def _ensemble(data: Split) -> Credits:
    model = today.make("Ensemble").fit(data.X_train, data.y_train)
    return {"Ensemble": model.predict(data.X_test) == data.y_test}


def _forests(data: Split) -> Credits:
    near = NearForest().fit(data.X_train, data.y_train)
    models = {"RF": near.forest_, "RF-NEAR": near}
    return {name: model.predict(data.X_test) == data.y_test for name, model in models.items()}


def _simple(data: Split) -> Credits:
    return {
        name: model.fit(data.X_train, data.y_train).predict(data.X_test) == data.y_test
        for name, model in simple_peers().items()
    }


FAMILIES: dict[str, Callable[[Split], Credits]] = {
    "dr": _dr,
    "ensemble": _ensemble,
    "forests": _forests,
    "simple": _simple,
}


def most_folds(settings: Settings, family: str) -> int | None:
    """Where leave-one-out stops for a family that is slow to refit: it leaves out a few rows."""
    if family == "dr":
        return None
    return settings.pick(None if family == "simple" else settings.max_folds, 3)


def _splits(settings: Settings, name: str, protocol: str, family: str) -> Iterator[Split]:
    if protocol == "split":
        yield thesis.split(settings, name)
        return
    if protocol == "first-100":
        yield thesis.split(settings, name).first(100)
        return
    X, y = thesis.whole(settings, name)
    if protocol == "2-fold":
        folds = StratifiedKFold(2, shuffle=True, random_state=SEED)
    else:
        count = min(len(y), most_folds(settings, family) or len(y))
        folds = KFold(count, shuffle=True, random_state=SEED)
    for train, test in folds.split(X, y):
        yield Split(X[train], y[train], X[test], y[test])


def correct_rows(settings: Settings, name: str, protocol: str, family: str) -> Json:
    truth, credits = [], defaultdict(list)
    for data in _splits(settings, name, protocol, family):
        truth.append(data.y_test)
        for method, credit in FAMILIES[family](data).items():
            credits[method].append(credit)
    classes, codes = np.unique(np.concatenate(truth), return_inverse=True)
    return {
        "set": name,
        "protocol": protocol,
        "classes": classes.astype(str).tolist(),
        "totals": np.bincount(codes).tolist(),
        "folds": dict.fromkeys(credits, len(truth)),
        "correct": {m: np.bincount(codes, np.concatenate(c)).tolist() for m, c in credits.items()},
    }


def cases(settings: Settings) -> Iterator[Case]:
    for name in thesis.names(settings):
        protocols = ["2-fold", "LOO"] if thesis.is_small(settings, name) else ["split"]
        if name == thesis.hills_name(settings):
            protocols.append("first-100")
        for protocol in protocols:
            # The peers need a minute for each grid of digits, and the tests take one grid.
            is_extra = name.startswith("Digits-") and name != "Digits-48"
            for family in ("dr", "ensemble") if is_extra else FAMILIES:
                arguments = (name, protocol, family)
                yield Case("/".join(["thesis", *arguments]), correct_rows, arguments, timed=False)
