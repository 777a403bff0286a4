"""The ensemble where it is deployed, beside CatBoost: single rows, files and flash."""

from collections.abc import Iterator
from operator import itemgetter
from statistics import fmean
from typing import Any

from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score

from bench.case import SEED, Case, Json, Settings
from bench.datasets import collections
from bench.datasets.split import Split
from bench.measure import boosting, space
from bench.native import deployed
from bench.peers import boosted, fitted, today
from bench.timing import interleave

TIMED_TABLES = ("wdbc", "phoneme", "magic")
VIEWS = (16, 64, 256, "auto")
DEVICE_VIEWS = (1, 2, 4, 8, 16, 32)
FLASH = 16_000


def _ensemble(views: object = "auto", seed: int = SEED) -> Any:
    return today.make("Ensemble").set_params(n_views=views, random_state=seed)


def _loss(model: Any, data: Split) -> float:
    return float(log_loss(data.y_test, model.predict_proba(data.X_test)))


def one_row(settings: Settings, name: str) -> Json:
    """The fewest views with CatBoost's log loss on validation rows, or else the best there."""
    data = collections.load(settings, "tables", name)
    inner = Split.at_random(data.X_train, data.y_train)
    goal = _loss(boosted.fitted(settings, inner.X_train, inner.y_train), inner)
    losses = {}
    for views in VIEWS:
        losses[views] = _loss(_ensemble(views).fit(inner.X_train, inner.y_train), inner)
        if losses[views] <= goal:
            break
    views = min(losses, key=losses.__getitem__)
    ours = _ensemble(views).fit(data.X_train, data.y_train)
    catboost = boosted.fitted(settings, data.X_train, data.y_train)
    return data.shape() | {
        "set": name,
        "views": views,
        "log_loss": {"Ensemble": _loss(ours, data), "CatBoost": _loss(catboost, data)},
        "time": interleave(settings, deployed.one_row_jobs(settings, ours, catboost, data.X_test)),
    }


def file_sizes(settings: Settings, name: str) -> Json:
    data = collections.load(settings, "tables", name)
    theirs = boosted.model_file(settings, data.X_train, data.y_train).stat().st_size
    ours = space.file_size(settings, _ensemble().fit(data.X_train, data.y_train), predict_only=True)
    return data.shape() | {"set": name, "file": {"Ensemble": ours, "CatBoost": theirs}}


def device(settings: Settings, name: str) -> Json:
    """Of the models that fit the flash, those of the best `n_views` by cross-validation.

    The seed decides which parts a model takes, and so its size. Two test rows make a point of
    accuracy, so that is a mean over seeds.
    """
    data = collections.load(settings, "tables", name)
    train, seeds = (data.X_train, data.y_train), range(settings.pick(5, 1))
    models = {(v, seed): _ensemble(v, seed).fit(*train) for v in DEVICE_VIEWS for seed in seeds}
    sizes = {key: deployed.cortex_m4(settings, model) for key, model in models.items()}
    limit = max(FLASH, min(size["flash"] for size in sizes.values()))
    small = [key for key in models if sizes[key]["flash"] <= limit]

    def validated(views: int) -> float:
        return fmean(cross_val_score(_ensemble(views, seed), *train).mean() for seed in seeds)

    views = max(sorted({key[0] for key in small}), key=validated)
    chosen = [key for key in small if key[0] == views]
    return data.shape() | {
        "views": views,
        "seeds": {"tried": len(seeds), "fitting": len(chosen)},
        "accuracy": {
            "exported": fmean(fitted.accuracy(models[key], data) for key in chosen),
            "default": fmean(fitted.fit(_ensemble(seed=seed), data).accuracy for seed in seeds),
        },
        **max((sizes[key] for key in chosen), key=itemgetter("flash")),
    }


def cases(settings: Settings) -> Iterator[Case]:
    # CatBoost would need many minutes for the other tables.
    boosted_already = {case.name for case in boosting.cases(settings)}
    for name in collections.names(settings, "tables"):
        if name in TIMED_TABLES:
            yield Case(f"deploying/row/{name}", one_row, (name,))
        if f"tables/{name}/speed" in boosted_already:
            yield Case(f"deploying/file/{name}", file_sizes, (name,), timed=False)
        if name == "wdbc":
            yield Case("deploying/flash", device, (name,), timed=False)
