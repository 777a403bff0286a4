"""NumPy's .npy and .npz files."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.tables.arrow import from_numbers, from_texts
from pydr.tables.errors import TableError, unreadable
from pydr.tables.kinds import Kind
from pydr.tables.table import ReadOptions, Table

log = logging.getLogger(__name__)

# NumPy's own limit is too low for the names of a few hundred fields.
_LONGEST_HEADER = 1 << 22


class ArrayTable(Table):
    """A matrix or a record array. In an .npz file, a vector of classes adds a last column."""

    def __init__(self, path: Path, name: str, options: ReadOptions):
        with unreadable(name, "Save it again, as arrays of numbers or of text."):
            self.arrays = arrays = _load(path, name, options.part)
        rows = arrays[0]
        self._columns = [column for array in arrays for column in _columns(array)]
        if rows.ndim < (1 if rows.dtype.names else 2) or any(
            column.shape != (len(rows),) for column in self._columns
        ):
            raise TableError(
                f"{name} holds the shape {' and '.join(str(array.shape) for array in arrays)}. "
                "Save a matrix with one row an example and, beside it, at most one class a row."
            )
        self._n_rows = len(rows)
        header = [field for field in rows.dtype.names or () for _ in _columns(rows[field])]
        names = [*header, *["y"] * (len(arrays) - 1)] if header else None
        super().__init__(name, len(self._columns), names, options)

    def _read(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[list[pa.Array]]:
        for start in range(0, self._n_rows, self.batch_rows):
            yield [_as_arrow(self._columns[p][start : start + self.batch_rows]) for p in positions]


def _load(path: Path, name: str, part: str) -> list[NDArray[Any]]:
    loaded = np.load(path, mmap_mode="r", allow_pickle=False, max_header_size=_LONGEST_HEADER)
    if isinstance(loaded, np.ndarray):
        return [np.asarray(loaded)]
    with loaded:
        keys = {key.lower(): key for key in loaded.files}
        for ending in (f"_{part}", ""):
            if f"x{ending}" in keys:
                chosen = [keys[key] for key in (f"x{ending}", f"y{ending}") if key in keys]
                if len(chosen) < len(keys):
                    log.info("%s: took %s.", name, " and ".join(chosen))
                break
        else:
            chosen = loaded.files
        if len(chosen) > 2:
            raise TableError(f"{name} holds {listing(chosen)}. Name the arrays to read X and y.")
        arrays = sorted((loaded[key] for key in chosen), key=lambda array: -len(_columns(array)))
    if len(arrays) == 2 and len(_columns(arrays[1])) > 1:
        raise TableError(f"{name} holds two matrices. Save the classes as one vector, named y.")
    return arrays


def _columns(array: NDArray[Any]) -> list[NDArray[Any]]:
    """A stack of images has a column for each pixel."""
    if array.dtype.names:
        return [column for field in array.dtype.names for column in _columns(array[field])]
    if array.ndim < 2:
        return [array]
    return list(array.reshape(len(array), np.prod(array.shape[1:])).T)


def _as_arrow(cells: NDArray[Any]) -> pa.Array:
    if cells.dtype.kind in "iuf":
        native = cells.dtype.newbyteorder("=")
        return from_numbers(cells.astype(float if native.char in "eg" else native, order="C"))
    if cells.dtype.kind == "b":
        return from_numbers(cells.astype(np.uint8)).cast(pa.bool_())
    if cells.dtype.kind == "S":
        return from_texts([cell.decode(errors="backslashreplace") for cell in cells.tolist()])
    return from_texts(cells.astype(str).tolist())
