"""Turns users' tables into what the extension reads, copying only what it cannot."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = Array | tuple[Array, ...]
"""A 2-D array, or a data frame's columns."""

_NATIVE = frozenset(map(np.dtype, np.typecodes["AllInteger"] + "fdg"))
# Below this, stacking a frame's columns costs less than asking for each.
_MIN_ROWS_FOR_COLUMNS = 8192


def is_plain(X: Any) -> bool:
    """Whether the extension can read X as it is."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype in _NATIVE


def width(rows: Rows) -> int:
    return len(rows) if isinstance(rows, tuple) else int(rows.shape[1])


def as_rows(X: Any, estimator: Any = None, min_rows: int = 0) -> Rows:
    if is_plain(X) and len(X) >= min_rows and X.shape[1] > 0:
        rows: Array = X
        return rows
    _refuse_polars_dates(X)
    if (framed := _frame_rows(X)) is not None:
        return framed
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
    if rows.dtype.kind == "b":
        return rows.view(np.uint8)
    wide_enough = np.float32 if rows.dtype.kind == "f" else rows.dtype
    return rows.astype(np.promote_types(rows.dtype, wide_enough), copy=False)


def _refuse_polars_dates(X: Any) -> None:
    """Polars would give their counts of days or of microseconds, which depend on the unit."""
    polars = sys.modules.get("polars")
    if polars and isinstance(X, polars.DataFrame):
        for name, dtype in zip(X.columns, X.dtypes, strict=True):
            if dtype.is_temporal():
                raise ValueError(
                    f"The column {name!r} holds {dtype} values. "
                    "Convert dates and durations to numbers."
                )


def _frame_rows(X: Any) -> Rows | None:
    """The numbers of a pandas or Polars frame whose columns have plain types."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(X, pandas.DataFrame) and X.size > 0:
        dtypes = set(X.dtypes.array)
        if not dtypes <= _NATIVE:
            return _nullable_rows(X, {dtype.kind for dtype in dtypes})
        # A frame made from one array gives it back without a copy.
        if len(X) < _MIN_ROWS_FOR_COLUMNS or np.may_share_memory(
            X.iloc[:2].values, X.iloc[:2].values
        ):
            stacked: Array = X.to_numpy()
            return stacked
        columns = [column.to_numpy() for _, column in X.items()]
    elif polars and isinstance(X, polars.DataFrame) and len(X) >= _MIN_ROWS_FOR_COLUMNS:
        columns = [column.to_numpy() for column in X.iter_columns()]
    else:
        return None
    dtypes = {column.dtype if column.ndim == 1 else None for column in columns}
    if not dtypes or not dtypes <= _NATIVE:
        return None
    common = np.result_type(*dtypes)
    return tuple(np.ascontiguousarray(column, common) for column in columns)


def _nullable_rows(frame: Any, kinds: set[str]) -> Array | None:
    """Covers what scikit-learn does not: `pandas.NA` among objects, and integers past 2^53."""
    if kinds <= set("iu"):
        rows: Array = frame.to_numpy(np.float64, na_value=np.nan)
        rounded = (np.abs(rows) >= 2**53).any()
        return frame.to_numpy(np.longdouble, na_value=np.nan) if rounded else rows
    if any(dtype == np.dtype(object) for dtype in frame.dtypes) and kinds <= set("biufO"):
        return np.array(frame.to_numpy(object, na_value=np.nan), np.float64)
    return None
