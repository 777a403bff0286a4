"""A saved model that only predicts.

Importing scikit-learn takes several times as long as all the rest of a small `pydr predict`, and
`data` has already checked what an estimator would.
"""

from contextlib import suppress
from math import ceil
from pathlib import Path

from pydr import _core
from pydr._labels import label_array
from pydr._rows import Array


class Predictor:
    """Its attributes are those of an estimator, as far as `data` reads them."""

    def __init__(self, path: str):
        self._threads = _usable_cpus()
        self._model = _core.load(path, self._threads)
        self.classes_ = label_array(self._model.classes())
        self.n_features_in_ = self._model.features
        if isinstance(self._model, _core.SeriesClassifier):
            self.n_features_in_ *= self._model.typical_length()

    def class_columns(self, values: Array) -> Array:
        """For each row, where its prediction is in `classes_`."""
        return self._model.predict(values, self._threads)[1]

    def predict_proba(self, values: Array) -> Array:
        return self._model.predict_proba(values, self._threads)


def _usable_cpus() -> int:
    """Within a container's quota. joblib knows it too, but takes long to import."""
    cpus = _core.available_cpus()
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cpus, ceil(quota / period))
    return cpus
