"""NumPy's .npy and .npz files."""

import logging
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.tables.cells import is_missing
from pydr.tables.table import Batch, NotANumber, Table, TableError

log = logging.getLogger(__name__)

_BATCH_CELLS = 1 << 20
_NUMERIC_KINDS = "biuf"


class ArrayTable(Table):
    """A matrix or a record array. In an .npz file, a vector of classes adds a last column."""

    def __init__(self, path: Path, name: str, part: str):
        try:
            arrays = _load(path, name, part)
        except TableError:
            raise
        except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise TableError(
                f"Cannot read {name}: {error}. Save it again, as arrays of numbers or of text."
            ) from error
        rows = arrays[0]
        fields = rows.dtype.names
        self._columns = [column for array in arrays for column in _columns(array)]
        if rows.ndim != (1 if fields else 2) or any(
            column.shape != (len(rows),) for column in self._columns
        ):
            raise TableError(
                f"{name} holds the shape {' and '.join(str(array.shape) for array in arrays)}. "
                "Save a matrix with one row an example and, beside it, at most one class a row."
            )
        self._n_rows = len(rows)
        header = None if fields is None else [*fields, *["y"] * (len(arrays) - 1)]
        super().__init__(name, len(self._columns), header)

    def batches(self, features: Sequence[int], texts: Sequence[int]) -> Iterator[Batch]:
        step = max(_BATCH_CELLS // max(self.width, 1), 256)
        for start in range(0, self._n_rows, step):
            rows = slice(start, min(start + step, self._n_rows))
            values = np.empty((rows.stop - start, len(features)), order="F")
            for index, position in enumerate(features):
                values[:, index] = self._numbers(position, rows)
            yield Batch(values, [_texts(self._columns[position][rows]) for position in texts])

    def _numbers(self, position: int, rows: slice) -> NDArray[Any]:
        cells = self._columns[position][rows]
        if cells.dtype.kind in _NUMERIC_KINDS:
            return cells
        numbers = np.empty(len(cells))
        for index, cell in enumerate(_texts(cells)):
            try:
                numbers[index] = np.nan if is_missing(cell) else float(cell)
            except ValueError:
                row = rows.start + index
                written = [_texts(column[row : row + 1])[0] for column in self._columns]
                raise NotANumber(self, row + 1, position, written) from None
        return numbers


def _load(path: Path, name: str, part: str) -> list[NDArray[Any]]:
    loaded = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return [_flat(np.asarray(loaded))]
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
        arrays = [loaded[key] for key in chosen] if len(chosen) <= 2 else []
        if not arrays or not all(isinstance(array, np.ndarray) for array in arrays):
            raise TableError(
                f"{name} is an archive of {listing(loaded.files) or 'nothing'}. Save a spreadsheet "
                "as CSV, unpack a zip file, or name the arrays of an .npz file X and y."
            )
    arrays = list(map(_flat, arrays))
    arrays.sort(key=lambda array: -len(_columns(array)))
    if len(arrays) == 2 and len(_columns(arrays[1])) > 1:
        raise TableError(f"{name} holds two matrices. Save the classes as one vector, named y.")
    return arrays


def _flat(array: NDArray[Any]) -> NDArray[Any]:
    """A stack of images has one row an image."""
    return array.reshape(len(array), -1) if array.ndim > 2 and array.size else array


def _columns(array: NDArray[Any]) -> list[NDArray[Any]]:
    if array.dtype.names:
        return [array[field] for field in array.dtype.names]
    return list(array.T) if array.ndim == 2 else [array]


def _texts(cells: NDArray[Any]) -> list[str]:
    if cells.dtype.kind == "S":
        return [cell.decode(errors="backslashreplace") for cell in cells.tolist()]
    texts: list[str] = cells.astype(str).tolist()
    if cells.dtype.kind == "f":
        # A matrix has one type, so whole classes come as floats.
        return ["" if text == "nan" else text.removesuffix(".0") for text in texts]
    return texts
