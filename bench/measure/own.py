"""Space and time on a user's own table. Its accuracy by class comes from `thesis`."""

import pickle
from collections.abc import Iterator

from bench.case import Case, Json, Settings
from bench.datasets import own
from bench.measure import common, space
from bench.measure.ensemble import TREES
from bench.peers import fitted, today


def speed(settings: Settings) -> Json:
    data = own.split(settings)
    field = fitted.contenders(settings, data, *today.OURS, "kNN", "HNSW", *TREES, "MLP")
    sizes = {n: len(pickle.dumps(entry.model)) for n, entry in field.items() if n != today.COMPILED}
    return common.race(settings, data, field) | {"pickled": sizes}


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("table/speed", speed)
    yield Case("space/table", space.footprint, ("table", 0, 0, True), timed=False)
