"""The ensemble on the digits: its accuracy, its speed beside an MLP, its threads and memory."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bench import memory
from bench.case import Case, Json, Settings
from bench.datasets import collections, digits
from bench.measure import common, space, tables
from bench.peers import fitted, network, today
from bench.timing import call, interleave

VIEWS = (4, 6, 8, 10, 12, 16, 24, 32, 64)


def quality(settings: Settings) -> Json:
    data = digits.headline(settings)
    return data.shape() | {"ours": tables.by_seed(settings, data)}


def prepare(settings: Settings) -> Json:
    inner = digits.for_validation(digits.headline(settings))
    return fitted.quality(network.trained(settings, inner), inner.X_test, inner.y_test)


def race(settings: Settings) -> Json:
    """The MLP, the defaults, and the fewest views that are as accurate on validation rows."""
    data = digits.headline(settings)
    inner = digits.for_validation(data)
    mlp = network.trained(settings, inner)
    goal = fitted.quality(mlp, inner.X_test, inner.y_test)["accuracy"]
    for views in settings.pick(VIEWS, VIEWS[::4]):
        small = fitted.fit(today.make("Ensemble").set_params(n_views=views), inner)
        if small.accuracy >= goal:
            break
    whole = today.make("Ensemble").fit(data.X_train, data.y_train)
    doubles = fitted.batch(data.X_test)
    X = doubles.astype(np.float32)
    jobs = {
        "MLP": network.classifying(mlp, X, len(X)),
        "MLP in blocks": network.classifying(mlp, X),
        "Fewer views": call(partial(small.model.predict_proba, X), len(X)),
        "Defaults": call(partial(whole.predict_proba, X), len(X)),
        "Defaults, predict": call(partial(whole.predict, doubles), len(X)),
    }
    models = {"MLP": mlp, "Fewer views": small.model, "Defaults": whole}
    return data.shape() | {
        "views": views,
        "is_matched": small.accuracy >= goal,
        "quality": {n: fitted.quality(m, data.X_test, data.y_test) for n, m in models.items()},
        "time": interleave(settings, jobs),
    }


def footprint(settings: Settings) -> Json:
    data, demo = digits.headline(settings), collections.OFFLINE["tables"]["bundled_digits"]()
    demos = today.make("Ensemble").fit(demo.X_train, demo.y_train)
    model, rss = memory.resident(lambda: today.make("Ensemble").fit(data.X_train, data.y_train))
    return data.shape() | {
        "data": data.X_train.nbytes,
        "own": int(model.nbytes_),
        "demo": int(demos.nbytes_),
        "predict_only_file": space.file_size(settings, model, predict_only=True),
        "rss": rss,
    }


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("prepare/mlp", prepare, timed=False)
    yield Case("ensemble/digits/quality", quality, timed=False)
    yield Case("ensemble/digits/speed", race)
    yield Case("ensemble/memory", footprint, timed=False)
    yield Case("ensemble/threads", common.threads, ("Ensemble", digits.IMAGES))
