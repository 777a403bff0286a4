"""Refuses rows and labels whose positions do not say which belong together.

Dask works out X and y apart unless they share their tasks. A step that orders its rows anew in
each run then gives them different orders.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import Delayed, delayed
from dask.utils import key_split

# These put a partition's rows in the order of their arrival.
_UNORDERED_STEPS = {"diskshuffle", "p2pshuffle", "hashjoinp2p"}
_COLUMNS_TO_TELL_ROWS_APART = 64
_FIX = (
    "so rows would get other rows' labels. Pass both as columns of one Dask DataFrame, as in "
    "fit(model, frame[features], frame[target]), or persist() the frame before taking them from it."
)


def check_shuffles(rows: Delayed, labels: Delayed) -> None:
    """Each argument is one block of its collection."""
    if _unordered_tasks(rows) != _unordered_tasks(labels):
        raise ValueError(
            f"X and y do not come from the same run of a sort, shuffle or join, {_FIX}"
        )


def check_index(X: Any, y: Any) -> None:
    if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series)) or X.index.equals(y.index):
        return
    if _hashes(X.index.to_frame()).sum() == _hashes(y.index.to_frame()).sum():
        raise ValueError(f"X and y have one index in different orders, {_FIX}")


def check_repeatable(partitions: list[Delayed]) -> None:
    """Work out a few partitions twice, for any other step that orders rows by chance."""
    tried = {0, len(partitions) // 2, len(partitions) - 1}
    first, second = (compute(*(delayed(_digest)(partitions[i]) for i in tried)) for _ in range(2))
    for one, other in zip(first, second, strict=True):
        # Rows that change under the same labels have had noise added, which is sound.
        if one.pairs != other.pairs and (one.rows == other.rows or one.labels != other.labels):
            raise ValueError(f"X or y comes in another order each time it is computed, {_FIX}")


def _unordered_tasks(block: Delayed) -> set[Any]:
    steps = {key: key_split(key) for key in block.dask}
    # A persisted result keeps its name, but has left its shuffle's barrier behind.
    if not any("barrier" in step for step in steps.values()):
        return set()
    return {key for key, step in steps.items() if step in _UNORDERED_STEPS}


class _Digest(NamedTuple):
    """Only that of the labels depends on the order."""

    rows: int
    labels: int
    pairs: int


def _digest(partition: tuple[Any, Any]) -> _Digest:
    X, y = partition
    table = pd.DataFrame(X[:, 0] if X.ndim == 3 else X)
    rows = _hashes(table.iloc[:, :_COLUMNS_TO_TELL_ROWS_APART])
    labels = _hashes(pd.DataFrame(np.asarray(y)))
    places = np.arange(len(labels), dtype=np.uint64)
    return _Digest(int(rows.sum()), int(labels @ places), int(rows @ labels))


def _hashes(frame: pd.DataFrame) -> Any:
    """Odd numbers, so that no product is zero."""
    return pd.util.hash_pandas_object(frame, index=False).to_numpy() | np.uint64(1)
