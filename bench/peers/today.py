"""Today's peers at their defaults, on one thread, and pydr's classifiers by the same names."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, Self

from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pydr
from bench.case import SEED
from bench.datasets.split import Array

#: What the optional peers import.
PACKAGES = {
    "CatBoost": ("catboost",),
    "MiniRocket": ("aeon",),
    "MLP in ONNX Runtime": ("onnx", "onnxruntime"),
    "Adaptive random forest": ("river",),
    "Vowpal Wabbit": ("vowpalwabbit",),
    "HNSW": ("faiss",),
    "LightGBM": ("lightgbm",),
}


class Hnsw:
    """The label of the nearest row that faiss's IndexHNSWFlat(M=16) finds."""

    def fit(self, X: Array, y: Array) -> Self:
        import faiss

        self.index_ = faiss.IndexHNSWFlat(X.shape[1], 16)
        self.index_.add(X)
        self.labels_ = y
        return self

    def predict(self, X: Array) -> Array:
        labels: Array = self.labels_[self.index_.search(X, 1)[1][:, 0]]
        return labels


def _lightgbm() -> Any:
    from lightgbm import LGBMClassifier

    # Left open, the histogram layout is chosen by a timing trial, and results could vary by run.
    return LGBMClassifier(n_jobs=1, random_state=SEED, verbose=-1, force_row_wise=True)


MODELS: dict[str, Callable[[], Any]] = {
    "DR": lambda: pydr.DRClassifier(),
    "DR-W": lambda: pydr.DRClassifier(weighting="frequency"),
    "Ensemble": lambda: pydr.DREnsembleClassifier(random_state=SEED),
    "kNN": KNeighborsClassifier,
    "HNSW": Hnsw,
    "Forest": lambda: RandomForestClassifier(random_state=SEED),
    "LightGBM": _lightgbm,
    "MLP": lambda: make_pipeline(StandardScaler(), MLPClassifier(random_state=SEED)),
}
OURS = ("DR", "DR-W", "Ensemble")
METHODS = ("DR", "Ensemble")  # One of each class: DR-W costs what DR does.


def make(name: str) -> Any:
    return MODELS[name]()


def installed(*names: str) -> list[str]:
    return [name for name in names if all(find_spec(p) for p in PACKAGES.get(name, ()))]


def absent() -> list[str]:
    return [name for name in PACKAGES if not installed(name)]
