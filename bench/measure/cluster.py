"""What the ensemble loses by learning on a Dask cluster, where copies of it are averaged."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from bench.case import SEED, Absent, Case, Json, Settings
from bench.datasets import digits
from bench.peers import today

WORKERS = 2


def accuracies(settings: Settings) -> Json:
    if find_spec("distributed") is None:
        raise Absent("Dask with distributed is not installed")
    import dask.array as da
    from distributed import Client, LocalCluster

    import pydr.dask

    data = digits.headline(settings)
    X, y, test = data.X_train, data.y_train, (data.X_test, data.y_test)
    accuracy = {"one machine": today.make("Ensemble").fit(X, y).score(*test)}
    orders = {
        "shuffled": np.random.default_rng(SEED).permutation(len(y)),
        "sorted by class": np.argsort(y, kind="stable"),
    }
    partitions = settings.pick(16, 2)
    size = -(-len(y) // partitions)
    with (
        LocalCluster(
            n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster),
    ):
        for name, order in orders.items():
            partitioned = da.from_array(X[order], (size, -1)), da.from_array(y[order], size)
            accuracy[name] = pydr.dask.fit(today.make("Ensemble"), *partitioned).score(*test)
    return data.shape() | {"partitions": partitions, "workers": WORKERS, "accuracy": accuracy}


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("cluster", accuracies, timed=False)
