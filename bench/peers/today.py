"""Today's peers at their defaults, on one thread, and pydr's classifiers by the same names."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pydr
from bench import machine
from bench.case import SEED
from bench.datasets.split import Array

COMPILED = "LightGBM, compiled"
EARLY_MLP = "MLP, early stopping"
PACKAGES = {"HNSW": ("faiss",), "LightGBM": ("lightgbm",), COMPILED: ("lightgbm", "lleaves")}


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


class CompiledLightGbm:
    """A fitted LightGBM as native code from lleaves, which keeps that code in `folder`."""

    def __init__(self, model: Any, folder: Path) -> None:
        import lleaves

        description = model.booster_.model_to_string()
        key = joblib.hash((description, machine.peer_versions(), machine.processor()))
        trees, code, partial = (folder / f"trees-{key}.{end}" for end in ("txt", "o", "part"))
        trees.write_text(description, encoding="utf-8")
        self.classes_: Array = model.classes_
        self.compiled_ = lleaves.Model(str(trees))
        partial.unlink(missing_ok=True)
        # Labels need no softmax, so the peer is spared it.
        self.compiled_.compile(cache=str(code if code.exists() else partial), raw_score=True)
        if partial.exists():
            partial.replace(code)

    def predict(self, X: Array) -> Array:
        scores = self.compiled_.predict(X, n_jobs=1)
        best = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(np.intp)
        labels: Array = self.classes_[best]
        return labels


def _lightgbm() -> Any:
    from lightgbm import LGBMClassifier

    # Left open, the histogram layout is chosen by a timing trial, and results could vary by run.
    return LGBMClassifier(n_jobs=1, random_state=SEED, verbose=-1, force_row_wise=True)


def _scaled(model: Any) -> Any:
    return make_pipeline(StandardScaler(), model)


MODELS: dict[str, Callable[[], Any]] = {
    "DR": lambda: pydr.DRClassifier(),
    "DR-W": lambda: pydr.DRClassifier(weighting="frequency"),
    "Ensemble": lambda: pydr.DREnsembleClassifier(random_state=SEED),
    "kNN": KNeighborsClassifier,
    "kNN, scaled": lambda: _scaled(KNeighborsClassifier()),
    "HNSW": Hnsw,
    "Forest": lambda: RandomForestClassifier(random_state=SEED),
    "LightGBM": _lightgbm,
    "MLP": lambda: _scaled(MLPClassifier(random_state=SEED)),
    EARLY_MLP: lambda: _scaled(MLPClassifier(random_state=SEED, early_stopping=True)),
}
OURS = ("DR", "DR-W", "Ensemble")
METHODS = ("DR", "Ensemble")  # One of each class: DR-W costs what DR does.


def make(name: str) -> Any:
    return MODELS[name]()


def installed(*names: str) -> list[str]:
    return [name for name in names if all(find_spec(p) for p in PACKAGES.get(name, ()))]


def absent() -> list[str]:
    return [name for name in PACKAGES if not installed(name)]
