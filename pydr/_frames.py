"""Turns frames, sparse matrices, lists of rows and arrays of objects into the ensemble's tables."""

import datetime
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from pydr._columns import listed, pandas_arrays
from pydr._rows import NATIVE, Array, as_matrix, as_native, one_array
from pydr._table import CATEGORY, DATE, NO_ORDERS, NUMBER, Coded, Columns, Dates, Table, as_sparse

_BOOLEAN_LEVELS = np.array(["False", "True"], object)
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class _Text:
    """Arrow strings or Python objects, which may spell numbers or dates."""

    def __init__(self, cells: Any):
        self.cells = cells


def as_table(
    X: Any,
    kinds: Mapping[int, str],
    others: str | None,
    estimator: Any = None,
    min_rows: int = 0,
    date_orders: Mapping[int, str] = NO_ORDERS,
) -> Table:
    """`kinds` has those of some columns, and `others` that of the rest, or None to find out.

    `date_orders` holds for a column of text whose dates, such as 01/02/03, do not show theirs.
    """
    if isinstance(X, Columns):
        return X
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
        _check_size(X.shape, min_rows)
        return as_sparse(X)
    if hasattr(X, "columns"):
        if not kinds and (whole := one_array(X)) is not None:
            return as_matrix(whole, estimator, min_rows)
    elif not _has_mixed_columns(X := _as_array(X), kinds):
        return as_matrix(X, estimator, min_rows)
    _check_size(X.shape, min_rows)
    arrays, convert = _split(X)
    columns = Columns()
    for position, array in enumerate(arrays):
        kind = kinds.get(position, others)
        if type(array) is np.ndarray and array.dtype in NATIVE:
            columns.append(array)
            continue
        column = convert(array, kind)
        if type(column) is _Text:
            column = column.cells
            if kind != CATEGORY:
                column, shown = _read(column, kind, X, position, date_orders)
                columns.date_orders = {**columns.date_orders, **shown}
        columns.append(column)
    return columns


def judge(array: Any) -> str:
    """The kind of a pandas column. Its faults are left for `as_table`, which can name the row."""
    column = _from_pandas(array, None)
    if type(column) is _Text:
        typed = _read_objects(column.cells) if isinstance(column.cells, np.ndarray) else None
        if typed is None:
            from pydr._text_columns import kind_of_text

            return kind_of_text(column.cells)
        column = typed
    if isinstance(column, Dates):
        return DATE
    return NUMBER if isinstance(column, np.ndarray) and column.dtype != object else CATEGORY


def _check_size(shape: tuple[int, ...], min_rows: int) -> None:
    if shape[0] < min_rows or shape[-1] == 0:
        raise ValueError(f"X has the shape {shape}. Pass at least one row and one column.")


def _as_array(X: Any) -> Any:
    if not isinstance(X, list | tuple):
        return X
    rows = np.asarray(X)
    # NumPy would turn all of a list's numbers into text if any of its cells were text.
    return np.array(X, object) if rows.dtype.kind in "US" else rows


def _has_mixed_columns(X: Any, kinds: Mapping[int, str]) -> bool:
    if type(X) is not np.ndarray or X.ndim != 2:
        return False
    return X.dtype.kind in "OUSTmM" or (X.dtype.kind == "b" and bool(kinds))


