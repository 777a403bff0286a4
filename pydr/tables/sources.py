"""From a path, or ``-`` for standard input, to the table that reads it."""

import re
import shutil
import sys
from pathlib import Path
from typing import BinaryIO

from pydr.tables.arrays import ArrayTable
from pydr.tables.delimited import DelimitedTable
from pydr.tables.parquet import ParquetTable
from pydr.tables.table import ReadOptions, Table, TableError
from pydr.tables.workspace import Workspace

STANDARD_INPUT = "-"
MODEL_SIGNATURE = b"\x89PYDR"

_NO_TABLES = {
    MODEL_SIGNATURE: "is a model, where a table was expected. See --help for the order of files.",
    rb"BZh\d1A|\xfd7zXZ": "is compressed with bzip2 or xz. Unpack it, or use gzip.",
    rb"\xd0\xcf\x11\xe0": "is a spreadsheet. Save it as CSV.",
    rb"ARROW1|\x89HDF|SQLite format": "is not a kind that pydr reads. Save it as Parquet or CSV.",
    rb'(\[\s*)?\{\s*"': "holds JSON. Save it as CSV or Parquet.",
}


def open_table(workspace: Workspace, source: str, options: ReadOptions) -> Table:
    """The first bytes tell the kind, since a pipe has no name to go by."""
    name, path = source, Path(source)
    if source == STANDARD_INPUT:
        name, path = "standard input", _copy(workspace, sys.stdin.buffer)
    elif not path.is_file():
        with path.open("rb") as pipe:
            path = _copy(workspace, pipe)
    with path.open("rb") as file:
        start = file.read(16)
    for signature, refusal in _NO_TABLES.items():
        if re.match(signature, start):
            raise TableError(f"{name} {refusal}")
    if start.startswith(b"PAR1\x15"):
        return ParquetTable(workspace.database, path, name)
    if start.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        return ArrayTable(path, name, options.part)
    compression = "gzip" if start.startswith(b"\x1f\x8b") else "auto"
    return DelimitedTable(workspace.database, path, name, compression, options)


def _copy(workspace: Workspace, pipe: BinaryIO) -> Path:
    """A table is read more than once, which a pipe does not allow."""
    path = workspace.scratch() / "input"
    with path.open("wb") as file:
        shutil.copyfileobj(pipe, file, 1 << 20)
    return path
