"""The classifier for signals whose patterns move."""

import os
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import Tags

from pydr import _core, _progress
from pydr._estimator import Estimator
from pydr._labels import as_targets, warn_of_continuous
from pydr._parameters import (
    as_class_weights,
    as_row_weights,
    as_seed,
    as_size,
    check_weighted_labels,
)
from pydr._rows import Array
from pydr._series_input import Series, as_series, channels_of
from pydr.inspection import series as inspection


class DRSeriesClassifier(Estimator[_core.SeriesClassifier]):
    """Small views that slide along a series, encoded by the thesis's method, with learned weights.

    X is (series, time), (series, channels, time), or a list of (channels, time) arrays. Series may
    have any scale and any lengths. NaN is a gap inside a series, and padding at its end.

    Parameters
    ----------
    n_views : int or "auto", default="auto"
        From 1 to 4,096. Time and memory are in proportion to it. "auto" takes 96 for one channel,
        and 8 more for each further one, up to 1,024.
    class_weight : dict, "balanced" or None, default=None
        How much each label's series count. "balanced" is in inverse proportion to their number.
    random_state : int, RandomState or None, default=None
        One seed gives one model.
    n_jobs : int or None, default=None
        Threads. None is one, and -1 all that the process may use. Results do not depend on it.
    verbose : bool, default=False
        Whether `fit` shows its share done and its time left.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(60) % 2
    >>> X = np.sin(np.outer(0.3 + 0.1 * y, range(100)) + rng.uniform(0, 7, (60, 1)))
    >>> X += rng.normal(0, 0.5, X.shape)
    >>> DRSeriesClassifier(random_state=0).fit(X[:20], y[:20]).score(X[20:], y[20:])
    1.0
    """

    def __init__(
        self,
        n_views: int | Literal["auto"] = "auto",
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_views = n_views
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns these series in place of all before. A series of weight 0 is left out."""
        series, targets = as_series(X), as_targets(y)
        warn_of_continuous(targets)
        model = self._new_model(series)
        check_weighted_labels(model.options().class_weights, targets)
        weights = as_row_weights(sample_weight, targets)
        with _progress.shown(self.verbose) as progress:
            model.fit(series, targets, weights, self._threads(), progress)
        return self._adopt(model)

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithms of `predict_proba`, all finite."""
        logarithms: Array = np.log(self.predict_proba(X))
        return logarithms

    def decision_function(self, X: Any) -> Array:
        """Each class's logit less their mean; with two classes, the second's log odds."""
        scores = self._fitted().decision_function(as_series(X), self._threads())
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def explain(self, X: Any) -> list[dict[str, Any]]:
        """For each series, its prediction and the stretches that spoke for it, ready for JSON."""
        return inspection.explain(self._fitted(), as_series(X), self._threads())

    def summary(self) -> dict[str, Any]:
        """The model's classes, channels, views and size, ready for JSON."""
        return inspection.summary(self._fitted())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model for `pydr.load`. An existing file is replaced whole or not at all."""
        self._fitted().save(path, self._threads())

    def export_c(self, path: str | os.PathLike[str], name: str = "model") -> None:
        """Writes the model as one C99 header, whose public names start with `name`."""
        self._fitted().export_c(path, name)

    @property
    def n_channels_(self) -> int:
        return self._fitted().features

    @property
    def n_views_(self) -> int:
        """The sliding views."""
        return self._fitted().views()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    @classmethod
    def _of(cls, model: _core.SeriesClassifier) -> Self:
        options = model.options()
        weights = options.class_weights
        class_weight: Any = "balanced" if weights.balanced else weights.by_label or None
        return cls(options.views or "auto", class_weight, options.seed)._adopt(model)

    def _rows(self, X: Any) -> Any:
        return as_series(X)

    def _adopt(self, model: _core.SeriesClassifier) -> Self:
        # scikit-learn expects the size of X's second axis.
        width = model.typical_length() if model.features == 1 else model.features
        self.__dict__.update(_model=model, n_features_in_=width)
        return self

    def _new_model(self, series: Series) -> _core.SeriesClassifier:
        if len(series) == 0:
            raise ValueError("X has no series. Pass at least one to learn from.")
        options = _core.SeriesOptions(
            as_size("n_views", self.n_views),
            as_seed(self.random_state),
            as_class_weights(self.class_weight),
        )
        return _core.SeriesClassifier(channels_of(series), options)
