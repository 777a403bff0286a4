"""Combines the results of many tasks two at a time, so that no worker needs more than two."""

from collections.abc import Callable, Sequence
from typing import Any

from dask.delayed import Delayed, delayed
from dask.sizeof import sizeof

from pydr._estimator import Estimator


def combined(combine: Callable[[Any, Any], Any], parts: Sequence[Delayed]) -> Delayed:
    """`combine` must leave its arguments as they are, since a lost task runs again on them."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    both: Delayed = delayed(combine)(
        combined(combine, parts[:half]), combined(combine, parts[half:])
    )
    return both


def _model_bytes(estimator: Estimator[Any]) -> int:
    return estimator.nbytes_ if estimator.__sklearn_is_fitted__() else 0


# Dask places tasks and spills to disk by the size of results, and cannot see into the extension.
sizeof.register(Estimator, _model_bytes)
