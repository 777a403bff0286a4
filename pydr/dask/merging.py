"""DRClassifier on a cluster: a model for each partition, merged in a tree."""

from typing import Any

from dask.delayed import Delayed, delayed
from sklearn.base import clone

from pydr.classifier import DRClassifier
from pydr.dask.trees import combined


def learn(blank: DRClassifier, partitions: list[Delayed]) -> DRClassifier | None:
    """None if the partitions hold no rows."""
    models = [delayed(_learn_partition)(blank, partition) for partition in partitions]
    whole: DRClassifier | None = combined(_merge, models).compute()
    return whole


def _learn_partition(blank: DRClassifier, partition: tuple[Any, Any]) -> DRClassifier | None:
    X, y = partition
    return clone(blank).fit(X, y) if len(y) > 0 else None


def _merge(first: DRClassifier | None, second: DRClassifier | None) -> DRClassifier | None:
    if first is None or second is None:
        return second if first is None else first
    both: DRClassifier = clone(first)
    return both.merge(first).merge(second)
