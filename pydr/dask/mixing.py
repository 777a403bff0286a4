"""Deals rows at random into shards, each a fair sample of all partitions, on the workers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed, delayed

from pydr._rows import Array

# The most pieces that a task makes or joins. Past it, dealing takes several stages, since a piece
# for each partition and shard would make the tasks quadratic in number.
_MOST_PIECES = 16


class Shard(NamedTuple):
    #: An array or an Arrow table.
    X: Any
    y: Array
    weights: Array | None = None

    def take(self, rows: Array) -> "Shard":
        X = self.X.take(rows) if isinstance(self.X, pa.Table) else self.X[rows]
        return Shard(X, self.y[rows], None if self.weights is None else self.weights[rows])


def join(shards: Sequence[Shard]) -> Shard:
    # A partition without rows may be of any type, which must not change the others'.
    filled = [shard for shard in shards if len(shard.y) > 0] or shards[:1]
    X, y, weights = zip(*filled, strict=True)
    return Shard(
        pa.concat_tables(X, promote_options="permissive")
        if isinstance(X[0], pa.Table)
        else np.concatenate(X),
        np.concatenate(y),
        None if weights[0] is None else np.concatenate(weights),
    )


def mixed(parts: Sequence[Delayed], count: int, rng: np.random.Generator) -> list[Delayed]:
    """`count` shards of about equal size, in random order, which hold each row of `parts` once."""
    if count == 1:
        return [delayed(_shuffle)(list(parts), int(rng.integers(2**63)))]
    hands = [len(hand) for hand in np.array_split(range(count), min(count, _MOST_PIECES))]
    shares = np.divide(hands, count)
    dealt = [
        delayed(_deal, nout=len(hands))(part, shares, int(rng.integers(2**63))) for part in parts
    ]
    # Joining no more parts than there are hands keeps every block near a partition's size.
    groups = [dealt[first : first + len(hands)] for first in range(0, len(dealt), len(hands))]
    return [
        shard
        for hand, shards in enumerate(hands)
        for shard in mixed(
            [delayed(join)([pieces[hand] for pieces in group]) for group in groups], shards, rng
        )
    ]


def _deal(part: Shard, shares: Array, seed: int) -> list[Shard]:
    hands = np.random.default_rng(seed).choice(len(shares), len(part.y), p=shares)
    return [part.take(np.flatnonzero(hands == hand)) for hand in range(len(shares))]


def _shuffle(parts: Sequence[Shard], seed: int) -> Shard:
    whole = join(parts)
    return whole.take(np.random.default_rng(seed).permutation(len(whole.y)))
