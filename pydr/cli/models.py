"""The estimators behind --method, and model files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pydr

DEFAULT_METHOD = "ensemble"
SEED = 0
_WEIGHTING = {"dr": "presence", "dr-w": "frequency"}


def new_model(method: str | None) -> Any:
    method = method or DEFAULT_METHOD
    if method in _WEIGHTING:
        return pydr.DRClassifier(weighting=_WEIGHTING[method], n_jobs=-1)
    if method == "series":
        return pydr.DRSeriesClassifier(random_state=SEED, n_jobs=-1)
    return pydr.DREnsembleClassifier(random_state=SEED, n_jobs=-1)


def is_ensemble(model: Any) -> bool:
    return not isinstance(model, pydr.DRClassifier)


def is_series(model: Any) -> bool:
    """Also for a `Predictor`, and without importing scikit-learn."""
    return "Series" in type(getattr(model, "_model", model)).__name__


def method_of(model: Any) -> str:
    if is_series(model):
        return "series"
    if is_ensemble(model):
        return "ensemble"
    methods = {weighting: method for method, weighting in _WEIGHTING.items()}
    return methods.get(model.weighting, f"dr ({model.weighting})")


def load_model(path: str) -> Any:
    with naming_the_file(path):
        return pydr.load(path).set_params(n_jobs=-1)


@contextmanager
def naming_the_file(path: str) -> Iterator[None]:
    try:
        yield
    except pydr.Error as error:
        raise pydr.Error(str(error) if path in str(error) else f"{path}: {error}") from error


@contextmanager
def checked_input() -> Iterator[None]:
    """Silence the estimators' doubts about bare arrays and many classes: `data` checked both."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        warnings.filterwarnings("ignore", r"y has \d+ classes")
        yield
