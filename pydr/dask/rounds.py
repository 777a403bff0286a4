"""DREnsembleClassifier on a cluster: copies learn from different shards, and are averaged."""

import copy
import math
import operator
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from dask.base import persist
from dask.delayed import Delayed, delayed
from sklearn.base import clone
from sklearn.utils import check_random_state

from pydr import _columns
from pydr._labels import as_targets
from pydr._parameters import check_weighted_labels
from pydr._rows import Array, as_rows
from pydr.dask.mixing import Shard, join, mixed
from pydr.dask.trees import combined
from pydr.ensemble import DREnsembleClassifier

# One worker gathers two samples: one fixes the scaling and the views, and one calibrates.
_MOST_DESIGN_ROWS = 20_000
_MOST_CALIBRATION_ROWS = 4_000
_MOST_SAMPLED_VALUES = 32_000_000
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
    blank.random_state = seed = _seed(blank.random_state)
    rng = np.random.default_rng(seed)

    most_shards = max(min(len(parts), rows // _FEWEST_SHARD_ROWS), 1)
    copies = min(copies or _usual_copies(rows), most_shards)
    shards = mixed(parts, math.ceil(most_shards / copies) * copies, rng)
    affordable = _MOST_SAMPLED_VALUES / max(columns.shape[1], 1)
    design_share = min(min(_MOST_DESIGN_ROWS, affordable) / rows, 1 / 2)
    held_share = min(min(_MOST_CALIBRATION_ROWS, affordable) / rows, 1 / 8)
    begun = delayed(_begin)(blank, _sample(shards, design_share), classes, counts)
    model, *shards = persist(begun, *shards)

    passes = delayed(DREnsembleClassifier._rounds_wanted)(model).compute()
    batches = [shards[first : first + copies] for first in range(0, len(shards), copies)]
    rounds = passes * len(batches)
    # As in `fit`, the rows that calibrate join the others once little is left to change.
    calibrating_round = max(passes * 3 // 4, 1) * len(batches) - 1
    for number in range(rounds):
        span = number / rounds, (number + 1) / rounds
        skipped = held_share if number <= calibrating_round else 0
        learnt = [
            delayed(_learn_shard)(model, shard, skipped, *span, int(rng.integers(2**63)))
            for shard in batches[number % len(batches)]
        ]
        model = combined(_average, learnt).model
        if number == calibrating_round:
            model = delayed(_calibrate)(model, _sample(shards, held_share))
        # This starts the round, and keeps the graph that the next one builds on small.
        (model,) = persist(model)
    whole: DREnsembleClassifier = model.compute()
    whole._model.describe(description)
    return whole


def _usual_copies(rows: int) -> int:
    """Each copy learns from fewer rows, so many cost accuracy unless the rows are many too."""
    return min(max(rows // 25_000, 1), 16)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer) and random_state >= 0:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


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


def _sample(shards: list[Delayed], share: float) -> Delayed:
    sample: Delayed = delayed(join)([delayed(_head)(shard, share) for shard in shards])
    return sample


def _head_rows(shard: Shard, share: float) -> int:
    return math.ceil(share * len(shard.y))


def _head(shard: Shard, share: float) -> Shard:
    return shard.take(np.arange(_head_rows(shard, share)))


def _begin(
    blank: DREnsembleClassifier, sample: Shard, classes: Array, counts: Array
) -> DREnsembleClassifier:
    model: DREnsembleClassifier = clone(blank)
    return model._begin_rounds(*sample, classes, counts)


def _learn_shard(
    model: DREnsembleClassifier, shard: Shard, skipped: float, start: float, stop: float, seed: int
) -> _Copy:
    X, y = (values[_head_rows(shard, skipped) :] for values in shard)
    if len(y) == 0:
        return _Copy(model, 0)
    return _Copy(copy.deepcopy(model)._learn_round(X, y, start, stop, seed), len(y))


def _average(first: _Copy, second: _Copy) -> _Copy:
    rows = first.rows + second.rows
    share = second.rows / max(rows, 1)
    return _Copy(copy.deepcopy(first.model)._average(second.model, share), rows)


def _calibrate(model: DREnsembleClassifier, held: Shard) -> DREnsembleClassifier:
    return copy.deepcopy(model)._calibrate(*held)
