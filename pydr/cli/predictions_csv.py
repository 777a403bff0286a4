"""Predictions as CSV that a spreadsheet opens as data."""

import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pydr.cli.data.values import Matrix
from pydr.tables.arrow import from_numbers, from_texts
from pydr.tables.cells import is_number

_FORMULA = re.compile(r"[\s\0]*[-+=@\uff0d\uff0b\uff1d\uff20]|[\t\r]")
_SIGNS_ALONE = re.compile(r"[-+]+|\+/-|[=@]")
# In some countries a spreadsheet splits at semicolons, and would find a formula after one.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^$')
_ORDINARY = r"^([\pL\pN_][\pL\pN_ .:/-]*)?$"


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
        self, file: BinaryIO, classes: NDArray[Any], kept_names: Sequence[str], proba: bool
    ):
        self._file = file
        labels = list(map(str, classes.tolist()))
        self._cells = np.array(list(map(csv_cell, labels)), object)
        header = [*kept_names, "prediction", *(f"proba_{label}" for label in labels if proba)]
        # It waits for the first rows, so that a file that cannot be read prints nothing.
        self._pending = ",".join(map(csv_cell, header)) + "\n"

    def write(
        self, kept: Sequence[pa.Array], predicted: NDArray[np.intp], proba: Matrix | None
    ) -> None:
        """`predicted` holds indices into the classes."""
        columns = [*map(_kept_cells, kept), self._cells[predicted].tolist()]
        if proba is not None:
            columns.append(_joined(proba))
        lines = columns[0] if len(columns) == 1 else map(",".join, zip(*columns, strict=True))
        self._send("\n".join(lines) + "\n")

    def finish(self) -> None:
        self._send("")

    def _send(self, text: str) -> None:
        self._file.write((self._pending + text).encode())
        self._file.flush()
        self._pending = ""


def _kept_cells(texts: pa.Array) -> list[str]:
    import pyarrow.compute as pc

    cells: list[str] = texts.to_pylist()
    for row in pc.indices_nonzero(
        pc.invert(pc.match_substring_regex(texts, _ORDINARY))
    ).to_pylist():
        cells[row] = csv_cell(cells[row])
    return cells


def _joined(proba: Matrix) -> list[str]:
    """Every digit, since a tie's winner leads by the last. Arrow prints them the fastest."""
    import pyarrow.compute as pc

    digits = from_numbers(proba.ravel()).cast(pa.string())
    offsets = from_numbers(np.arange(0, proba.size + 1, proba.shape[1], dtype=np.int32))
    rows = pa.ListArray.from_arrays(offsets, digits)
    return list(pc.binary_join(rows, from_texts([","])[0]).to_pylist())
