"""File input: delimited text, Parquet and NumPy files as batches of numbers and labels.

What a reader should know about a file (skipped titles, rows without a class) goes to the
``pydr.tables`` logger at level INFO. What stops the reading raises `TableError`.
"""

from pydr.tables.labelled import LabelledRows
from pydr.tables.schema import Choice
from pydr.tables.table import ReadOptions, TableError
from pydr.tables.workspace import Workspace

__all__ = ["Choice", "LabelledRows", "ReadOptions", "TableError", "Workspace"]