def _split(X: Any) -> tuple[Iterable[Any], Callable[[Any, str | None], Any]]:
    """The columns as their library holds them, and the function that converts one."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(X, pandas.DataFrame):
        return pandas_arrays(X), _from_pandas
    if polars and isinstance(X, polars.DataFrame):
        return X.get_columns(), _from_polars
    if hasattr(type(X), "column_names"):
        return X.columns, _from_arrow
    return np.asarray(X).T, _from_numpy


def _from_numpy(array: Array, kind: str | None) -> Any:
    code = array.dtype.kind
    if code in "OUST":
        return _Text(array.astype(object, copy=False))
    if code == "b":
        return Coded(array, _BOOLEAN_LEVELS) if kind == CATEGORY else array
    if code == "M":
        return Dates(_seconds(array))
    return _seconds(array) if code == "m" else as_native(array)


def _from_pandas(array: Any, kind: str | None) -> Any:
    if isinstance(array, np.ndarray):
        return _from_numpy(array, kind)
    dtype = array.dtype
    if hasattr(array, "codes"):
        levels = _from_pandas(dtype.categories.array, CATEGORY)
        if isinstance(levels, Dates):
            return Dates(np.append(levels.seconds, np.nan)[array.codes])
        if kind == NUMBER and isinstance(levels, np.ndarray) and levels.dtype != object:
            return np.append(levels, np.nan)[array.codes]
        return Coded(array.codes, levels.cells if type(levels) is _Text else levels)
    if hasattr(dtype, "pyarrow_dtype"):
        return _from_arrow(array.__arrow_array__(), kind)
    if getattr(dtype, "storage", "").startswith("pyarrow"):
        return _Text(array.__arrow_array__())
    if dtype.kind in "mM":
        return _from_numpy(array.asi8.view(f"{dtype.kind}8[{array.unit}]"), kind)
    if hasattr(array, "to_timestamp"):
        return _from_pandas(array.to_timestamp(), kind)
    if dtype.kind in "biuf" and kind != CATEGORY:
        return array.to_numpy(np.float64, na_value=np.nan)
    if dtype.kind in "biuf" and array.isna().any():
        return array.astype(object)
    return _from_numpy(np.asarray(array), kind)


def _from_polars(series: Any, kind: str | None) -> Any:
    name = type(series.dtype).__name__
    if name == "String":
        return _Text(series)
    if name in ("Categorical", "Enum"):
        return series
    if kind == CATEGORY and series.dtype.is_integer() and series.has_nulls():
        return series.cast(str)
    if name == "Int128" or (name in ("Boolean", "Decimal") and kind != CATEGORY):
        series = series.cast(float)
    if name in ("Array", "Struct"):
        return _Text(np.fromiter(series.to_list(), object, len(series)))
    return _from_numpy(series.to_numpy(), kind)


def _from_arrow(column: Any, kind: str | None) -> Any:
    is_coded = hasattr(column.type, "index_type")
    stored = column.type.value_type if is_coded else column.type
    if str(stored) in ("string", "large_string", "string_view"):
        return column if is_coded else _Text(column)
    if is_coded or (kind == CATEGORY and column.null_count):
        return np.fromiter(column.to_pylist(), object, len(column))
    return _from_numpy(column.to_numpy(zero_copy_only=False), kind)


def _seconds(array: Array) -> Array:
    """Whole seconds and their fraction apart, so that every unit rounds alike."""
    unit, step = np.datetime_data(array.dtype)
    if unit not in _TICKS_A_SECOND or step != 1:
        unit = "ns" if unit in (*_TICKS_A_SECOND, "ps", "fs", "as") else "s"
    array = array.astype(f"{array.dtype.kind}8[{unit}]", copy=False)
    ticks, rate = array.view(np.int64), _TICKS_A_SECOND[unit]
    whole = ticks // rate
    seconds: Array = (ticks - whole * rate) / rate + whole
    seconds[np.isnat(array)] = np.nan
    return seconds


def _read(
    cells: Any, kind: str | None, X: Any, position: int, date_orders: Mapping[int, str]
) -> tuple[Any, dict[int, str]]:
    """A column of text or objects as its kind, and the order of day and month that it showed."""
    name = str(listed(X)[position]) if hasattr(X, "columns") else None
    if isinstance(cells, np.ndarray):
        if len(cells) and isinstance(cells[-1], list | tuple | dict | np.ndarray):
            raise ValueError(
                f"The column {name or position!r} holds several values in a cell. "
                "Give each a column of its own."
            )
        if (typed := _read_objects(cells)) is not None:
            return typed, {}
    # Imported late, since Arrow takes a while.
    from pydr import _text_columns

    found = kind or _text_columns.kind_of_text(cells)
    if found == CATEGORY:
        return cells, {}
    values, shown = _text_columns.read(cells, found, position, name, date_orders)
    return Dates(values) if found == DATE else values, shown


def _read_objects(cells: Array) -> Any:
    """None unless they are all numbers, all dates or all durations."""
    types = set(map(type, cells))
    if any(issubclass(found, str | bytes | datetime.time) for found in types):
        return None
    if gaps := {found for found in types if found.__name__ in ("NoneType", "NAType", "NaTType")}:
        cells = np.where([type(cell) in gaps for cell in cells], np.nan, cells)
    if any(issubclass(found, datetime.date | np.datetime64) for found in types):
        return None
    if any(issubclass(found, datetime.timedelta | np.timedelta64) for found in types):
        return _seconds(np.array([cell if cell == cell else None for cell in cells], "m8[us]"))
    try:
        return cells.astype(np.float64)
    except TypeError:
        # Ids, members of an enumeration and the like are levels, by their texts.
        if any(hasattr(found, "__float__") for found in types - gaps):
            raise
        return cells
