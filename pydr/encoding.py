"""The encoding by itself: ranks, and the indices of a row's sets."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from pydr import _core
from pydr._rows import Array, as_rows

__all__ = ["combination_at", "combination_index", "indices", "rank"]


def rank(X: Any) -> Array:
    """For each row, the permutation of -(N-1), -(N-3), ..., N-1 that has the row's order.

    NaN is below everything, and of equal values the later column ranks higher.

    >>> rank([[302, 111, 92, 1093, 28]]).tolist()
    [[2, 0, -2, 4, -4]]
    """
    return _core.rank(as_rows(X))


def indices(X: Any) -> Array:
    """For each row, the index of its k largest features, for k = 1 ... N-1.

    The array is uint64 up to N = 67, and holds Python integers past that.

    >>> indices([[302, 111, 92, 1093, 28]]).tolist()
    [[4, 4, 2, 1]]
    """
    return _core.indices(as_rows(X))


def combination_index(bits: Iterable[int]) -> int:
    """A set's number, from 1, among all sets of its size.

    >>> combination_index([1, 0, 1, 0, 1])
    6
    """
    flags = list(bits)
    if odd := [flag for flag in flags if flag not in (0, 1)]:
        raise ValueError(f"bits holds {odd[0]!r}. Pass a sequence of the numbers 0 and 1.")
    return _core.combination_index(_checked_length(len(flags)), np.flatnonzero(flags).tolist())


def combination_at(n: int, k: int, index: int) -> list[int]:
    """The set of k out of n that has this index: the inverse of `combination_index`.

    >>> combination_at(5, 3, 6)
    [1, 0, 1, 0, 1]
    """
    if not 0 <= k <= n:
        raise ValueError(f"There is no set of {k} out of {n}. Choose k from 0 to n.")
    bits = [0] * _checked_length(n)
    index = max(operator.index(index), 0)
    for member in _core.combination_at(n, k, index.to_bytes(index.bit_length() // 8 + 1, "big")):
        bits[member] = 1
    return bits


def _checked_length(features: int) -> int:
    if features > _core.max_features:
        raise ValueError(f"{features} features are past the limit of {_core.max_features}.")
    return features
