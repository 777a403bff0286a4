"""The forms in which the extension reads an ensemble's rows, none of which it copies."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pydr import _core
from pydr._rows import Array, Rows, as_native

NUMBER, CATEGORY, DATE = "number", "category", "date"
NO_ORDERS: Mapping[int, str] = MappingProxyType({})


class Dates(NamedTuple):
    #: Since 1970, with NaN for a missing date.
    seconds: Array


class Coded(NamedTuple):
    """A category. Each code is a place in the column `levels`; any other is a missing cell."""

    codes: Array
    levels: Any


class Columns(list[Any]):
    """Columns whose kinds are settled.

    A column is a 1-D array of numbers or booleans, `Dates`, or a category. A category is `Coded`,
    a 1-D array of objects, or an Arrow array of strings or of a dictionary of strings.
    """

    #: By position, the order of day and month in dates that came as text.
    date_orders: Mapping[int, str] = NO_ORDERS


class Sparse(NamedTuple):
    """Compressed rows, as `pydr::SparseMatrix` describes them."""

    starts: Array
    indices: Array
    values: Array
    features: int


Table: TypeAlias = Array | Columns | Sparse


def as_sparse(matrix: Any) -> Sparse:
    """Of any SciPy format. Entries for one cell are summed."""
    if matrix.ndim != 2:
        raise ValueError(f"X has {matrix.ndim} dimension(s). Reshape your data to rows by columns.")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return Sparse(
        np.ascontiguousarray(rows.indptr, np.int64),
        np.ascontiguousarray(rows.indices, np.int32),
        np.ascontiguousarray(as_native(rows.data)),
        rows.shape[1],
    )


def width(table: Table | Rows) -> int:
    if isinstance(table, Sparse):
        return table.features
    return len(table) if isinstance(table, list | tuple) else int(table.shape[1])


def special_kinds(model: _core.Ensemble) -> dict[int, str]:
    """The kinds of the columns that are not numbers."""
    kinds = model.kinds()
    if kinds.count(NUMBER) == len(kinds):
        return {}
    return {position: kind for position, kind in enumerate(kinds) if kind != NUMBER}
