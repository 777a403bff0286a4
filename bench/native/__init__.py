"""Jobs that run and clock themselves in C++, in the driver beside this file."""

import ctypes
import weakref
from ctypes import c_char_p, c_double, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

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
    )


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
    """A kind is DR, Ensemble, list (all sets of `size` features) or reads (of `size` bytes)."""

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

    def job(self, operation: str, X: Array, y: Array | None = None) -> Job:
        X = np.ascontiguousarray(X, float)
        y = None if y is None else np.ascontiguousarray(y, np.int64)
        arguments = _Input(X.ctypes.data, None if y is None else y.ctypes.data, *X.shape)
        return self._job(operation, arguments, X, y)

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
