"""Files as batches of typed columns: numbers, dates and categories.

A file is read exactly, or `TableError` names the row and the cause. What a reader should know
besides goes to the ``pydr.tables`` logger. Where a field of `ReadOptions` would settle the matter,
the error or the log record names it in its `setting`.
"""

from pydr.tables.errors import BadCell, TableError
from pydr.tables.formats import open_table
from pydr.tables.kinds import Kind
from pydr.tables.table import Batch, ReadOptions, Table

__all__ = ["BadCell", "Batch", "Kind", "ReadOptions", "Table", "TableError", "open_table"]
