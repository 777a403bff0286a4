"""The models behind --method, and their files.

Commands call the extension directly. The estimators would import scikit-learn, which takes several
times as long as all the rest of a small job, only to check what `data` has checked already.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pydr import _core
from pydr._labels import label_array
from pydr.cli.data.values import Values, for_core

#: The method of each of the thesis's weightings, in the extension's order.
DR_METHODS = ("dr", "dr (count)", "dr-w", "dr (exclusive)")


class Model:
    """One of the extension's models, taking rows as `data` gives them."""

    def __init__(self, core: Any, threads: int):
        self.core, self.threads = core, threads

    @property
    def method(self) -> str:
        if isinstance(self.core, _core.Classifier):
            return DR_METHODS[self.core.weighting]
        return "ensemble" if isinstance(self.core, _core.Ensemble) else "series"

    @property
    def classes(self) -> NDArray[Any]:
        return label_array(self.core.classes())

    def predict(self, values: Values) -> NDArray[Any]:
        """For each row, where its prediction is in `classes`."""
        indices: NDArray[Any] = self.core.predict(for_core(values), self.threads)[1]
        return indices

    def predict_proba(self, values: Values) -> Iterator[tuple[slice, NDArray[Any]]]:
        """The probabilities of one stretch of the rows after another, each of a few megabytes."""
        step = max((1 << 20) // len(self.classes), 1)
        for start in range(0, values.shape[0], step):
            rows = slice(start, start + step)
            yield rows, self.core.predict_proba(for_core(values[rows]), self.threads)

    def report(self, row: Values | None) -> dict[str, Any]:
        """The explanation of a row, or else the model's summary."""
        from pydr.inspection import classifier, ensemble, series

        if self.method in DR_METHODS:
            if row is None:
                return classifier.summary(self.core, self.threads)
            return classifier.explain(self.core, for_core(row), self.threads)[0]
        inspection: Any = series if self.method == "series" else ensemble
        if row is None:
            return dict(inspection.summary(self.core))
        return dict(inspection.explain(self.core, for_core(row), self.threads)[0])

    def save(self, path: str, predict_only: bool = False) -> None:
        options = [predict_only] if self.method == "ensemble" else []
        self.core.save(path, *options, self.threads)


def load_model(path: str, jobs: int | None = None) -> Model:
    threads = threads_for(jobs)
    with naming_the_file(path):
        return Model(_core.load(path, threads), threads)


@contextmanager
def naming_the_file(path: str) -> Iterator[None]:
    try:
        yield
    except _core.Error as error:
        raise _core.Error(str(error) if path in str(error) else f"{path}: {error}") from error


def threads_for(jobs: int | None) -> int:
    """By default all within a container's quota. joblib knows it too, but takes long to import."""
    if jobs is not None:
        return jobs
    cpus = _core.available_cpus()
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cpus, ceil(quota / period))
    return cpus
