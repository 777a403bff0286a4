"""What the estimators share. All that one has learnt lives in one model of the extension."""

import functools
import numbers
import threading
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, Generic, Self, TypeVar

import joblib
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from pydr import _columns, _core
from pydr._labels import as_targets, label_array, single_target, warn_of_continuous
from pydr._rows import Array, as_rows, is_plain
from pydr._table import Columns, width

Model = TypeVar("Model", bound="_core.Model")
_BEGINNING = threading.Lock()


@functools.cache
def _usable_cpus(_allowed: int) -> int:
    """joblib also knows a container's quota, but is too slow to ask on every call."""
    return int(joblib.cpu_count())


class Estimator(ClassifierMixin, BaseEstimator, Generic[Model]):
    n_jobs: int | None
    n_features_in_: int
    _model: Model

    def predict(self, X: Any) -> Array:
        """The class of each row: the arg max of `predict_proba`."""
        classes, columns = self._ready().predict(self._rows(X), self._threads())
        return label_array(classes)[columns]

    def predict_proba(self, X: Any) -> Array:
        """Each row's share for each of `classes_`."""
        return self._ready().predict_proba(self._rows(X), self._threads())

    def set_feature_names(self, names: Iterable[str]) -> Self:
        """Names the features of a model that learnt from an array."""
        description = self._fitted().description()
        description.feature_names = list(names)
        description.names_are_text = True
        self._model.describe(description)
        return self._adopt(self._model)

    @property
    def classes_(self) -> Array:
        """The labels, sorted."""
        return label_array(self._fitted().classes()).copy()

    @property
    def class_count_(self) -> Array:
        """The rows learnt of each class."""
        return np.array(self._fitted().class_rows(), dtype=np.int64)

    @property
    def n_samples_seen_(self) -> int:
        return self._fitted().rows()

    @property
    def nbytes_(self) -> int:
        """The memory that the model holds."""
        return self._fitted().bytes()

    @property
    def notes_(self) -> Mapping[str, str]:
        """Text that is saved with the model. Assign a dict to change it."""
        return MappingProxyType(self._fitted().description().notes)

    @notes_.setter
    def notes_(self, notes: Mapping[str, str]) -> None:
        description = self._fitted().description()
        description.notes = dict(notes)
        self._model.describe(description)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        # The model's format has its own version, so scikit-learn's does not matter.
        state.pop("_sklearn_version", None)
        if "_model" in state:
            state["_model"] = self._ready().to_bytes(self._threads())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_model" in state:
            self.__dict__["_model"] = _core.from_bytes(state["_model"], self._threads())

    def _fitted(self) -> Model:
        try:
            return self._model
        except AttributeError:
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first."
            ) from None

    def _ready(self) -> Model:
        """The fitted model, told of any parameter that may change after fit."""
        return self._fitted()

    def _threads(self) -> int:
        jobs = self.n_jobs
        if jobs is None:
            return 1
        if not isinstance(jobs, int | numbers.Integral) or jobs == 0:
            raise ValueError(f"n_jobs is {jobs!r}. Use None, a number of threads, or -1 for all.")
        return int(jobs if jobs > 0 else max(1, _usable_cpus(_core.available_cpus()) + 1 + jobs))

    def _rows(self, X: Any) -> Any:
        """X, checked against the fitted columns."""
        names = self.__dict__.get("feature_names_in_")
        features = self.n_features_in_
        # scikit-learn's validation costs far more than a prediction.
        if names is None and is_plain(X) and X.shape[1] == features:
            return X
        if isinstance(X, Columns):
            return X
        if not hasattr(X, "columns"):
            rows = self._convert(X)
            if names is not None or width(rows) != features:
                validate_data(self, X, reset=False, skip_check_array=True)
            return rows
        if _columns.listed(X) != (self._positions() if names is None else names.tolist()):
            validate_data(self, X, reset=False, skip_check_array=True)
            _columns.check_order(X, self._model.description())
        return self._convert(X)

    def _positions(self) -> list[int] | None:
        """The labels of a frame without names, if the model has none either."""
        return None if self._model.description().feature_names else list(range(self.n_features_in_))

    def _convert(self, X: Any) -> Any:
        """X as the fitted model takes it."""
        return as_rows(X, self)

    def _convert_first(self, X: Any) -> Any:
        """X as a new model takes it."""
        return as_rows(X, self, min_rows=1)

    def _targets(self, y: Any, classes: Any = None) -> _core.Targets:
        known_type = self._model.label_type()
        if classes is None and (single := single_target(y, known_type)) is not None:
            return single
        return as_targets(y, known_type, classes)

    def _learn_anew(
        self, X: Any, y: Any, classes: Any, learn: Callable[[Any, _core.Targets], Model]
    ) -> Model:
        """A model built apart from this estimator, so that a failure changes nothing."""
        description = _columns.describe(X)
        rows = self._convert_first(X)
        if isinstance(rows, Columns):
            description.spelling.date_orders = dict(rows.date_orders)
        targets = as_targets(y, classes=classes)
        warn_of_continuous(targets)
        model = learn(rows, targets)
        model.describe(description)
        return model

    def _begin_stream(self, model: Model) -> bool:
        """Takes the model of a first batch. False if another thread's batch came first."""
        with _BEGINNING:
            if "_model" in self.__dict__:
                return False
            self._adopt(model)
        return True

    def _adopt(self, model: Model) -> Self:
        description = model.description()
        learnt: dict[str, Any] = {"_model": model, "n_features_in_": model.features}
        if description.feature_names and description.names_are_text:
            learnt["feature_names_in_"] = np.array(description.feature_names, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(learnt)
        return self
