"""Query results as NumPy arrays, a batch at a time, through Arrow's C interface."""

from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
import nanoarrow
import numpy as np
from numpy.typing import NDArray

from pydr.tables.table import Matrix


class QueryError(OSError):
    """DuckDB's message, whether it came at the start of a query or in the middle of its stream."""

    @property
    def is_interruption(self) -> bool:
        """DuckDB catches Ctrl-C itself while it works."""
        return "interrupted" in str(self).partition("\n")[0].lower()

    @property
    def cause(self) -> str:
        """The message without the advice on DuckDB's own options."""
        lines = str(self).split("Possible")[0].split("\n\nLINE")[0].strip().splitlines()
        kept = lines if len(lines) <= 3 else [*lines[:2], lines[-1]]
        return "; ".join(line[:200] for line in kept if line).split(" Error: ", 1)[-1].rstrip(".")


class Column:
    """One column of one batch."""

    def __init__(self, array: Any):
        self._array = array
        self._view = array.view()
        self._rows = slice(array.offset, array.offset + array.length)

    def __len__(self) -> int:
        return int(self._array.length)

    def nulls(self) -> NDArray[np.intp]:
        """The rows that hold NULL."""
        if not self._view.null_count:
            return np.empty(0, np.intp)
        valid = np.unpackbits(np.frombuffer(self._view.buffer(0), np.uint8), bitorder="little")
        return np.flatnonzero(valid[self._rows] == 0)

    def numbers(self, dtype: type[np.generic] = np.float64) -> NDArray[Any]:
        """A view that lasts as long as this object. Rows with NULL hold anything."""
        return np.frombuffer(self._view.buffer(1), dtype)[self._rows]

    def objects(self) -> list[Any]:
        return list(nanoarrow.Array(self._array).to_pylist())

    def lists_as_rows(self, width: int) -> Matrix:
        """Lists of `width` doubles each, with NaN for NULL."""
        items = Column(self._array.child(0))
        values = items.numbers().copy()
        values[items.nulls()] = np.nan
        return values.reshape(len(self), width)


def as_matrix(columns: Sequence[Column]) -> Matrix:
    """Columns of doubles, with NaN for NULL. In column order, each is one plain copy."""
    values = np.empty((len(columns[0]), len(columns)), order="F")
    for index, column in enumerate(columns):
        values[:, index] = column.numbers()
        values[column.nulls(), index] = np.nan
    return values


def stream(
    database: duckdb.DuckDBPyConnection, query: str, **tables: object
) -> Iterator[list[Column]]:
    """Run `query` in memory that does not depend on the size of its result."""
    try:
        with database.cursor() as cursor:
            cursor.execute("SET enable_progress_bar = false")
            # Room for DuckDB to go on reading while the caller works on a batch.
            cursor.execute("SET max_streaming_buffer_size = '32MB'")
            for name, table in tables.items():
                cursor.register(name, table)
            with nanoarrow.c_array_stream(cursor.sql(query)) as batches:
                for batch in batches:
                    if batch.length:
                        yield [Column(child) for child in batch.children]
    except (duckdb.Error, RuntimeError) as error:
        raise QueryError(getattr(error, "message", None) or str(error)) from error


def fetch(database: duckdb.DuckDBPyConnection, query: str) -> list[Any]:
    """Every row of a small result."""
    try:
        return database.execute(query).fetchall()
    except duckdb.Error as error:
        raise QueryError(str(error)) from error
