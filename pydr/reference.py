"""The thesis's naive form, to check and to measure the fast one against."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pydr import _core
from pydr._labels import as_targets, label_array
from pydr._rows import Array, Rows, as_rows

__all__ = ["BitvectorClassifier"]


class BitvectorClassifier(ClassifierMixin, BaseEstimator):
    """Keeps 2^N - 2 packed bits for each class, and scores a row by AND and popcount.

    It gives the same answers as `DRClassifier()`. Where its vectors would not fit in memory,
    `fit` raises a MemoryError that says how much they need.

    >>> model = BitvectorClassifier().fit([[1, 5, 2], [6, 1, 7]], ["hill", "valley"])
    >>> model.class_vectors_.tolist()
    [[0, 1, 0, 0, 0, 1], [0, 0, 1, 0, 1, 0]]
    """

    def fit(self, X: Any, y: Any) -> Self:
        model = _core.Bitvectors(as_rows(X, self, min_rows=1), as_targets(y))
        validate_data(self, X, skip_check_array=True)
        self._model = model
        self.classes_ = label_array(model.classes()).copy()
        self.nbytes_ = model.bytes()
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.classes_.take(self._model.predict(rows, 1)[1])

    def class_scores(self, X: Any) -> Array:
        """The bits that each row's vector has in common with each class's."""
        rows = self._rows(X)
        return self._model.class_scores(rows, 1)

    @property
    def class_vectors_(self) -> Array:
        """Each class's vector, unpacked to one 0 or 1 for each set."""
        check_is_fitted(self)
        packed = self._model.vectors().view(np.uint8)
        return np.unpackbits(packed, axis=1, count=self._model.bits, bitorder="little")

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        rows = as_rows(X, self)
        validate_data(self, X, reset=False, skip_check_array=True)
        return rows
