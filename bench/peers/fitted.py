"""Fitted contenders, and how well they do."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from bench.case import Json
from bench.datasets.split import Array, Split
from bench.peers import today
from bench.timing import Job, call

BATCH = 10_000
LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Fitted:
    model: Any
    learning: Json  # The one fit, as a timing.
    accuracy: float


def accuracy(model: Any, data: Split) -> float:
    return float(np.mean(model.predict(data.X_test) == data.y_test))


def quality(model: Any, X: Any, y: Array) -> Json:
    """Accuracy, log loss, and the mean of each class's AUC against the rest."""
    probabilities = model.predict_proba(X).astype(float)
    is_true = np.asarray(model.classes_) == y[:, None]
    of_truth = (probabilities * is_true).sum(axis=1).clip(LEAST_PROBABILITY)
    present = is_true.any(axis=0)
    return {
        "accuracy": float(is_true[np.arange(len(y)), probabilities.argmax(axis=1)].mean()),
        "log_loss": float(-np.log(of_truth).mean()),
        "auc": float(roc_auc_score(is_true[:, present], probabilities[:, present])),
    }


def fit(model: Any, data: Split) -> Fitted:
    seconds = call(lambda: model.fit(data.X_train, data.y_train), 0).run()
    return Fitted(model, {"rows": len(data.y_train), "seconds": [seconds]}, accuracy(model, data))


def contenders(data: Split, *names: str) -> dict[str, Fitted]:
    """Those of the named classifiers that are installed, fitted to the data."""
    return {name: fit(today.make(name), data) for name in today.installed(*names)}


def batch(X: Any, rows: int = BATCH) -> Any:
    """So many rows of an array or a frame, repeated if it has fewer."""
    return X.take(np.arange(rows) % len(X), axis=0)


def classifying(name: str, model: Any, data: Split) -> Job:
    """A batch of test rows. kNN gets fewer: it works in blocks of 256 in any case."""
    X = batch(data.X_test, 1_024 if name == "kNN" else BATCH)
    return call(lambda: model.predict(X), len(X))
