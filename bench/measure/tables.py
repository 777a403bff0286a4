"""Accuracy and log loss on the numeric tables and the time series, beside today's peers."""

from collections.abc import Iterator

import numpy as np

from bench.case import Case, Json, Settings
from bench.datasets import collections
from bench.peers import today

# LightGBM needs minutes for the series, with their hundreds of features and dozens of classes.
FIELDS = {
    "tables": {
        "ensemble": ("Ensemble",),
        "dr": ("DR", "DR-W"),
        "peers": ("Forest", "LightGBM", "MLP", "kNN, scaled"),
    },
    "series": {"ensemble": ("Ensemble",), "dr": ("DR", "DR-W"), "peers": ("Forest", "kNN")},
}
LEAST_PROBABILITY = 1e-15


def scores(settings: Settings, collection: str, name: str, methods: tuple[str, ...]) -> Json:
    data = collections.load(settings, collection, name)
    measured: Json = {"accuracy": {}, "log_loss": {}}
    for method in today.installed(*methods):
        model = today.make(method).fit(data.X_train, data.y_train)
        probabilities = model.predict_proba(data.X_test)
        predicted = model.classes_[probabilities.argmax(axis=1)]
        of_truth = (probabilities * (model.classes_ == data.y_test[:, None])).sum(axis=1)
        measured["accuracy"][method] = float(np.mean(predicted == data.y_test))
        measured["log_loss"][method] = float(-np.log(of_truth.clip(LEAST_PROBABILITY)).mean())
    return {"set": name} | data.shape() | measured


def cases(settings: Settings) -> Iterator[Case]:
    for collection, families in FIELDS.items():
        for name in collections.names(settings, collection):
            for family, methods in families.items():
                arguments = (collection, name, methods)
                yield Case(f"{collection}/{name}/{family}", scores, arguments, timed=False)
