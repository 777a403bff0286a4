"""Regrouping a stream of labelled rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pydr.cli.data.labels import Codes
from pydr.cli.data.values import Matrix, Values, concatenate, row_bytes

# A row's code, weight and label, and its place in a shuffle.
_OVERHEAD_BYTES = 64


class Chunk(NamedTuple):
    values: Values
    codes: Codes
    weights: Matrix | None = None
    #: A number for each row's group.
    groups: Codes | None = None

    def take(self, rows: slice | NDArray[np.intp]) -> "Chunk":
        return Chunk._make(None if part is None else part[rows] for part in self)


def gather(chunks: Iterable[Chunk]) -> Chunk:
    """All the rows as one chunk."""
    fields = zip(*chunks, strict=True)
    return Chunk._make(None if parts[0] is None else concatenate(parts) for parts in fields)


def regroup(chunks: Iterable[Chunk], n_bytes: int) -> Iterator[tuple[Chunk, bool]]:
    """Chunks of as many rows as fit in `n_bytes`, each with whether it is the last.

    A table's batches depend on its format, and what a model learns must not.
    """
    held: list[Chunk] = []
    room = n_bytes

    def release() -> Chunk:
        whole = gather(held)
        held.clear()
        return whole

    for chunk in chunks:
        sizes = np.cumsum(row_bytes(chunk.values) + _OVERHEAD_BYTES)
        while len(sizes):
            count = max(int(np.searchsorted(sizes, room, side="right")), not held)
            if count:
                held.append(chunk.take(slice(count)))
                room -= sizes[count - 1]
                chunk, sizes = chunk.take(slice(count, None)), sizes[count:] - sizes[count - 1]
            if len(sizes):
                yield release(), False
                room = n_bytes
    if held:
        yield release(), True
