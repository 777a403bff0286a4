"""Reads a frame's column of text by the rules that the command line has for a file's."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pydr import _core
from pydr._rows import Array
from pydr.tables.arrow import from_texts
from pydr.tables.errors import BadCell
from pydr.tables.kinds import Kind
from pydr.tables.table import ReadOptions, Table, positional_name

# The first batch mostly settles the kind, so it is short.
_FIRST_BATCH_ROWS, _BATCH_ROWS = 2048, 1 << 16


class _TextColumn(Table):
    def __init__(self, cells: Any, position: int, name: str | None):
        super().__init__("X", position + 1, None, ReadOptions())
        self._cells = cells if isinstance(cells, np.ndarray) else pa.chunked_array(cells)
        self._column_name = name or positional_name(position)

    def column_name(self, position: int) -> str:
        return self._column_name

    def _read(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[list[pa.Array]]:
        start, rows = 0, _FIRST_BATCH_ROWS
        while len(cells := self._cells[start : start + rows]):
            if isinstance(cells, np.ndarray):
                yield [from_texts([text or "" for text in _core.level_texts(cells)])]
            else:
                yield [cells.cast(pa.string()).combine_chunks()]
            start, rows = start + rows, _BATCH_ROWS


def kind_of_text(cells: Any) -> str:
    """A column without any value stays a category, which later rows may fill."""
    column = _TextColumn(cells, 0, None)
    kind = column.kinds([0])[0]
    if kind is Kind.NUMBER and all(
        batch.features[0].null_count == len(batch.features[0])
        for batch in column.batches({0: Kind.CATEGORY})
    ):
        return Kind.CATEGORY.value
    return kind.value


def read(
    cells: Any, kind: str, position: int, name: str | None, date_orders: Mapping[int, str]
) -> tuple[Array, dict[int, str]]:
    """Numbers, or dates as seconds, and the order of day and month if the column has one."""
    column = _TextColumn(cells, position, name)
    column.earlier_date_orders = date_orders
    try:
        batches = list(column.batches({position: Kind(kind)}))
    except BadCell as error:
        if error.setting == "date_order":
            fix = "Convert the column to dates first, with its format."
        else:
            fix = "If the column is a category, name it in categorical_features and fit again."
        raise ValueError(f"{error} {fix}") from None
    values = np.concatenate([np.empty(0), *(batch.features[0] for batch in batches)])
    return values, column.date_orders
