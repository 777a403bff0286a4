"""The classifier for any table."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import Tags

from pydr import _core, _progress
from pydr._estimator import Estimator
from pydr._frames import as_table
from pydr._labels import as_targets, single_target
from pydr._parameters import (
    as_class_weights,
    as_positions,
    as_row_weights,
    as_seed,
    as_size,
    check_weighted_labels,
)
from pydr._rows import Array
from pydr._schedule import Round
from pydr._table import CATEGORY, NUMBER, Table, special_kinds, width
from pydr.inspection import ensemble as inspection

Size = int | Literal["auto"]


class DREnsembleClassifier(Estimator[_core.Ensemble]):
    """An effect for each column, and many views of a row, each encoded by the thesis's method.

    It needs no tuning and no preprocessing: columns may hold numbers of any scale, categories or
    dates, with missing values, and rows may be sparse.

    Parameters
    ----------
    n_views : int or "auto", default="auto"
        The most views, from 1 to 4,096. Fewer are faster and smaller.
    view_size : int or "auto", default="auto"
        The channels in every view, from 2 to 16. Each one more doubles the memory. "auto" mixes
        views of 6 with views of up to 12.
    class_weight : dict, "balanced" or None, default=None
        How much each label's rows count. "balanced" is in inverse proportion to their number.
    random_state : int, RandomState or None, default=None
        One seed gives one model.
    n_jobs : int or None, default=None
        Threads. None is one, and -1 all that the process may use. Results do not depend on it.
    categorical_features : list or "auto", default="auto"
        "auto" takes text and category columns. A list of names or positions adds number-coded ones.
    verbose : bool, default=False
        Shows a fit's share done and its time left.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = DREnsembleClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    #: The kinds of the fitted columns that are not numbers.
    _kinds: Mapping[int, str]
    _date_orders: Mapping[int, str]

    def __init__(
        self,
        n_views: Size = "auto",
        view_size: Size = "auto",
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        categorical_features: Iterable[int | str] | Literal["auto"] = "auto",
        verbose: bool = False,
    ) -> None:
        self.n_views = n_views
        self.view_size = view_size
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.categorical_features = categorical_features
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns these rows in place of all before. A row of weight 0 is left out."""

        def learn(rows: Table, targets: _core.Targets) -> _core.Ensemble:
            model = self._new_model(X, rows)
            check_weighted_labels(model.options().class_weights, targets)
            weights = as_row_weights(sample_weight, targets)
            with _progress.shown(self.verbose) as progress:
                model.fit(rows, targets, weights, self._threads(), progress)
            return model

        return self._adopt(self._learn_anew(X, y, None, learn))

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learns more rows, and keeps what it knew. New classes and levels may come at any time.

        `classes` lists some classes in advance.
        """
        if "_model" not in self.__dict__ and self._learn_first_batch(X, y, classes, sample_weight):
            return self
        rows, class_weights = self._rows(X), as_class_weights(self.class_weight)
        if classes is None and sample_weight is None and self.n_jobs is None:
            single = single_target(y)
            if single is not None and self._model.learn_if_same_type(rows, single, class_weights):
                return self
        targets = self._targets(y, classes)
        weights = as_row_weights(sample_weight, targets)
        self._model.partial_fit(rows, targets, weights, class_weights, self._threads(), None)
        return self

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithms of `predict_proba`, all finite."""
        logarithms: Array = np.log(self.predict_proba(X))
        return logarithms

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

    def export_c(self, path: str | os.PathLike[str], name: str = "model") -> None:
        """Writes the model as one C99 header, whose public names start with `name`."""
        self._fitted().export_c(path, name)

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

    @property
    def feature_kinds_(self) -> list[str]:
        """What it takes each column for: "number", "category" or "date"."""
        return self._fitted().kinds()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.categorical = True
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle lacks the parameters that came after it.
        super().__setstate__(DREnsembleClassifier().get_params() | state)
        if "_model" in state:
            self._note_columns(self._model)

    @classmethod
    def _of(cls, model: _core.Ensemble) -> Self:
        options = model.options()
        weights, description = options.class_weights, model.description()
        categorical: list[Any] = options.categorical
        if description.names_are_text and (names := description.feature_names):
            categorical = [names[position] for position in categorical]
        return cls(
            options.views or "auto",
            options.view_size or "auto",
            "balanced" if weights.balanced else weights.by_label or None,
            options.seed,
            categorical_features=categorical or "auto",
        )._adopt(model)

    def _adopt(self, model: _core.Ensemble) -> Self:
        self._note_columns(model)
        return super()._adopt(model)

    def _note_columns(self, model: _core.Ensemble) -> None:
        self._kinds = special_kinds(model)
        self._date_orders = model.description().spelling.date_orders

    def _convert(self, X: Any) -> Table:
        return as_table(X, self._kinds, NUMBER, self, date_orders=self._date_orders)

    def _convert_first(self, X: Any) -> Table:
        kinds = dict.fromkeys(as_positions(self.categorical_features, X), CATEGORY)
        return as_table(X, kinds, None, self, min_rows=1)

    def _learn_first_batch(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> bool:
        def learn(rows: Table, targets: _core.Targets) -> _core.Ensemble:
            model = self._new_model(X, rows)
            weights = as_row_weights(sample_weight, targets)
            class_weights = as_class_weights(self.class_weight)
            with _progress.shown(self.verbose) as progress:
                model.partial_fit(rows, targets, weights, class_weights, self._threads(), progress)
            return model

        return self._begin_stream(self._learn_anew(X, y, classes, learn))

    # Fitting in rounds, as pydr::Ensemble describes it, for Dask.

    def _begin_rounds(
        self, X: Any, y: Any, classes: Any, class_counts: Any, sample_weight: Any = None
    ) -> Self:
        def begin(rows: Table, targets: _core.Targets) -> _core.Ensemble:
            model = self._new_model(X, rows)
            counts = np.asarray(class_counts)[np.argsort(classes)].tolist()
            weights = as_row_weights(sample_weight, targets)
            with _progress.shown(self.verbose) as progress:
                model.begin_rounds(rows, targets, weights, counts, self._threads(), progress)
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

    def _new_model(self, X: Any, rows: Table) -> _core.Ensemble:
        views, size = as_size("n_views", self.n_views), as_size("view_size", self.view_size)
        seed = as_seed(self.random_state)
        categorical = as_positions(self.categorical_features, X)
        weights = as_class_weights(self.class_weight)
        options = _core.EnsembleOptions(views, size, seed, weights, categorical)
        return _core.Ensemble(width(rows), options)
