"""The features of some rows, in whichever form suits their table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pydr._table import Columns, Dates, as_sparse
from pydr.tables import Kind
from pydr.tables.arrow import from_numbers, to_numbers

Matrix = NDArray[np.float64]

Values: TypeAlias = Any
"""A `Matrix`, a SciPy CSR matrix, an array of series or `Mixed`. All have `shape` and `[rows]`."""


@dataclass(frozen=True)
class Mixed:
    """Rows with categories or dates."""

    kinds: tuple[Kind, ...]
    #: The columns of numbers and dates, in order.
    numbers: Matrix
    #: The other columns, in order, as Arrow strings that may be dictionary-encoded.
    categories: list[pa.Array]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.numbers), len(self.kinds)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "Mixed":
        if isinstance(rows, slice):
            return Mixed(self.kinds, self.numbers[rows], [cells[rows] for cells in self.categories])
        taken = [_decoded(cells.take(from_numbers(rows))) for cells in self.categories]
        return Mixed(self.kinds, self.numbers[rows], taken)


def is_sparse(values: Values) -> bool:
    return hasattr(values, "indptr")


def for_core(values: Values) -> Any:
    """As the extension reads them."""
    if not isinstance(values, Mixed):
        return as_sparse(values) if is_sparse(values) else values
    numbers, categories = iter(values.numbers.T), iter(values.categories)
    columns = [next(categories if kind is Kind.CATEGORY else numbers) for kind in values.kinds]
    pairs = zip(columns, values.kinds, strict=True)
    return Columns(Dates(column) if kind is Kind.DATE else column for column, kind in pairs)


def concatenate(parts: Sequence[Values]) -> Values:
    if isinstance(parts[0], Mixed):
        columns = zip(*(part.categories for part in parts), strict=True)
        return Mixed(
            parts[0].kinds,
            np.concatenate([part.numbers for part in parts]),
            [pa.concat_arrays(list(map(_decoded, column))) for column in columns],
        )
    if any(map(is_sparse, parts)):
        from scipy import sparse

        return sparse.vstack(list(map(sparse.csr_matrix, parts)), format="csr")
    return np.concatenate(parts)


def row_bytes(values: Values) -> NDArray[np.int64]:
    """The memory that each row takes. Series are always held whole, and count for nothing."""
    if is_sparse(values):
        return np.asarray(np.diff(values.indptr), np.int64) * 12
    if not isinstance(values, Mixed):
        return np.full(len(values), 8 * values.shape[1] if values.ndim == 2 else 0)
    import pyarrow.compute as pc

    sizes = row_bytes(values.numbers)
    for cells in values.categories:
        lengths = to_numbers(pc.binary_length(_decoded(cells)))
        sizes += 4 + np.nan_to_num(lengths).astype(np.int64)
    return sizes


def empty_rows(values: Values) -> NDArray[np.intp]:
    """The rows without any value."""
    if is_sparse(values):
        return np.zeros(0, np.intp)
    numbers = values.numbers if isinstance(values, Mixed) else values
    rows = np.flatnonzero(np.isnan(numbers[:, :1]).all(axis=1))
    rows = rows[np.isnan(numbers[rows]).all(axis=1)]
    for cells in values.categories if isinstance(values, Mixed) else ():
        if not len(rows):
            break
        missing = _decoded(cells.take(from_numbers(rows))).is_null()
        rows = rows[to_numbers(missing.cast(pa.uint8())).view(bool)]
    return rows


def _decoded(cells: pa.Array) -> pa.Array:
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
