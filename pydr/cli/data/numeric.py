"""A table's features as the matrix of numbers that the classifiers take."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pydr.tables import Kind, Table

Matrix = NDArray[np.float64]

_DENSE_CELLS = 1 << 22


class NumericBatch(NamedTuple):
    values: Matrix
    #: Arrow strings, for each column that was asked for as text.
    texts: list[Any]


def numeric_batches(
    table: Table, features: Sequence[int], texts: Sequence[int]
) -> Iterator[NumericBatch]:
    """A category or a date among the features is an error that names its row."""
    step = max(_DENSE_CELLS // len(features), 1)
    for columns, written in table.batches(dict.fromkeys(features, Kind.NUMBER), texts):
        if isinstance(columns, list):
            yield NumericBatch(np.array(columns, np.float64).T, written)
            continue
        for start in range(0, columns.shape[0], step):
            rows = slice(start, start + step)
            yield NumericBatch(columns[rows].toarray(), [cells[rows] for cells in written])
