"""The thesis's classifier."""

import os
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from pydr import _core
from pydr._estimator import Estimator
from pydr._labels import as_targets, common_type, label_array
from pydr._rows import Array, Rows
from pydr._table import width
from pydr.inspection import classifier as inspection
from pydr.inspection.classifier import WEIGHTINGS


class DRClassifier(Estimator[_core.Classifier]):
    """Classification by distributed representation, exactly as the thesis defines it.

    A row is ranked, and each of its N-1 sets of largest features is looked up in a hash table.
    It suits rows whose features share a scale, such as curves, spectra and pixel counts.
    A large model takes about 8 bytes for each row and set at most, or 12 past 48 features.

    Parameters
    ----------
    weighting : {"presence", "count", "frequency", "exclusive"}, default="presence"
        A class's score: the levels at which it has seen the row's set (DR); the sum of its counts;
        that sum over its rows (DR-W); or the levels at which no other class has seen the set.
        It can change after fit.
    n_jobs : int or None, default=None
        Threads. None is one, and -1 all that the process may use. Results do not depend on it.

    Examples
    --------
    >>> model = DRClassifier().fit([[1, 5, 2], [6, 1, 7]], ["hill", "valley"])
    >>> model.predict([[10, 90, 20]]).tolist()
    ['hill']
    >>> model.class_scores([[10, 90, 20]]).tolist()
    [[2.0, 0.0]]
    """

    def __init__(self, weighting: str = "presence", n_jobs: int | None = None) -> None:
        self.weighting = weighting
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Learns these rows in place of all before."""
        return self._adopt(self._learn_anew(X, y, None, self._count))

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learns more rows. New classes may come at any time; `classes` lists some in advance."""
        if self.__sklearn_is_fitted__() or not self._begin_stream(
            self._learn_anew(X, y, classes, self._count)
        ):
            self._ready().partial_fit(self._rows(X), self._targets(y, classes), self._threads())
        return self

    def merge(self, other: "DRClassifier") -> Self:
        """Adds another model's counts, in place. It equals having learnt both models' rows."""
        if not isinstance(other, DRClassifier):
            raise TypeError(f"Only a DRClassifier can be merged, not {type(other).__name__}.")
        theirs = other._fitted()
        if self.__sklearn_is_fitted__():
            ours = self._model
        else:
            ours = _core.Classifier(theirs.features)
            ours.describe(theirs.description())
        ours.merge(theirs, common_type(ours.label_type(), theirs.label_type()), self._threads())
        return self._adopt(ours)

    def forget(self, X: Any, y: Any) -> Self:
        """Takes rows out, in place, as if they had never been learnt. If any was not, none goes."""
        self._fitted().forget(self._rows(X), as_targets(y), self._threads())
        return self

    def class_scores(self, X: Any) -> Array:
        """Each row's raw score for each of `classes_`."""
        return self._ready().class_scores(self._rows(X), self._threads())

    def leave_one_out(self, X: Any, y: Any) -> Array:
        """For rows that the model has learnt: what it would predict for each without that row."""
        model = self._ready()
        classes, columns = model.leave_one_out(self._rows(X), as_targets(y), self._threads())
        return label_array(classes).take(columns)

    def class_indices(self, label: Any) -> list[list[int]]:
        """The thesis's form of a class model: for each level, the sorted indices of its sets."""
        (known,) = as_targets([label]).labels
        return [level.tolist() for level in _core.class_indices(self._fitted(), known)]

    def explain(self, X: Any) -> list[dict[str, Any]]:
        """For each row, its prediction and the sets that decided it, ready for JSON."""
        return inspection.explain(self._ready(), self._rows(X), self._threads())

    def summary(self) -> dict[str, Any]:
        """The model's classes, features, sets, size and weaknesses, ready for JSON."""
        return inspection.summary(self._ready(), self._threads())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model for `pydr.load`. An existing file is replaced whole or not at all."""
        self._ready().save(path, self._threads())

    @property
    def feature_importances_(self) -> Array:
        """How far each feature's mean rank varies between the classes, as shares of one."""
        return np.array(self._fitted().importances(self._threads()))

    @property
    def n_sets_(self) -> Array:
        """The distinct sets at each level, from 1 to N-1."""
        return np.array(self._fitted().sets(), dtype=np.int64)

    @property
    def n_entries_(self) -> int:
        """The pairs of a set and a class that has it."""
        return self._fitted().entries()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # Two features have only two orders, which cannot separate three blobs.
        tags.classifier_tags.poor_score = True
        return tags

    @classmethod
    def _of(cls, model: _core.Classifier) -> Self:
        return cls(WEIGHTINGS[model.weighting])._adopt(model)

    def _weighting_code(self) -> int:
        if self.weighting not in WEIGHTINGS:
            raise ValueError(f"weighting is {self.weighting!r}. Choose from {WEIGHTINGS}.")
        return WEIGHTINGS.index(self.weighting)

    def _ready(self) -> _core.Classifier:
        model = self._fitted()
        model.weighting = self._weighting_code()
        return model

    def _count(self, rows: Rows, targets: _core.Targets) -> _core.Classifier:
        model = _core.Classifier(width(rows))
        model.weighting = self._weighting_code()
        model.partial_fit(rows, targets, self._threads())
        return model
