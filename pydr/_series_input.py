"""Turns users' series into what the extension reads, copying only what it cannot."""

from typing import Any, TypeAlias

import numpy as np

from pydr._rows import Array, as_rows, is_plain

Series: TypeAlias = Array | list[Array]
"""An array of series by channels by time, or a list of arrays of channels by time."""

_SHAPES = "Pass (series, time), (series, channels, time), or a list of (channels, time) arrays."


def as_series(X: Any) -> Series:
    if isinstance(X, list | tuple) or _is_column_of_series(X):
        return [_one_series(series, number) for number, series in enumerate(X)]
    if hasattr(X, "columns") or hasattr(X, "toarray"):
        return _numbers(X)[:, None]
    values = X if isinstance(X, np.ma.MaskedArray) else np.asarray(X)
    if values.ndim not in (2, 3):
        raise ValueError(f"X has the shape {values.shape}. Reshape your data. {_SHAPES}")
    if values.ndim == 2:
        return _numbers(values)[:, None]
    if len(values) > 0 and is_plain(values[0]):
        return values
    count, channels, length = values.shape
    return _numbers(values.reshape(count * channels, length)).reshape(values.shape)


def channels_of(series: Series) -> int:
    """Those of the first series."""
    return len(series[0]) if isinstance(series, list) else int(series.shape[1])


def _is_column_of_series(X: Any) -> bool:
    return (
        getattr(X, "ndim", 1) == 1
        and hasattr(X, "dtype")
        and len(X) > 0
        and np.ndim(next(iter(X))) > 0
    )


def _one_series(series: Any, number: int) -> Array:
    if is_plain(series):
        plain: Array = series
        return plain
    try:
        values = series if isinstance(series, np.ma.MaskedArray) else np.asarray(series)
    except ValueError:
        raise ValueError(
            f"Series {number} has channels of different lengths. Pad the shorter with NaN."
        ) from None
    if values.ndim not in (1, 2):
        raise ValueError(f"Series {number} has the shape {values.shape}. {_SHAPES}")
    try:
        return _numbers(values[None] if values.ndim == 1 else values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Series {number} is not all numbers: {error}") from None


def _numbers(table: Any) -> Array:
    # The extension says which series is empty.
    if isinstance(table, np.ndarray) and table.size == 0:
        return np.empty(table.shape)
    rows = as_rows(table)
    return np.column_stack(rows) if isinstance(rows, tuple) else rows
