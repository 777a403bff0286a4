"""Space and time on a user's own table. Its accuracy by class comes from `thesis`."""

import pickle
from collections.abc import Iterator
from functools import partial

from bench.case import Case, Json, Settings
from bench.datasets import own
from bench.measure import common, space
from bench.peers import boosted, fitted, today
from bench.timing import call


def speed(settings: Settings) -> Json:
    data = own.split(settings)
    field = fitted.contenders(data, *today.OURS, "kNN", "HNSW", "Forest", "LightGBM", "MLP")
    fastest = {}
    if boosted.is_installed():
        model, learning = boosted.fit(settings, data.X_train, data.y_train)
        accuracy = fitted.quality(model, data.X_test, data.y_test)["accuracy"]
        field[boosted.NAME] = fitted.Fitted(model, learning, accuracy)
        X = boosted.as_input(fitted.batch(data.X_test))
        raw = partial(model.predict, X, prediction_type="RawFormulaVal", thread_count=1)
        fastest[boosted.NAME] = call(raw, len(X))
    sizes = {name: len(pickle.dumps(entry.model)) for name, entry in field.items()}
    return common.race(settings, data, field, **fastest) | {"pickled": sizes}


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("table/speed", speed)
    yield Case("space/table", space.footprint, ("table", 0, 0, True), timed=False)
