"""DREnsembleClassifier on a cluster: copies learn from different shards, and are averaged."""

import copy
import itertools
import math
import operator
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from dask.base import persist
from dask.delayed import Delayed, delayed
from sklearn.base import clone

from pydr import _columns, _schedule
from pydr._labels import as_targets
from pydr._parameters import as_seed, check_weighted_labels
from pydr._rows import Array, as_rows
from pydr.dask.mixing import Shard, join, mixed
from pydr.dask.trees import combined
from pydr.ensemble import DREnsembleClassifier

# One worker gathers the sample that the model is searched for on.
_MOST_SAMPLED_ROWS = 200_000
# Copying and averaging a model costs more than learning fewer rows than this.
_FEWEST_SHARD_ROWS = 500


class _Copy(NamedTuple):
    model: DREnsembleClassifier
    rows: int


def learn(
    blank: DREnsembleClassifier, partitions: list[Delayed], columns: Any, copies: int | None
) -> DREnsembleClassifier | None:
    """`columns` is X without its rows. None if the partitions hold no rows either."""
    description = _columns.describe(columns)
    parts = [delayed(_as_shard)(partition) for partition in partitions]
    classes, counts = _count_classes(parts)
    rows = int(counts.sum())
    if rows == 0:
        return None
    check_weighted_labels(blank._class_weights(), as_targets(classes))
    # A task that runs again must draw the same views.
    blank.random_state = seed = as_seed(blank.random_state)
    rng = np.random.default_rng(seed)

    most_shards = max(min(len(parts), rows // _FEWEST_SHARD_ROWS), 1)
    copies = min(copies or _usual_copies(rows), most_shards)
    shards = mixed(parts, math.ceil(most_shards / copies) * copies, rng)
    parts_a_pass = len(shards) // copies
    sampled, rounds = _schedule.plan(
        rows, max(columns.shape[1], 1), _MOST_SAMPLED_ROWS, parts_a_pass
    )
    begun = delayed(_begin)(blank, _stretch(shards, 0, sampled), classes, counts)
    model, *shards = persist(begun, *shards)
    for part in rounds:
        cuts = np.linspace(part.first, part.last, (1 if part.calibrates else copies) + 1)
        learnt = [
            delayed(_learn_shard)(model, _stretch(shards, *span), part, int(rng.integers(2**63)))
            for span in itertools.pairwise(cuts.tolist())
        ]
        # This starts the round, and keeps the graph that the next one builds on small.
        (model,) = persist(combined(_average, learnt).model)
    whole: DREnsembleClassifier = model.compute()
    whole._model.describe(description)
    return whole


def _usual_copies(rows: int) -> int:
    """Each copy learns from fewer rows, so many cost accuracy unless the rows are many too."""
    return min(max(rows // 25_000, 1), 16)


def _as_shard(partition: tuple[Any, Any]) -> Shard:
    X, y = partition
    if len(y) == 0:
        return Shard(np.empty(X.shape), np.empty(0))
    as_targets(y)  # It refuses what is no class.
    rows = as_rows(X)
    return Shard(np.column_stack(rows) if isinstance(rows, tuple) else rows, np.asarray(y))


def _count_classes(parts: list[Delayed]) -> tuple[Array, Array]:
    tallies = [delayed(_tally)(part) for part in parts]
    tally = combined(operator.add, tallies).compute()
    classes = np.array(list(tally), dtype=object)
    return classes, np.array(list(tally.values()))


def _tally(part: Shard) -> Counter[Any]:
    return Counter(part.y.tolist())


def _stretch(shards: list[Delayed], first: float, last: float) -> Delayed:
    """The rows between two shares of all, with the shards taken as equal and laid end to end."""
    start, stop = first * len(shards), last * len(shards)
    places = range(min(int(start), len(shards) - 1), math.ceil(stop))
    rows: Delayed = delayed(join)([delayed(_cut)(shards[i], start - i, stop - i) for i in places])
    return rows


def _cut(shard: Shard, start: float, stop: float) -> Shard:
    ends = (round(min(max(share, 0), 1) * len(shard.y)) for share in (start, stop))
    return shard.take(np.arange(*ends))


def _begin(
    blank: DREnsembleClassifier, sample: Shard, classes: Array, counts: Array
) -> DREnsembleClassifier:
    model: DREnsembleClassifier = clone(blank)
    return model._begin_rounds(*sample, classes, counts)


def _learn_shard(
    model: DREnsembleClassifier, shard: Shard, part: _schedule.Round, seed: int
) -> _Copy:
    if len(shard.y) == 0:
        return _Copy(model, 0)
    return _Copy(copy.deepcopy(model)._learn_round(*shard, part, seed), len(shard.y))


def _average(first: _Copy, second: _Copy) -> _Copy:
    rows = first.rows + second.rows
    share = second.rows / max(rows, 1)
    return _Copy(copy.deepcopy(first.model)._average(second.model, share), rows)
