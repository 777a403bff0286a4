"""The cases behind DRClassifier's targets."""

from collections.abc import Iterator

import pydr
from bench.case import Case, Json, Settings
from bench.datasets import digits
from bench.measure import common, space
from bench.peers import fitted, today
from bench.timing import call, interleave


def classify(settings: Settings) -> Json:
    data = digits.headline(settings)
    return common.race(settings, data, fitted.contenders(data, "DR", "kNN", "HNSW"))


def bit_vectors(settings: Settings) -> Json:
    data = digits.digits(settings, 24, digits.headline_rows(settings))
    reference = pydr.reference.BitvectorClassifier().fit(data.X_train, data.y_train)
    few = data.X_test[: settings.pick(100, 20)]  # Each row reads all the vectors anew.
    naive = {"Bit vectors": call(lambda: reference.predict(few), len(few))}
    return common.race(settings, data, fitted.contenders(data, "DR"), **naive)


def growth(settings: Settings) -> Json:
    large = settings.pick(1_500_000, 50_000)
    data = digits.digits(settings, 48, large)
    jobs = {}
    for rows in large // 10, large:
        model = today.make("DR").fit(data.X_train[:rows], data.y_train[:rows])
        jobs[f"{rows:,} rows"] = fitted.classifying("DR", model, data)
    return {"time": interleave(settings, jobs)}


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("dr/classify", classify)
    yield Case("dr/bit-vectors", bit_vectors)
    yield Case("dr/growth", growth)
    rows = digits.headline_rows(settings)
    yield Case("dr/threads", common.threads, ("DR", rows))
    for kind, features in ("digits", 48), ("random", 48), ("random", 100):
        name = f"dr/memory/{kind}-{features}"
        yield Case(name, space.footprint, (kind, features, rows, False), timed=False)
