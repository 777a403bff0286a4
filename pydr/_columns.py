"""Keeps a data frame's columns from being read in another order than they were learnt in."""

from collections.abc import Iterable
from typing import Any

from pydr import _core


def describe(X: Any) -> _core.Description:
    description = _core.Description()
    if not hasattr(X, "columns"):
        return description
    # Imported late, so that `pydr predict` starts without scikit-learn.
    from sklearn.base import BaseEstimator
    from sklearn.utils.validation import validate_data

    probe = BaseEstimator()
    validate_data(probe, X, skip_check_array=True)
    if hasattr(probe, "feature_names_in_"):
        description.feature_names = probe.feature_names_in_.tolist()
    elif (labels := _labels(X)) != _positions(len(labels)):
        description.feature_names = labels
        # scikit-learn 1.6 does not see the names of a Polars frame.
        description.names_are_text = all(isinstance(label, str) for label in listed(X))
    return description


def check_order(X: Any, description: _core.Description) -> None:
    """Covers what scikit-learn does not: column labels that are not strings, such as numbers."""
    labels = _labels(X)
    learnt = description.feature_names or _positions(len(labels))
    reordered = sorted(labels) == sorted(learnt)
    is_named = description.feature_names and all(isinstance(label, str) for label in listed(X))
    if labels != learnt and (reordered or is_named or not description.names_are_text):
        found, wanted = next((a, b) for a, b in zip(labels, learnt, strict=True) if a != b)
        raise ValueError(
            f"X has the column {found} where the model learnt {wanted}. "
            "Pass the same columns in the same order as in fit."
        )


def listed(X: Any) -> list[Any]:
    labels = X.column_names if hasattr(type(X), "column_names") else X.columns
    # Iterating over a pandas index takes ten times as long.
    return labels.tolist() if hasattr(labels, "tolist") else list(labels)


def pandas_arrays(frame: Any) -> Iterable[Any]:
    """Each column's array. The public way makes a Series of each, which takes 20 times as long."""
    if hasattr(type(frame), "_iter_column_arrays"):
        arrays: Iterable[Any] = frame._iter_column_arrays()
        return arrays
    return (column.array for _, column in frame.items())


def _labels(X: Any) -> list[str]:
    return [str(label) for label in listed(X)]


def _positions(count: int) -> list[str]:
    return [str(position) for position in range(count)]
