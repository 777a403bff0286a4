"""DRSeriesClassifier on a cluster: shards learn the same views, and their models are averaged."""

import copy
import math
from typing import Any

import numpy as np
from dask.base import compute
from dask.delayed import Delayed, delayed

from pydr import _core
from pydr._labels import as_targets
from pydr._parameters import as_seed, check_weighted_labels
from pydr._rows import Array
from pydr._series_input import as_series, channels_of
from pydr.dask.mixing import Shard, mixed
from pydr.dask.trees import combined
from pydr.series import DRSeriesClassifier

# Small shards cost accuracy, so data is split only when it is long or large.
_USUAL_SHARD_SERIES = 25_000
_LARGEST_SHARD_BYTES = 512 << 20
_FEWEST_SHARD_SERIES = 50
_SAMPLE_SERIES = 48


def learn(
    blank: DRSeriesClassifier, partitions: list[Delayed], copies: int | None
) -> DRSeriesClassifier | None:
    """None if the partitions hold no series."""
    parts = [delayed(_as_shard)(partition) for partition in partitions]
    labels, sizes, n_bytes = zip(*compute(*map(delayed(_survey), parts)), strict=True)
    if sum(sizes) == 0:
        return None
    classes = np.array(list(dict.fromkeys(label for found in labels for label in found)), object)
    # A task that runs again must draw the same views.
    blank.random_state = seed = as_seed(blank.random_state)
    usual = max(
        min(sum(sizes) // _USUAL_SHARD_SERIES, 16), math.ceil(sum(n_bytes) / _LARGEST_SHARD_BYTES)
    )
    count = max(min(copies or usual, sum(sizes) // _FEWEST_SHARD_SERIES), 1)
    firsts = np.cumsum([0, *sizes[:-1]]).tolist()
    checked = [delayed(_checked)(part, first) for part, first in zip(parts, firsts, strict=True)]
    shards = mixed(checked, count, np.random.default_rng(seed))
    whole: DRSeriesClassifier
    if count == 1:
        whole = delayed(_fit)(blank, shards[0]).compute()
        return whole

    sample = delayed(_sample)(shards[0])
    *models, last = (delayed(_fit_shard)(blank, sample, shard, classes) for shard in shards)
    # The last shard is new to the others, so it can calibrate their mean before it joins them.
    others = delayed(_calibrated)(combined(_average, models), shards[-1])
    whole = delayed(_average)(others, last).compute()
    return whole


def _as_shard(partition: tuple[Any, Any]) -> Shard:
    X, y = partition
    if len(y) == 0:
        return Shard(np.empty((0, 1, 0)), np.empty(0))
    as_targets(y)  # It refuses what is no class.
    return Shard(np.asarray(as_series(X)), np.asarray(y))


def _survey(part: Shard) -> tuple[list[Any], int, int]:
    return list(dict.fromkeys(part.y.tolist())), len(part.y), part.X.nbytes


def _checked(part: Shard, first: int) -> Shard:
    """Names a bad series by its place in X, which mixing loses."""
    _core.check_series(part.X, channels_of(part.X), first, to_learn=True)
    return part


def _sample(shard: Shard) -> Array:
    return np.array(shard.X[:_SAMPLE_SERIES])


def _fit(blank: DRSeriesClassifier, shard: Shard) -> DRSeriesClassifier:
    return copy.copy(blank).fit(*shard)


def _fit_shard(
    blank: DRSeriesClassifier, sample: Array, shard: Shard, classes: Array
) -> DRSeriesClassifier:
    model = blank._new_model(sample)
    check_weighted_labels(model.options().class_weights, as_targets(classes))
    model.fit_shard(sample, shard.X, as_targets(shard.y, classes=classes), blank._threads())
    return copy.copy(blank)._adopt(model)


def _average(first: DRSeriesClassifier, second: DRSeriesClassifier) -> DRSeriesClassifier:
    both = copy.deepcopy(first)
    both._model.average(second._model)
    return both


def _calibrated(estimator: DRSeriesClassifier, held: Shard) -> DRSeriesClassifier:
    calibrated = copy.deepcopy(estimator)
    calibrated._model.calibrate(held.X, as_targets(held.y), estimator._threads())
    return calibrated
