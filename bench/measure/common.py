"""Measurements that several groups of cases make."""

from typing import Any

from sklearn.base import clone

from bench import machine
from bench.case import Absent, Json, Settings
from bench.datasets import digits, generated, own
from bench.datasets.split import Split
from bench.peers import fitted, today
from bench.timing import Job, call, interleave, within


def rows_of(settings: Settings, kind: str, features: int, rows: int) -> Split:
    """Data of a kind: "digits", "random", or the user's "table", which has its own shape."""
    if kind == "table":
        return own.split(settings)
    if kind == "digits":
        return digits.digits(settings, features, rows)
    return generated.random_rows(features, rows, settings.pick(10_000, 2_000))


def grid(settings: Settings) -> list[tuple[str, int, int]]:
    """The kind, N and N_L of each cell in which space and time are measured."""
    widths = settings.pick(
        {"digits": (15, 24, 48, digits.PIXELS), "random": (15, 48, 784)},
        {"digits": (15, 48, 784), "random": (15, 48)},
    )
    return [
        (kind, features, rows)
        for kind in widths
        for features in widths[kind]
        for rows in settings.pick((1_000, 10_000, 100_000, 1_500_000), (1_000, 10_000))
        if features * rows <= settings.max_values
    ]


def batch_rows(settings: Settings) -> int:
    """The size of the large batch in the table of operations."""
    return settings.pick(20_000, 800)


class Learner:
    """Its job fits an unfitted copy of `model`, so no old tables are freed on the clock."""

    def __init__(self, model: Any, data: Split) -> None:
        self.model, self._data = model, data

    def _run(self) -> float:
        self.model = clone(self.model)
        return call(lambda: self.model.fit(self._data.X_train, self._data.y_train), 0).run()

    def job(self) -> Job:
        return Job(self._run, len(self._data.y_train))


def learning(model: Any, data: Split) -> Job:
    return Learner(model, data).job()


def warm_up(name: str, data: Split) -> None:
    """Load the classifier's code, so that its pages do not count as the model's."""
    today.make(name).fit(data.X_train[:20], data.y_train[:20])


def race(settings: Settings, data: Split, field: dict[str, fitted.Fitted], **extra: Job) -> Json:
    """The classifiers' accuracy, their one fit, and their time to classify a batch."""
    jobs = {name: fitted.classifying(name, entry.model, data) for name, entry in field.items()}
    return data.shape() | {
        "accuracy": {name: entry.accuracy for name, entry in field.items()},
        "learning": {name: entry.learning for name, entry in field.items()},
        "time": interleave(settings, jobs | extra),
    }


def threads(settings: Settings, name: str, rows: int) -> Json:
    if machine.cores() < 2:
        raise Absent("a second core")
    data = digits.digits(settings, 48, min(rows, digits.headline_rows(settings)))
    model = today.make(name).fit(data.X_train, data.y_train)
    batch = fitted.classifying(name, model, data)

    def classifying(count: int) -> Job:
        return within(batch, before=call(lambda: model.set_params(n_jobs=count), 0))

    counts = {"one thread": 1, "two threads": 2}.items()
    fits = {f"learn/{key}": learning(clone(model).set_params(n_jobs=n), data) for key, n in counts}
    batches = {f"classify/{key}": classifying(n) for key, n in counts}
    return data.shape() | {"time": interleave(settings, fits, 1.5) | interleave(settings, batches)}
