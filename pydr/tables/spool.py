"""Rows that do not fit in memory, kept on disk by DuckDB and given back shuffled."""

from collections.abc import Iterator

import numpy as np

from pydr.tables.arrow import QueryError, blob_table, fetch, stream
from pydr.tables.chunks import Chunk
from pydr.tables.workspace import Workspace

_CELLS_AN_INSERT = 1 << 21
_THREADS = 2
_MEMORY = "400MB"


class Spool:
    """A row is one blob with its code at the end, so that width costs the sort nothing."""

    def __init__(self, workspace: Workspace):
        # The memory that a sort needs grows with its threads.
        self._database = workspace.connect(memory_limit=_MEMORY, threads=str(_THREADS))
        self._database.execute("CREATE TABLE spool (cells BLOB)")

    def add(self, chunk: Chunk) -> None:
        step = max(_CELLS_AN_INSERT // chunk.values.shape[1], 1)
        for start in range(0, len(chunk.codes), step):
            part = slice(start, start + step)
            rows = np.column_stack([chunk.values[part], chunk.codes[part]])
            self._database.register("incoming", blob_table(rows))
            try:
                fetch(self._database, "INSERT INTO spool SELECT cells FROM incoming")
            except QueryError as error:
                raise _no_room(error) from error

    def read(self, shuffled: bool) -> Iterator[Chunk]:
        """The order is the same in every run."""
        query = "SELECT cells FROM spool" + " ORDER BY hash(rowid)" * shuffled
        try:
            for [column] in stream(self._database, query):
                rows = column.blobs_as_rows()
                yield Chunk(rows[:, :-1], rows[:, -1].astype(np.int32))
        except QueryError as error:
            raise _no_room(error) from error


def _no_room(error: QueryError) -> OSError:
    return OSError(
        f"Cannot keep the rows on disk: {error.cause}. Set TMPDIR to a folder with more room."
    )
