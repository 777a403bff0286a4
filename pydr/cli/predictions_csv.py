"""Predictions as CSV that a spreadsheet opens as data."""

import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import duckdb
import numpy as np
from numpy.typing import NDArray

from pydr.tables.arrow import stream
from pydr.tables.cells import is_number
from pydr.tables.table import Matrix

_FORMULA = re.compile(r"[\s\0]*[-+=@\uff0d\uff0b\uff1d\uff20]|[\t\r]")
_SIGNS_ALONE = re.compile(r"[-+]+|\+/-|[=@]")
# In some countries a spreadsheet splits at semicolons, and would find a formula after one.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^$')
_ORDINARY = re.compile(r"\w[\w .:/-]*|")


def csv_cell(text: str) -> str:
    """A leading apostrophe keeps text from running as a formula. Numbers and signs cannot run.

    >>> print(*map(csv_cell, ["=1+1", "-1", "+", "a,b"]))
    '=1+1 -1 + "a,b"
    """
    if _FORMULA.match(text) and not (is_number(text) or _SIGNS_ALONE.fullmatch(text)):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class PredictionWriter:
    """Rows of the kept columns, ``prediction`` and, with `proba`, ``proba_<label>``."""

    def __init__(
        self,
        file: BinaryIO,
        database: duckdb.DuckDBPyConnection,
        classes: NDArray[Any],
        kept_names: Sequence[str],
        proba: bool,
    ):
        self._file, self._database = file, database
        labels = list(map(str, classes.tolist()))
        self._cells = np.array(list(map(csv_cell, labels)), object)
        header = [*kept_names, "prediction", *(f"proba_{label}" for label in labels if proba)]
        # It waits for the first rows, so that a file that cannot be read prints nothing.
        self._pending = ",".join(map(csv_cell, header)) + "\n"

    def write(
        self, kept: Sequence[list[str]], predicted: NDArray[np.intp], proba: Matrix | None
    ) -> None:
        """`predicted` holds indices into the classes."""
        columns = [
            [cell if _ORDINARY.fullmatch(cell) else csv_cell(cell) for cell in cells]
            for cells in kept
        ]
        columns.append(self._cells[predicted].tolist())
        if proba is not None:
            columns.append(self._joined(proba))
        lines = columns[0] if len(columns) == 1 else map(",".join, zip(*columns, strict=True))
        self._send("\n".join(lines) + "\n")

    def finish(self) -> None:
        self._send("")

    def _send(self, text: str) -> None:
        self._file.write((self._pending + text).encode())
        self._file.flush()
        self._pending = ""

    def _joined(self, proba: Matrix) -> list[str]:
        """Every digit, since a tie's winner leads by the last. DuckDB prints them the fastest."""
        query = "SELECT concat_ws(',', *COLUMNS(*)) FROM proba"
        table = {f"p{index}": column for index, column in enumerate(proba.T.copy())}
        batches = stream(self._database, query, proba=table)
        return [line for [column] in batches for line in column.objects()]
