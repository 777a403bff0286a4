"""Checks the parameters of the estimators that learn weights, and converts them for the core."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from pydr import _core
from pydr._labels import as_targets
from pydr._rows import Array


def as_seed(random_state: Any) -> int:
    if isinstance(random_state, numbers.Integral) and 0 <= int(random_state) < 2**64:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def as_class_weights(weights: object) -> _core.ClassWeights:
    if weights is None or (isinstance(weights, str) and weights == "balanced"):
        return _core.ClassWeights(weights is not None, {})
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
