"""The ensemble where it is deployed, beside CatBoost: single rows, files and flash."""

from collections.abc import Iterator
from typing import Any

from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_score

from bench.case import SEED, Case, Json, Settings
from bench.datasets import collections
from bench.datasets.split import Split
from bench.measure import space
from bench.native import deployed
from bench.peers import boosted, fitted, today
from bench.timing import interleave

# CatBoost would need many minutes for all the tables. These have from 2 to 10 classes.
TIMED_TABLES = ("wdbc", "phoneme", "magic")
SIZED_TABLES = (*TIMED_TABLES, "vehicle", "satimage", "segment", "yeast")
VIEWS = (16, 64, 256, "auto")
DEVICE_VIEWS = (1, 2, 4, 8, 16, 32)
FLASH = 16_000


def _ensemble(views: int | str = "auto") -> Any:
    return today.make("Ensemble").set_params(n_views=views)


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
    """Of the sizes that fit the flash, the most accurate by cross-validation on training rows."""
    data = collections.load(settings, "tables", name)
    models = {views: _ensemble(views).fit(data.X_train, data.y_train) for views in DEVICE_VIEWS}
    sizes = {views: deployed.cortex_m4(settings, model) for views, model in models.items()}
    folds = StratifiedKFold(settings.pick(10, 2), shuffle=True, random_state=SEED)
    views = max(
        [views for views in sizes if sizes[views]["flash"] <= FLASH] or DEVICE_VIEWS[:1],
        key=lambda v: cross_val_score(_ensemble(v), data.X_train, data.y_train, cv=folds).mean(),
    )
    accuracy = {
        "exported": fitted.accuracy(models[views], data),
        "default": fitted.fit(_ensemble(), data).accuracy,
    }
    return data.shape() | {"views": views, "accuracy": accuracy, **sizes[views]}


def cases(settings: Settings) -> Iterator[Case]:
    for name in collections.names(settings, "tables"):
        if name in TIMED_TABLES:
            yield Case(f"deploying/row/{name}", one_row, (name,))
        if name in SIZED_TABLES:
            yield Case(f"deploying/file/{name}", file_sizes, (name,), timed=False)
        if name == "wdbc":
            yield Case("deploying/flash", device, (name,), timed=False)
