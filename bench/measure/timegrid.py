"""DRClassifier's time over the grid of N and N_L, and in the thesis's three stages."""

from collections.abc import Iterator

import pydr
from bench import native
from bench.case import Case, Json, Settings
from bench.datasets import generated
from bench.measure import common
from bench.peers import today
from bench.timing import Job, call, each, interleave, within

SINGLE_ROWS = 500
LIST, VECTORS, HASH = STAGES = ("List of all sets", "Index and bit vectors", "Hash tables")


def cell(settings: Settings, kind: str, features: int, rows: int) -> Json:
    data = common.rows_of(settings, kind, features, rows)
    train, batch, few = (data.X_train, data.y_train), data.X_test, slice(SINGLE_ROWS)
    fresh = batch[few], data.y_test[few]
    learner, cpp = common.Learner(today.make("DR"), data), native.Subject(settings, "DR")
    fits = {"Python": learner.job(), "C++": cpp.job("fit", *train)}
    # These fits leave the models that the other jobs use.
    learning = interleave(settings, fits, patience=0.3)
    python = learner.model
    jobs = {
        "learn singly/Python": within(
            each(python.partial_fit, *fresh), after=call(lambda: python.forget(*fresh), 0)
        ),
        "learn singly/C++": within(
            cpp.job("partial_fit_singly", *fresh), after=cpp.job("forget", *fresh)
        ),
        "classify/Python": call(lambda: python.predict(batch), len(batch)),
        "classify/C++": cpp.job("predict", batch),
        "classify singly/Python": each(python.predict, batch[few]),
        "classify singly/C++": cpp.job("predict_singly", batch[few]),
        "floor": native.Subject(settings, "reads", python.nbytes_).reading(features - 1),
    }
    for door in fits:
        jobs[f"learn singly/{door}"].run()  # Any table that these rows outgrow grows now.
    if kind == "digits":
        knn, queries = today.make("kNN").fit(*train), batch[:256]
        jobs["kNN"] = call(lambda: knn.predict(queries), len(queries))
    time = {f"learn/{door}": timing for door, timing in learning.items()}
    return {"kind": kind, **data.shape(), "time": time | interleave(settings, jobs, patience=0.1)}


def stages(settings: Settings, features: int) -> Json:
    """The three stages on the same random rows. A naive one runs only if its memory is allowed."""
    data = generated.random_rows(features, 1_000, 1_000)
    X, y, classes = data.X_train, data.y_train, data.shape()["classes"]
    vectors = classes * 2**features // 8
    needed, allowed = {LIST: 8 * 2**features + vectors, VECTORS: vectors}, settings.pick(2e8, 2e7)
    # The naive stages take the same time for every row, and long.
    few = min(len(y), max(4, 2 ** (26 - features) if features < 26 else 0))
    jobs: dict[str, Job] = {}
    if needed[LIST] <= allowed:
        listed = native.Subject(settings, "list", features, classes)
        jobs[f"learn/{LIST}"] = listed.job("partial_fit", X[:few], y[:few])
        jobs[f"classify/{LIST}"] = listed.job("predict", data.X_test[:few])
    if needed[VECTORS] <= allowed:
        naive = pydr.reference.BitvectorClassifier()
        jobs[f"learn/{VECTORS}"] = call(lambda: naive.fit(X, y), len(y))
        jobs[f"classify/{VECTORS}"] = call(lambda: naive.predict(data.X_test[:few]), few)
    hashed = today.make("DR")
    jobs[f"learn/{HASH}"] = call(lambda: hashed.fit(X, y), len(y))
    jobs[f"classify/{HASH}"] = call(lambda: hashed.predict(data.X_test), len(data.X_test))
    time = interleave(settings, jobs, patience=0.2)
    return data.shape() | {"needed": needed, "allowed": allowed, "time": time}


def cases(settings: Settings) -> Iterator[Case]:
    for kind, features, rows in common.grid(settings):
        yield Case(f"time/{kind}-{features}/{rows}", cell, (kind, features, rows))
    for features in settings.pick((8, 12, 16, 20, 24, 35, 63), (12, 20, 48)):
        yield Case(f"stages/{features}", stages, (features,))
