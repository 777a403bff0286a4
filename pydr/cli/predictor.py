"""A saved model that only predicts.

Importing scikit-learn takes several times as long as all the rest of a small `pydr predict`, and
`tables` has already checked what an estimator would.
"""

from pydr import _core
from pydr._labels import label_array
from pydr._rows import Array


class Predictor:
    """Its attributes are those of an estimator, as far as `tables` reads them."""

    def __init__(self, path: str, cpus: int):
        self._threads = min(cpus, _core.available_cpus())
        self._model = _core.load(path, self._threads)
        self.classes_ = label_array(self._model.classes())

    def class_columns(self, values: Array) -> Array:
        """For each row, where its prediction is in `classes_`."""
        return self._model.predict(values, self._threads)[1]

    def predict_proba(self, values: Array) -> Array:
        return self._model.predict_proba(values, self._threads)
