"""Reads a frame's column of text by the rules that the command line has for a file's."""

from collections.abc import Collection, Iterator, Sequence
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

    def _read(self, positions: Sequence[int], numeric: Collection[int]) -> Iterator[list[pa.Array]]:
        start, rows = 0, _FIRST_BATCH_ROWS
        while len(cells := self._cells[start : start + rows]):
            if isinstance(cells, np.ndarray):
                yield [from_texts([text or "" for text in _core.level_texts(cells)])]
            else:
                yield [cells.cast(pa.string()).combine_chunks()]
            start, rows = start + rows, _BATCH_ROWS


def read_text(cells: Any, kind: str | None, position: int, name: str | None) -> tuple[str, Array]:
    """The column's kind, found out if need be, and its numbers or seconds. A category has none."""
    column = _TextColumn(cells, position, name)
    found = Kind(kind) if kind else column.kinds([position])[position]
    if found is Kind.CATEGORY:
        return found.value, np.empty(0)
    try:
        batches = [batch.features[0] for batch in column.batches({position: found})]
    except BadCell as error:
        if error.setting == "date_order":
            fix = "Convert the column to dates first, with its format."
        elif kind:
            fix = f"The model learnt this column as a {kind}."
        else:
            fix = "If the column is a category, name it in categorical_features."
        raise ValueError(f"{error} {fix}") from None
    values = np.concatenate([np.empty(0), *batches])
    is_blank = kind is None and np.isnan(values).all()
    return Kind.CATEGORY.value if is_blank else found.value, values
