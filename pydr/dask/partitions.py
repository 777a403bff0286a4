"""Cuts Dask's collections into partitions of whole rows, each with its labels."""

from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
from dask.base import compute, is_dask_collection
from dask.delayed import Delayed, delayed

from pydr.dask import pairing


def whole_rows(X: Any, are_series: bool = False) -> Any:
    """A Dask DataFrame, or a Dask array whose chunks span all columns."""
    if isinstance(X, dd.DataFrame):
        return X
    if not isinstance(X, da.Array):
        raise TypeError(
            f"X is a {type(X).__name__}, not a Dask array or DataFrame. "
            "For data that is in memory, call the estimator's own methods."
        )
    if X.ndim != 2 and not (are_series and X.ndim == 3):
        raise ValueError(f"X has {X.ndim} dimension(s). Pass a 2-D array of rows by features.")
    if np.isnan(X.shape[1:]).any():
        raise ValueError("X has an unknown number of columns. Call X.compute_chunk_sizes() first.")
    return X.rechunk(dict.fromkeys(range(1, X.ndim), -1))


def no_rows(X: Any) -> Any:
    """The columns of `whole_rows`' result, in memory."""
    return X._meta if isinstance(X, dd.DataFrame) else np.empty((0, *X.shape[1:]), X.dtype)


def labelled_partitions(X: Any, y: Any) -> list[Delayed]:
    """For each partition of `whole_rows`' result, its rows and their labels, paired by position."""
    y = _as_column(y)
    rows, labels = _blocks(X), _blocks(y)
    pairing.check_shuffles(rows[0], labels[0])
    # Partitions of unknown sizes most likely come from one table. `_pair` checks that they match.
    if len(rows) != len(labels) or _sizes(X) is not None or _sizes(y) is not None:
        wanted, found = _measured_sizes(X), _measured_sizes(y)
        if sum(wanted) != sum(found):
            raise ValueError(
                f"X has {sum(wanted):,} rows but y has {sum(found):,} labels. "
                "Pass one label for each row."
            )
        if wanted != found:
            labels = _recut(labels, found, wanted)
    columns = list(getattr(X, "columns", ()))
    partitions = [delayed(_pair)(*part, columns) for part in zip(rows, labels, strict=True)]
    # Columns of one frame share its tasks. An array that was made from it has its own.
    if not (isinstance(X, dd.DataFrame) and isinstance(y, dd.Series)):
        pairing.check_repeatable(partitions)
    return partitions


def _as_column(y: Any) -> Any:
    if not is_dask_collection(y):
        y = da.from_array(np.asarray(y), chunks=-1)
    if y.ndim == 2 and y.shape[1] == 1:
        return y.iloc[:, 0] if isinstance(y, dd.DataFrame) else y[:, 0]
    if y.ndim != 1:
        raise ValueError("y is not one column of labels. Pass a Dask Series or 1-D array.")
    return y


def _blocks(collection: Any) -> list[Delayed]:
    # Optimised apart, X and y would each run a shuffle or join that they share, and the two runs
    # can put a partition's rows in different orders.
    blocks = collection.to_delayed(optimize_graph=False)
    return list(blocks.ravel() if isinstance(collection, da.Array) else blocks)


def _sizes(collection: Any) -> tuple[int, ...] | None:
    known = isinstance(collection, da.Array) and not np.isnan(collection.shape[0])
    return collection.chunks[0] if known else None


def _measured_sizes(collection: Any) -> tuple[int, ...]:
    return _sizes(collection) or compute(*map(delayed(len), _blocks(collection)))


def _recut(blocks: list[Delayed], sizes: tuple[int, ...], wanted: tuple[int, ...]) -> list[Delayed]:
    starts, ends = np.cumsum([0, *sizes[:-1]]), np.cumsum(sizes)
    recut = []
    for size, end in zip(wanted, np.cumsum(wanted), strict=True):
        first = min(np.searchsorted(ends, end - size, "right"), len(blocks) - 1)
        last = max(first, np.searchsorted(ends, end))
        skipped = int(end - size - starts[first])
        recut.append(delayed(_stretch)(blocks[first : last + 1], skipped, size))
    return recut


def _stretch(blocks: list[Any], skipped: int, size: int) -> Any:
    values = np.concatenate(blocks) if len(blocks) > 1 else np.asarray(blocks[0])
    return values[skipped : skipped + size].copy()


def _pair(X: Any, y: Any, columns: list[Any]) -> tuple[Any, Any]:
    if X.shape[0] != len(y):
        raise ValueError(
            f"A partition of X has {X.shape[0]:,} rows, but that of y has {len(y):,} labels. Take "
            "both from one DataFrame, or pass y.to_dask_array(lengths=True) to pair them in order."
        )
    if columns and len(y) > 0 and list(X.columns) != columns:
        raise ValueError(
            "A partition of X has other columns than the DataFrame declares, or has them in "
            "another order. Give every partition the same columns."
        )
    pairing.check_index(X, y)
    return X, y
