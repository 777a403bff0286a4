"""Checks the parameters of the estimators that learn weights, and converts them for the core."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from pydr import _core
from pydr._columns import listed
from pydr._labels import as_targets
from pydr._rows import Array

_UNWEIGHTED, _BALANCED = _core.ClassWeights(False, {}), _core.ClassWeights(True, {})


def as_seed(random_state: Any) -> int:
    if isinstance(random_state, numbers.Integral) and 0 <= int(random_state) < 2**64:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def as_class_weights(weights: object) -> _core.ClassWeights:
    if weights is None:
        return _UNWEIGHTED
    if isinstance(weights, str) and weights == "balanced":
        return _BALANCED
    if not isinstance(weights, Mapping):
        raise ValueError(
            f"class_weight is {weights!r}. Use None, 'balanced', or a dict of label to weight."
        )
    labels = as_targets(list(weights)).labels
    return _core.ClassWeights(False, dict(zip(labels, map(float, weights.values()), strict=True)))


def as_size(name: str, value: object) -> int:
    """0 stands for "auto". The extension checks the upper limits."""
    if isinstance(value, str) and value == "auto":
        return 0
    if not isinstance(value, numbers.Integral) or not 0 < int(value) < 2**63:
        raise ValueError(f"{name} is {value!r}. Use 'auto' or a positive integer.")
    return int(value)


def as_positions(features: Any, X: Any) -> list[int]:
    """The columns of X that `categorical_features` lists by name, position or a mask."""
    if features is None or (isinstance(features, str) and features == "auto"):
        return []
    if isinstance(features, str) or not isinstance(features, Iterable):
        raise ValueError(
            f"categorical_features is {features!r}. Use 'auto' or a list of names or positions."
        )
    items = list(features)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        return [position for position, is_category in enumerate(items) if is_category]
    names = listed(X) if hasattr(X, "columns") else []
    positions = set()
    for item in items:
        if isinstance(item, numbers.Integral) and 0 <= int(item) < 2**32:
            positions.add(int(item))
        elif isinstance(item, str) and item in names:
            positions.add(names.index(item))
        else:
            raise ValueError(
                f"categorical_features has {item!r}, which is no column of X. "
                "Use a frame's column names, or positions from 0."
            )
    return sorted(positions)


def as_row_weights(sample_weight: Any, targets: _core.Targets) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim > 1:
        raise ValueError(f"sample_weight has the shape {weights.shape}. Pass one number a row.")
    return np.full(len(targets), weights) if weights.ndim == 0 else np.ascontiguousarray(weights)


def check_weighted_labels(weights: _core.ClassWeights, targets: _core.Targets) -> None:
    """A fold may lack a weighted class, but a stray key beside an unweighted class is a slip."""
    if not weights.by_label:
        return
    named, present = set(weights.by_label), set(targets.labels)
    if named - present and present - named:
        raise ValueError(
            f"class_weight names {min(named - present)!r}, which y lacks, and not "
            f"{min(present - named)!r}, which y has. Key it by the labels of y."
        )
