"""The cases behind DREnsembleClassifier's targets for speed and memory."""

from collections.abc import Iterator

from bench import memory
from bench.case import Case, Json, Settings
from bench.datasets import collections, digits
from bench.measure import common, space
from bench.peers import fitted, today

TREES = ("Forest", "LightGBM", today.COMPILED)
VIEWS = (4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128)


def classify_digits(settings: Settings) -> Json:
    data = digits.headline(settings)
    names = ("Ensemble", "DR", "kNN", "HNSW", *TREES, "MLP", today.EARLY_MLP)
    return common.race(settings, data, fitted.contenders(settings, data, *names))


def classify_letter(settings: Settings) -> Json:
    data = collections.load(settings, "tables", "letter")
    return common.race(settings, data, fitted.contenders(settings, data, "Ensemble", *TREES))


def fewest_views(settings: Settings) -> Json:
    """Ever larger ensembles, up to the first that is as accurate as the better of the two MLPs."""
    data = digits.headline(settings)
    mlps = fitted.contenders(settings, data, "MLP", today.EARLY_MLP).values()
    field = {"MLP": max(mlps, key=lambda entry: entry.accuracy)}
    for views in settings.pick(VIEWS, VIEWS[::3]):
        entry = fitted.fit(today.make("Ensemble").set_params(n_views=views), data)
        field[f"{views} views"] = entry
        if entry.accuracy >= field["MLP"].accuracy:
            break
    return common.race(settings, data, field)


def footprint(settings: Settings) -> Json:
    data = digits.headline(settings)
    common.warm_up("Ensemble", data)
    model, rss = memory.resident(lambda: today.make("Ensemble").fit(data.X_train, data.y_train))
    return data.shape() | {
        "data": data.X_train.nbytes,
        "own": int(model.nbytes_),
        "predict_only_file": space.file_size(settings, model, predict_only=True),
        "rss": rss,
    }


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("ensemble/classify/digits", classify_digits)
    if "letter" in collections.names(settings, "tables"):
        yield Case("ensemble/classify/letter", classify_letter)
    yield Case("ensemble/views", fewest_views)
    peers = ("Forest", "LightGBM", today.EARLY_MLP)
    yield Case("ensemble/learn", common.learning_race, ("Ensemble", *peers))
    yield Case("ensemble/threads", common.threads, ("Ensemble",))
    yield Case("ensemble/memory", footprint, timed=False)
