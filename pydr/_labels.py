"""Turns labels into the extension's integers or text, and back into their own type."""

import contextlib
import functools
import warnings
from typing import Any

import numpy as np

from pydr import _core
from pydr._rows import Array

_TYPES: dict[str, np.dtype[Any]] = {
    np.dtype(code).name: np.dtype(code) for code in np.typecodes["AllInteger"] + "?efdgUO"
}
_SCALARS = (int, str, float, np.generic)
_NAMES = {dtype: name for name, dtype in _TYPES.items()}


def as_targets(y: Any, known_type: str = "", classes: Any = None) -> _core.Targets:
    """Encodes y for a model whose labels so far have `known_type`."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if np.ma.is_masked(y):
        raise ValueError("y has masked labels. Leave out the rows that have no class.")
    values = y if type(y) is np.ndarray and y.ndim == 1 else _as_column(y)
    targets = _encode_objects(values) if values.dtype.kind in "OUT" else _encode_numbers(values)
    if isinstance(y, list | tuple) and targets.type == "object":
        targets.type = "str"
    if known_type:
        targets.type = common_type(known_type, targets.type) if len(targets) else known_type
    if classes is not None:
        targets.declared = as_targets(classes).labels
    return targets


def single_target(y: Any, known_type: str = "") -> _core.Targets | None:
    """For streams of single rows: None unless y has one label. The result is shared."""
    if type(y) is np.ndarray and y.shape == (1,):
        label, dtype = y.item(), y.dtype
    elif type(y) is list and len(y) == 1:
        label, dtype = y[0], None
    else:
        return None
    return _single_target(label, dtype, known_type) if isinstance(label, _SCALARS) else None


@functools.lru_cache(maxsize=4096, typed=True)
def _single_target(label: Any, dtype: Any, known_type: str) -> _core.Targets:
    return as_targets([label] if dtype is None else np.array([label], dtype), known_type)


def common_type(known: str, new: str) -> str:
    """The type that holds the labels of both. The extension refuses to mix text with numbers."""
    if known == new or not {known, new} <= _TYPES.keys() - {"str", "object"}:
        return known or new
    promoted = np.promote_types(known, new)
    integers = "float" not in known + new
    return "int64" if integers and promoted.kind == "f" else promoted.name


def warn_of_continuous(targets: _core.Targets) -> None:
    if len(targets) > 100 and targets.distinct > len(targets) / 2:
        warnings.warn(
            f"y has {targets.distinct} classes in {len(targets)} rows. "
            "Check that it holds classes, not ids or measurements.",
            stacklevel=4,
        )


@functools.lru_cache(maxsize=32)
def label_array(classes: _core.Classes) -> Array:
    """A model's labels in their type. The result is shared, so callers must not hand it out."""
    labels = classes.labels
    # The type may not hold a label that came later or from C++, and NumPy's own strings drop
    # trailing NULs. No label may change.
    for dtype in (_TYPES.get(classes.type), None):
        with contextlib.suppress(ValueError, OverflowError), np.errstate(over="ignore"):
            if (array := np.array(labels, dtype)).tolist() == labels:
                return array
    return np.array(labels, dtype=object)


def _as_column(y: Any) -> Array:
    # Imported late, so that `pydr predict` starts without scikit-learn.
    from sklearn.utils.validation import column_or_1d

    # NumPy would turn a list's numbers into text if any of its labels were text.
    if isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
        return np.array(y, dtype=object)
    values = np.asarray(y)
    return values if values.ndim == 1 else column_or_1d(values, warn=True)


def _encode_numbers(values: Array) -> _core.Targets:
    kind = values.dtype.kind
    if kind not in "biuf":
        raise ValueError(f"Unknown label type: {values.dtype}. Use strings, integers or booleans.")
    if kind == "f":
        if not np.isfinite(values).all():
            raise ValueError(
                "Input y contains NaN or infinity. Leave out the rows without a class."
            )
        if (fractions := values[values != np.trunc(values)]).size:
            raise ValueError(
                f"Unknown label type: continuous. y holds {fractions[0]}, but a class is a string, "
                "an integer, a boolean or a whole float. Bin the target, or use a regressor."
            )
    if kind in "uf" and values.size and int(np.abs(values).max()) >= 2**63:
        raise ValueError("y holds a label past 64-bit integers. Pass the labels as text.")
    targets = _core.Targets(values.astype(np.int64, copy=False))
    targets.type = _NAMES.get(values.dtype) or values.dtype.name
    return targets


def _encode_objects(values: Array) -> _core.Targets:
    items = values.tolist()
    codes = {label: code for code, label in enumerate(dict.fromkeys(items))}
    if all(isinstance(label, str) for label in codes):
        coded = np.fromiter(map(codes.__getitem__, items), np.uint32, len(items))
        targets = _core.Targets(list(codes), coded)
        targets.type = "str" if values.dtype.kind == "U" else "object"
        return targets
    if all(isinstance(label, int | float | np.number | np.bool_) for label in codes):
        numbers = np.array(items)
        # NumPy keeps integers past 64 bits as objects.
        return _encode_numbers(numbers.astype(float) if numbers.dtype == object else numbers)
    odd = next(label for label in codes if not isinstance(label, str))
    raise ValueError(
        f"Unknown label type: y mixes types or lacks a class, as with {odd!r}. "
        "Give all labels one type, and leave out the rows without one."
    )
