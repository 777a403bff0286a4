"""Fits any classifier to rows that stay on the workers."""

import numbers
from typing import Any, TypeVar

from sklearn.base import clone

from pydr._estimator import Estimator
from pydr.classifier import DRClassifier
from pydr.dask import merging, rounds, series
from pydr.dask.partitions import labelled_partitions, no_rows, whole_rows
from pydr.ensemble import DREnsembleClassifier
from pydr.series import DRSeriesClassifier

Learner = TypeVar("Learner", bound=Estimator[Any])


def fit(
    estimator: Learner, X: Any, y: Any, *, sample_weight: Any = None, copies: int | None = None
) -> Learner:
    """Fits the estimator in place, on the current Dask scheduler, and returns it.

    X is a Dask array or DataFrame, and y has a label for each of its rows. `copies` is how many
    copies of an ensemble learn side by side between averagings: by default one for every 25,000
    rows, up to 16. For series, it is how many shards learn apart. If it fails, the estimator is
    unchanged. An ensemble takes `sample_weight`, in any form that y may have.
    """
    if not isinstance(estimator, DRClassifier | DREnsembleClassifier | DRSeriesClassifier):
        raise TypeError(
            f"The estimator is a {type(estimator).__name__}. "
            "Pass a DRClassifier, a DREnsembleClassifier or a DRSeriesClassifier."
        )
    if copies is not None and (not isinstance(copies, numbers.Integral) or copies < 1):
        raise ValueError(f"copies is {copies!r}. Use None or a positive integer.")
    if sample_weight is not None and not isinstance(estimator, DREnsembleClassifier):
        raise ValueError("On Dask, only a DREnsembleClassifier takes sample_weight. Leave it out.")
    X = whole_rows(X, isinstance(estimator, DRSeriesClassifier))
    blank, partitions = clone(estimator), labelled_partitions(X, y)
    learnt: Estimator[Any] | None
    if isinstance(blank, DRClassifier):
        learnt = merging.learn(blank, partitions)
    elif isinstance(blank, DRSeriesClassifier):
        learnt = series.learn(blank, partitions, copies)
    else:
        weighted = None if sample_weight is None else labelled_partitions(X, sample_weight)
        learnt = rounds.learn(blank, partitions, weighted, no_rows(X), copies)
    if learnt is None:
        raise ValueError(
            "X has no rows, or none with any weight. Pass at least one row to learn from."
        )
    model: Any = learnt._model
    return estimator._adopt(model)
