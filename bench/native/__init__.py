"""Jobs that run and clock themselves in C++, in the driver beside this file."""

import ctypes
import weakref
from ctypes import c_char_p, c_double, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from bench.case import Settings
from bench.datasets.split import Array
from bench.native import build
from bench.timing import Job


class _Input(ctypes.Structure):
    _fields_ = (
        ("values", c_void_p),
        ("labels", c_void_p),
        ("rows", c_size_t),
        ("features", c_size_t),
        ("path", c_char_p),
        ("other", c_void_p),
        ("starts", c_void_p),
        ("indices", c_void_p),
        ("columns", c_void_p),
        ("is_text", c_void_p),
    )


def _fields(X: Any) -> tuple[dict[str, Array], list[object]]:
    """The arrays for an `_Input` of these rows, and those that they point into."""
    if sparse.issparse(X):
        starts, indices = X.indptr.astype(np.int64), X.indices.astype(np.int32)
        return {"values": X.data.astype(float), "starts": starts, "indices": indices}, []
    if not isinstance(X, pd.DataFrame):
        return {"values": np.ascontiguousarray(X, float)}, []
    is_text = np.array([dtype.kind not in "biuf" for dtype in X.dtypes])
    columns: list[Any] = [
        (c_char_p * len(X))(*map(str.encode, cells))
        if has_text
        else np.ctypeslib.as_ctypes(np.array(cells, float))
        for has_text, (_, cells) in zip(is_text, X.items(), strict=True)
    ]
    addresses = np.array(list(map(ctypes.addressof, columns)), np.uintp)
    return {"columns": addresses, "is_text": is_text}, columns


@cache
def _library(settings: Settings) -> ctypes.CDLL:
    library = ctypes.CDLL(str(build.driver(settings)))
    for name, result, *arguments in (
        ("bench_error", c_char_p),
        ("bench_make", c_void_p, c_char_p, c_size_t, c_size_t),
        ("bench_run", c_double, c_void_p, c_char_p, ctypes.POINTER(_Input)),
        ("bench_checksum", c_uint64, c_void_p),
        ("bench_free", None, c_void_p),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class Subject:
    """Of the kind DR, Ensemble, Series, list (all sets of `size` features) or reads (bytes)."""

    def __init__(self, settings: Settings, kind: str, size: int = 0, classes: int = 0) -> None:
        self._library = _library(settings)
        self._handle = self._library.bench_make(kind.encode(), size, classes)
        if not self._handle:
            raise RuntimeError(self._library.bench_error().decode())
        weakref.finalize(self, self._library.bench_free, self._handle)

    def _job(self, operation: str, arguments: _Input, *borrowed: object) -> Job:
        # The default argument keeps alive what `arguments` points at.
        def run(_borrowed: object = borrowed) -> float:
            seconds: float = self._library.bench_run(self._handle, operation.encode(), arguments)
            if seconds < 0:
                raise RuntimeError(self._library.bench_error().decode())
            return seconds

        return Job(run, arguments.rows)

    def job(self, operation: str, X: Any, y: Array | None = None) -> Job:
        """X is an array, a frame of numbers and texts, a CSR matrix, or series of one channel."""
        arrays, columns = _fields(X)
        if y is not None:
            arrays["labels"] = np.ascontiguousarray(y, np.int64)
        addresses = {name: array.ctypes.data for name, array in arrays.items()}
        arguments = _Input(rows=X.shape[0], features=X.shape[-1], **addresses)
        return self._job(operation, arguments, arrays, columns)

    def filing(self, operation: str, path: Path, rows: int) -> Job:
        return self._job(operation, _Input(rows=rows, path=bytes(path)))

    def merging(self, other: Self, rows: int) -> Job:
        return self._job("merge", _Input(rows=rows, other=other._handle), other)

    def reading(self, words: int, rows: int = 10_000) -> Job:
        return self._job("read", _Input(rows=rows, features=words))

    def load(self, path: Path) -> Self:
        self.filing("load", path, 0).run()
        return self

    def fit(self, X: Array, y: Array) -> Self:
        self.job("fit", X, y).run()
        return self

    def checksum(self) -> int:
        return int(self._library.bench_checksum(self._handle))
