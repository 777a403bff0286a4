"""Regrouping a stream of labelled rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pydr.cli.data.labels import Codes
from pydr.cli.data.numeric import Matrix


class Chunk(NamedTuple):
    values: Matrix
    codes: Codes


def gather(chunks: Iterable[Chunk]) -> Chunk:
    """All the rows as one chunk."""
    values, codes = zip(*chunks, strict=True)
    return Chunk(np.concatenate(values), np.concatenate(codes))


def regroup(chunks: Iterable[Chunk], n_features: int, n_rows: int) -> Iterator[Chunk]:
    """Chunks of exactly `n_rows` rows, then a shorter one. Each overwrites the one before it.

    A table's batches depend on its format, and what a model learns must not.
    """
    # Pages that no row reaches are never touched, so a small file takes little memory.
    values, codes = np.empty((n_rows, n_features)), np.empty(n_rows, np.int32)
    filled = 0
    for chunk in chunks:
        start = 0
        while start < len(chunk.codes):
            count = min(n_rows - filled, len(chunk.codes) - start)
            values[filled : filled + count] = chunk.values[start : start + count]
            codes[filled : filled + count] = chunk.codes[start : start + count]
            start, filled = start + count, filled + count
            if filled == n_rows:
                yield Chunk(values, codes)
                filled = 0
    if filled:
        yield Chunk(values[:filled], codes[:filled])
