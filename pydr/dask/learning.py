"""Fits either classifier to rows that stay on the workers."""

from typing import Any, TypeVar

from sklearn.base import clone

from pydr._estimator import Estimator
from pydr.classifier import DRClassifier
from pydr.dask import merging
from pydr.dask.partitions import labelled_partitions, whole_rows

Learner = TypeVar("Learner", bound=Estimator[Any])


def fit(estimator: Learner, X: Any, y: Any) -> Learner:
    """Fits the estimator in place, on the current Dask scheduler, and returns it."""
    if not isinstance(estimator, DRClassifier):
        raise TypeError(f"The estimator is a {type(estimator).__name__}. Pass a DRClassifier.")
    X = whole_rows(X)
    partitions = labelled_partitions(X, y)
    learnt = merging.learn(clone(estimator), partitions)
    if learnt is None:
        raise ValueError("X has no rows. Pass at least one row to learn from.")
    return estimator._adopt(learnt._model)
