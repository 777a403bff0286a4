"""The ensemble's quality on numeric and mixed tables, over several seeds."""

from collections.abc import Iterator
from typing import Any

from bench.case import Case, Json, Settings
from bench.datasets import collections, mixed
from bench.datasets.split import Split
from bench.peers import fitted, recorded, today

COLLECTIONS = ("tables", "mixed")


def names(settings: Settings, collection: str) -> list[str]:
    if collection == "mixed":
        return mixed.names(settings)
    return collections.names(settings, collection)


def load(settings: Settings, collection: str, name: str) -> Split:
    if collection == "mixed":
        return mixed.load(settings, name)
    return collections.load(settings, collection, name)


def by_seed(settings: Settings, data: Split, **parameters: Any) -> dict[str, list[float]]:
    """Each measure of quality, and the model's bytes, for each seed."""
    runs = []
    for seed in settings.seeds:
        model = today.make("Ensemble").set_params(random_state=seed, **parameters)
        model.fit(data.X_train, data.y_train)
        runs.append(fitted.quality(model, data.X_test, data.y_test) | {"bytes": model.nbytes_})
    return {measure: [run[measure] for run in runs] for measure in runs[0]}


def quality(settings: Settings, collection: str, name: str) -> Json:
    data = load(settings, collection, name)
    cell = {"set": name, **data.shape(), "ours": by_seed(settings, data)}
    if collection == "tables":
        cell["DR"] = fitted.fit(today.make("DR"), data).accuracy
    return cell | {"recorded": recorded.figures(settings, collection, name)}


def series_as_table(settings: Settings, name: str) -> Json:
    data = collections.load(settings, "series", name)
    return {"accuracy": {"Ensemble": fitted.fit(today.make("Ensemble"), data).accuracy}}


def cases(settings: Settings) -> Iterator[Case]:
    for collection in COLLECTIONS:
        for name in names(settings, collection):
            yield Case(f"{collection}/{name}/quality", quality, (collection, name), timed=False)
    for name in collections.names(settings, "series"):
        yield Case(f"series/{name}/ensemble", series_as_table, (name,), timed=False)
