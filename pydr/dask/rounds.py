"""DREnsembleClassifier on a cluster: copies learn from different shards, and are averaged."""

import copy
import itertools
import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from dask.base import persist
from dask.delayed import Delayed, delayed
from sklearn.base import clone

from pydr import _columns, _schedule
from pydr._labels import as_targets
from pydr._parameters import as_class_weights, as_positions, as_seed, check_weighted_labels
from pydr._rows import Array
from pydr.dask import columns
from pydr.dask.mixing import Shard, join, mixed
from pydr.dask.trees import combined
from pydr.ensemble import DREnsembleClassifier

# One worker gathers the sample that the model is searched for on.
_MOST_SAMPLED_ROWS = 200_000
# Copying and averaging a model costs more than learning fewer rows than this.
_FEWEST_SHARD_ROWS = 500


class _Survey(NamedTuple):
    #: Each class's rows that have some weight.
    tally: Counter[Any]
    heads: columns.Heads
    date_orders: set[tuple[int, str]]


class _Copy(NamedTuple):
    model: DREnsembleClassifier
    rows: int


def learn(
    blank: DREnsembleClassifier,
    partitions: list[Delayed],
    weighted: list[Delayed] | None,
    no_rows: Any,
    copies: int | None,
) -> DREnsembleClassifier | None:
    """`weighted` pairs the same rows with their weights. None if there is no row to learn."""
    description = _columns.describe(no_rows)
    blank.categorical_features = categorical = as_positions(blank.categorical_features, no_rows)
    weights = [delayed(_weights)(part) for part in weighted] if weighted else itertools.repeat(None)
    pairs = list(zip(partitions, weights, strict=False))
    tally, heads, shown = combined(_joined, [delayed(_survey)(*pair) for pair in pairs]).compute()
    classes, counts = np.array(list(tally), dtype=object), np.array(list(tally.values()))
    rows = int(counts.sum())
    if rows == 0:
        return None
    kinds = columns.kinds_of(heads, categorical)
    description.spelling.date_orders = date_orders = columns.agreed(shown)
    parts = [delayed(_as_shard)(*pair, kinds, date_orders) for pair in pairs]
    check_weighted_labels(as_class_weights(blank.class_weight), as_targets(classes))
    # A task that runs again must draw the same views.
    blank.random_state = seed = as_seed(blank.random_state)
    rng = np.random.default_rng(seed)

    most_shards = max(min(len(parts), rows // _FEWEST_SHARD_ROWS), 1)
    copies = min(copies or _usual_copies(rows), most_shards)
    shards = mixed(parts, math.ceil(most_shards / copies) * copies, rng)
    parts_a_pass = len(shards) // copies
    sampled, rounds = _schedule.plan(
        rows, max(no_rows.shape[1], 1), _MOST_SAMPLED_ROWS, parts_a_pass
    )
    begun = delayed(_begin)(blank, _stretch(shards, 0, sampled), kinds, classes, counts)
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


def _survey(partition: tuple[Any, Any], weights: Array | None) -> _Survey:
    X, y = partition
    if len(y) == 0:
        return _Survey(Counter(), {}, set())
    as_targets(y)  # It refuses what is no class.
    labels = np.asarray(y)
    tally = Counter(dict.fromkeys(labels.tolist(), 0))
    tally.update((labels if weights is None else labels[weights != 0]).tolist())
    heads = columns.heads_of(X)
    return _Survey(tally, heads, columns.date_orders_in(X, heads))


def _joined(first: _Survey, second: _Survey) -> _Survey:
    tally = first.tally.copy()
    tally.update(second.tally)
    heads = columns.joined_heads(first.heads, second.heads)
    return _Survey(tally, heads, first.date_orders | second.date_orders)


def _weights(partition: tuple[Any, Any]) -> Array:
    return np.asarray(partition[1], np.float64)


def _as_shard(
    partition: tuple[Any, Any],
    weights: Array | None,
    kinds: dict[int, str],
    date_orders: dict[int, str],
) -> Shard:
    X, y = partition
    if len(y) == 0:
        return Shard(np.empty(X.shape), np.empty(0))
    shard = Shard(columns.packed(X, kinds, date_orders), np.asarray(y), weights)
    return shard if weights is None else shard.take(np.flatnonzero(weights))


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
    blank: DREnsembleClassifier, sample: Shard, kinds: dict[int, str], classes: Array, counts: Array
) -> DREnsembleClassifier:
    model: DREnsembleClassifier = clone(blank)
    return model._begin_rounds(
        columns.unpacked(sample.X, kinds), sample.y, classes, counts, sample.weights
    )


def _learn_shard(
    model: DREnsembleClassifier, shard: Shard, part: _schedule.Round, seed: int
) -> _Copy:
    if len(shard.y) == 0:
        return _Copy(model, 0)
    X = columns.unpacked(shard.X, model._kinds)
    learnt = copy.deepcopy(model)._learn_round(X, shard.y, part, seed, shard.weights)
    return _Copy(learnt, len(shard.y))


def _average(first: _Copy, second: _Copy) -> _Copy:
    rows = first.rows + second.rows
    share = second.rows / max(rows, 1)
    return _Copy(copy.deepcopy(first.model)._average(second.model, share), rows)
