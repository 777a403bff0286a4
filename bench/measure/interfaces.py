"""One saved model's operations through Python, C++, the AVX2 kernel and the command line."""

import itertools
import pickle
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import dump_svmlight_file

import pydr
from bench import kernels, native
from bench.case import Settings
from bench.datasets.split import Array
from bench.measure.commands import pydr_command
from bench.timing import Job, call, sample, within

PYTHON, CPP, AVX2, COMMAND = "Python", "C++", "Python on AVX2", "Command line"


class Interfaces:
    """`fit` comes first. The other operations meet the model that it saves."""

    def __init__(self, settings: Settings, folder: Path, avx2: ProcessPoolExecutor | None):
        self._settings, self._folder, self._avx2 = settings, folder, avx2
        self._numbers = itertools.count()
        self.saved = folder / "model.pydr"

    def fit(self, estimator: Any, X: Any, y: Array) -> dict[str, Job]:
        """C++ is left out: it would repeat Python's seconds, all of which the library takes."""
        self.model = estimator.fit(X, y)
        self.model.save(self.saved)
        self._kind = "Series" if isinstance(estimator, pydr.DRSeriesClassifier) else "Ensemble"
        return self._python_jobs("fit", X, y) | {COMMAND: self._command("fit", X, y)}

    def jobs(
        self, operation: str, X: Any, y: Array | None = None, *, command: bool
    ) -> dict[str, Job]:
        jobs = self._python_jobs(operation, X, y) | {CPP: self._cpp(operation, X, y)}
        return jobs | ({COMMAND: self._command(operation, X, y)} if command else {})

    def _new_path(self, suffix: str) -> Path:
        return self._folder / f"{next(self._numbers)}{suffix}"

    def _python_jobs(self, *arguments: Any) -> dict[str, Job]:
        jobs = {PYTHON: _python_job(self.saved, *arguments)}
        if pool := self._avx2:
            order = self._new_path(".pickle")
            order.write_bytes(pickle.dumps((self.saved, *arguments)))
            jobs[AVX2] = Job(lambda: pool.submit(_run_order, order).result(), jobs[PYTHON].rows)
        return jobs

    def _cpp(self, operation: str, X: Any, y: Array | None) -> Job:
        subject = native.Subject(self._settings, self._kind).load(self.saved)
        if operation == "load":
            return subject.filing(operation, self.saved, X.shape[0])
        if operation == "export_c":
            return subject.filing(operation, self._new_path(".h"), X.shape[0])
        job = subject.job(operation, X, y)
        reloading = subject.filing("load", self.saved, 0)
        return within(job, before=reloading) if operation == "partial_fit" else job

    def _command(self, operation: str, X: Any, y: Array | None) -> Job:
        output, preparing = self._new_path(".out"), None
        arguments: tuple[object, ...]
        if operation == "load":
            arguments = "inspect", self.saved
        elif operation == "export_c":
            arguments = "export", self.saved, "-o", output
        elif operation == "fit":
            arguments = "train", self._written(X, y), "-o", output, "--method", self._kind.lower()
        elif operation == "partial_fit":
            arguments = "train", self._written(X, y), "-o", output, "--update"
            preparing = call(partial(shutil.copy, self.saved, output), 0)
        elif operation == "explain":
            arguments = "inspect", self.saved, "--explain", self._written(X, y), "--row", 1
        else:
            arguments = "predict", self.saved, self._written(X, y), "--proba"
        return within(Job(pydr_command(*arguments).run, X.shape[0]), before=preparing)

    def _written(self, X: Any, y: Array | None) -> Path:
        """A frame as CSV, sparse rows as LIBSVM and series as NumPy's."""
        labels = np.zeros(X.shape[0], int) if y is None else y
        path = self._new_path(".data")
        with path.open("wb") as file:
            if isinstance(X, pd.DataFrame):
                X.assign(label=labels).to_csv(file, index=False)
            elif sparse.issparse(X):
                dump_svmlight_file(X, labels, file)
            else:
                np.savez(file, X=X, y=labels)
        return path


@contextmanager
def interfaces(settings: Settings) -> Iterator[Interfaces]:
    """Enter it before this process has used pydr."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=settings.cache)))
        has_avx2 = "avx2" in kernels.names()[1:]
        yield Interfaces(
            settings, folder, stack.enter_context(kernels.worker("avx2")) if has_avx2 else None
        )


def _python_job(saved: Path, operation: str, X: Any, y: Array | None) -> Job:
    model: Any = pydr.load(saved)
    rows = X.shape[0]
    if operation == "load":
        return call(partial(pydr.load, saved), rows)
    if operation == "export_c":
        return call(partial(model.export_c, saved.with_suffix(".h")), rows)
    if y is None:
        return call(partial(getattr(model, operation), X), rows)

    def learn_anew() -> float:
        fresh = clone(model) if operation == "fit" else pydr.load(saved)
        return call(partial(getattr(fresh, operation), X, y), rows).run()

    return Job(learn_anew, rows)


@lru_cache(1)
def _ordered_job(order: Path) -> Job:
    return _python_job(*pickle.loads(order.read_bytes()))


def _run_order(order: Path) -> float:
    """The worker repeats a short job itself, since it has just woken and its caches are cold."""
    return sample(_ordered_job(order))
