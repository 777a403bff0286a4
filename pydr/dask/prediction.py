"""Lazy predictions, partitioned like the rows."""

import pickle
from typing import Any

import dask.array as da
import numpy as np
import pandas as pd
from dask.delayed import delayed

from pydr._estimator import Estimator
from pydr.dask.partitions import no_rows, whole_rows
from pydr.series import DRSeriesClassifier


def predict(model: Estimator[Any], X: Any) -> Any:
    """Each row's class: a Dask array for an array, a Series with X's index for a DataFrame.

    Nothing runs until it is computed. It uses the model as it is at this call.
    """
    return _lazily(model, "predict", X)


def predict_proba(model: Estimator[Any], X: Any) -> Any:
    """Like `predict`, with a column for each of the model's `classes_`."""
    return _lazily(model, "predict_proba", X)


def _lazily(model: Estimator[Any], method: str, X: Any) -> Any:
    if not isinstance(model, Estimator):
        raise TypeError(
            f"The model is a {type(model).__name__}. "
            "Pass a fitted DRClassifier, DREnsembleClassifier or DRSeriesClassifier."
        )
    X = whole_rows(X, isinstance(model, DRSeriesClassifier))
    # A model that is unfitted or has other columns fails here, not on a worker.
    meta = _answer(no_rows(X), model, method)
    # All tasks depend on this one result, which Dask copies to each worker once.
    shared = delayed(pickle.loads)(delayed(pickle.dumps(model), traverse=False))
    if not isinstance(X, da.Array):
        return X.map_partitions(_answer, shared, method, meta=meta, enforce_metadata=False)
    shape = {
        "drop_axis": list(range(meta.ndim, X.ndim)),
        "chunks": (X.chunks[0], *((size,) for size in meta.shape[1:])),
    }
    return X.map_blocks(_answer, shared, method, dtype=meta.dtype, meta=meta, **shape)


def _answer(X: Any, model: Estimator[Any], method: str) -> Any:
    values: np.ndarray[Any, Any] = getattr(model, method)(X)
    if not isinstance(X, pd.DataFrame):
        return values
    if values.ndim == 2:
        return pd.DataFrame(values, X.index, model.classes_, copy=False)
    # Left to itself, pandas gives text another type in a partition without rows.
    text = values.dtype.kind in "OU"
    return pd.Series(values, X.index, "str" if text else None, name="prediction")
