"""Turns users' tables of numbers into what the extension reads, copying only what it cannot."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pydr._columns import listed, pandas_arrays

Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = Array | tuple[Array, ...]
"""A 2-D array, or a data frame's columns."""

NATIVE = frozenset(map(np.dtype, np.typecodes["AllInteger"] + "fdg"))
_FIX = "Leave it out, or use DREnsembleClassifier, which learns categories and dates."


def is_plain(X: Any) -> bool:
    """Whether the extension can read X as it is."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype in NATIVE


def as_rows(X: Any, estimator: Any = None, min_rows: int = 0) -> Rows:
    try:
        framed = _frame_rows(X)
        return as_matrix(X, estimator, min_rows) if framed is None else framed
    except ValueError as error:
        if "string" in str(error) and _FIX not in str(error):
            raise ValueError(f"X holds text, not numbers alone ({error}). {_FIX}") from None
        raise


def as_matrix(X: Any, estimator: Any, min_rows: int) -> Array:
    if is_plain(X) and len(X) >= min_rows and X.shape[1] > 0:
        rows: Array = X
        return rows
    if isinstance(X, np.ma.MaskedArray) and X.mask.any():
        X = np.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan)
    # Imported late, so that `pydr predict` starts without scikit-learn.
    from sklearn.utils.validation import check_array

    rows = check_array(
        X, ensure_all_finite=False, ensure_min_samples=min_rows, estimator=estimator, input_name="X"
    )
    if rows.dtype.kind in "mM":
        raise ValueError(f"X holds {rows.dtype} values. Convert dates and durations to numbers.")
    if rows.dtype.kind == "O":
        return rows.astype(np.float64)
    return as_native(rows)


def as_native(numbers: Array) -> Array:
    """In a type that the extension reads."""
    if numbers.dtype.kind == "b":
        return numbers.view(np.uint8)
    if numbers.dtype.kind not in "iuf":
        raise ValueError(f"X holds {numbers.dtype} values. Complex data not supported.")
    wide_enough = np.float32 if numbers.dtype.kind == "f" else numbers.dtype
    return numbers.astype(np.promote_types(numbers.dtype, wide_enough), copy=False)


def one_array(frame: Any) -> Array | None:
    """The numbers of a pandas frame that holds them all in one array."""
    if hasattr(type(frame), "_can_fast_transpose") and frame._can_fast_transpose:
        values: Array = frame.values
        return values if values.dtype in NATIVE else None
    return None


def _frame_rows(X: Any) -> Rows | None:
    """The numbers of a pandas or Polars frame whose columns have plain types."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(X, pandas.DataFrame) and 0 not in X.shape:
        if (whole := one_array(X)) is not None:
            return whole
        columns = list(pandas_arrays(X))
        if not all(map(_is_numbers, columns)):
            for name, column in zip(listed(X), columns, strict=True):
                _check_numbers(name, column.dtype.kind in "mM", column.dtype.name)
            return _nullable_rows(X, {column.dtype.kind for column in columns})
    elif polars and isinstance(X, polars.DataFrame) and 0 not in X.shape:
        for name, dtype in zip(X.columns, X.dtypes, strict=True):
            _check_numbers(name, dtype.is_temporal(), type(dtype).__name__)
        columns = [column.to_numpy() for column in X.get_columns()]
        if not all(map(_is_numbers, columns)):
            return None
    else:
        return None
    common = np.result_type(*{column.dtype for column in columns})
    common = np.dtype(np.uint8) if common.kind == "b" else common
    return tuple(np.ascontiguousarray(column, common) for column in columns)


def _is_numbers(column: Any) -> bool:
    is_flat = type(column) is np.ndarray and column.ndim == 1
    return is_flat and (column.dtype in NATIVE or column.dtype.kind == "b")


def _check_numbers(name: Any, is_temporal: bool, type_name: str) -> None:
    """The numbers of dates depend on their unit, and those of categories mean nothing."""
    if is_temporal:
        raise ValueError(
            f"The column {name!r} holds {type_name} values. Convert dates and durations to "
            "numbers, or use DREnsembleClassifier."
        )
    if type_name in ("category", "Categorical", "Enum"):
        raise ValueError(f"The column {name!r} holds categories. {_FIX}")


def _nullable_rows(frame: Any, kinds: set[str]) -> Array | None:
    """Covers what scikit-learn does not: `pandas.NA` among objects, and integers past 2^53."""
    if kinds <= set("iu"):
        rows: Array = frame.to_numpy(np.float64, na_value=np.nan)
        rounded = (np.abs(rows) >= 2**53).any()
        return frame.to_numpy(np.longdouble, na_value=np.nan) if rounded else rows
    if any(dtype == np.dtype(object) for dtype in frame.dtypes) and kinds <= set("biufO"):
        return np.array(frame.to_numpy(object, na_value=np.nan), np.float64)
    return None
