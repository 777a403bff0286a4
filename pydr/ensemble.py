"""The classifier for any numeric table."""

import functools
import os
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np

from pydr import _core
from pydr._estimator import Estimator
from pydr._labels import as_targets
from pydr._parameters import (
    as_class_weights,
    as_row_weights,
    as_seed,
    as_size,
    check_weighted_labels,
)
from pydr._rows import Array, Rows, width
from pydr._schedule import Round
from pydr.inspection import ensemble as inspection

Size = int | Literal["auto"]


class DREnsembleClassifier(Estimator[_core.Ensemble]):
    """Many small views of a row, each encoded by the thesis's method, with learned weights.

    It needs no tuning and no preprocessing: columns may have any scale, NaN and infinities.

    Parameters
    ----------
    n_views : int or "auto", default="auto"
        From 1 to 4,096. Time and memory are in proportion to it. "auto" takes 64 to 256.
    view_size : int or "auto", default="auto"
        The channels that a view ranks, from 2 to 16. Each one more doubles the memory. "auto"
        takes 12, or fewer with many classes.
    class_weight : dict, "balanced" or None, default=None
        How much each label's rows count. "balanced" is in inverse proportion to their number.
    random_state : int, RandomState or None, default=None
        One seed gives one model.
    n_jobs : int or None, default=None
        Threads. None is one, and -1 all that the process may use. Results do not depend on it.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = DREnsembleClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        n_views: Size = "auto",
        view_size: Size = "auto",
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_views = n_views
        self.view_size = view_size
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns these rows in place of all before. A row of weight 0 is left out."""

        def learn(rows: Rows, targets: _core.Targets) -> _core.Ensemble:
            model = self._new_model(rows)
            check_weighted_labels(model.options().class_weights, targets)
            model.fit(rows, targets, as_row_weights(sample_weight, targets), self._threads(), None)
            return model

        return self._adopt(self._learn_anew(X, y, None, learn))

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learns more rows in one pass. New classes may come at any time.

        The first batch fixes the scaling and the views, so it should be a fair sample of a few
        thousand rows. `classes` lists some classes in advance.
        """

        def learn(
            model: _core.Ensemble | None, rows: Rows, targets: _core.Targets
        ) -> _core.Ensemble:
            model = model or self._new_model(rows)
            weights = as_row_weights(sample_weight, targets)
            model.partial_fit(rows, targets, weights, self._threads(), None)
            return model

        if self.__sklearn_is_fitted__() or not self._begin_stream(
            self._learn_anew(X, y, classes, functools.partial(learn, None))
        ):
            rows, targets = self._rows(X), self._targets(y, classes)
            self._model.set_class_weights(self._class_weights())
            learn(self._model, rows, targets)
        return self

    def decision_function(self, X: Any) -> Array:
        """Each class's logit less their mean; with two classes, the second's log odds."""
        scores = self._fitted().decision_function(self._rows(X), self._threads())
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def explain(self, X: Any) -> list[dict[str, Any]]:
        """For each row, its prediction and each feature's contribution to it, ready for JSON."""
        return inspection.explain(self._fitted(), self._rows(X), self._threads())

    def summary(self) -> dict[str, Any]:
        """The model's classes, features, views, sets and size, ready for JSON."""
        return inspection.summary(self._fitted())

    def save(self, path: str | os.PathLike[str], predict_only: bool = False) -> None:
        """Writes the model for `pydr.load`. An existing file is replaced whole or not at all.

        With `predict_only`, the file is several times smaller, and its model cannot learn more.
        """
        self._fitted().save(path, predict_only, self._threads())

    @property
    def feature_importances_(self) -> Array:
        """Each feature's share of the contributions to a sample of the rows learnt."""
        return np.array(self._fitted().importances())

    @property
    def n_views_(self) -> int:
        return self._fitted().views()

    @property
    def view_size_(self) -> int:
        return self._fitted().view_size()

    @property
    def n_sets_(self) -> Array:
        """The sets that have weights at each level, over all views."""
        return np.array(self._fitted().sets(), dtype=np.int64)

    @classmethod
    def _of(cls, model: _core.Ensemble) -> Self:
        options = model.options()
        weights = options.class_weights
        return cls(
            options.views or "auto",
            options.view_size or "auto",
            "balanced" if weights.balanced else weights.by_label or None,
            options.seed,
        )._adopt(model)

    # Fitting in rounds, as pydr::Ensemble describes it, for Dask and for files past memory.

    def _begin_rounds(
        self, X: Any, y: Any, classes: Any, class_counts: Any, sample_weight: Any = None
    ) -> Self:
        def begin(rows: Rows, targets: _core.Targets) -> _core.Ensemble:
            model = self._new_model(rows)
            counts = np.asarray(class_counts)[np.argsort(classes)].tolist()
            weights = as_row_weights(sample_weight, targets)
            model.begin_rounds(rows, targets, weights, counts, self._threads(), None)
            return model

        return self._adopt(self._learn_anew(X, y, classes, begin))

    def _learn_round(
        self, X: Any, y: Any, part: Round, seed: int, sample_weight: Any = None
    ) -> Self:
        targets = as_targets(y)
        weights = as_row_weights(sample_weight, targets)
        self._fitted().learn_round(self._rows(X), targets, weights, part, seed, self._threads())
        return self

    def _average(self, other: Self, share: float) -> Self:
        self._fitted().average(other._fitted(), share, self._threads())
        return self

    def _new_model(self, rows: Rows) -> _core.Ensemble:
        views, size = as_size("n_views", self.n_views), as_size("view_size", self.view_size)
        seed = as_seed(self.random_state)
        options = _core.EnsembleOptions(views, size, seed, self._class_weights())
        return _core.Ensemble(width(rows), options)

    def _class_weights(self) -> _core.ClassWeights:
        return as_class_weights(self.class_weight)
