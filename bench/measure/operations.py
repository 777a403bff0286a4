"""Each operation through Python and C++, beside a peer or a floor."""

import copy
import os
import pickle
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.naive_bayes import GaussianNB

import pydr
from bench import native
from bench.case import Case, Json, Settings
from bench.datasets import collections, digits
from bench.datasets.split import Array, Split
from bench.measure import common
from bench.peers import fitted, network, today
from bench.timing import Job, call, each, interleave, within

Doors = dict[str, Job]  # "Python", "C++", and the peers or floors by name.
MOST_EXPLAINED = 1_000  # An explanation is a Python dict with an item for each set or feature.


def _stream(
    data: Split, rows: int, restart: Callable[[], Any], learn: Callable[[Any, Array, Array], Job]
) -> Job:
    """Learning new rows at each run. The ensemble cannot forget, and is quicker on known rows."""

    def runs() -> Iterator[float]:
        while True:
            model = restart()
            for start in range(0, len(data.y_test) - rows + 1, rows):
                part = slice(start, start + rows)
                yield learn(model, data.X_test[part], data.y_test[part]).run()

    return Job(runs().__next__, rows)


def _learning(
    settings: Settings, method: str, saved: Path, data: Split, rows: int
) -> dict[str, Doors]:
    learnt = data.X_train[:rows], data.y_train[:rows]
    new = data.X_test[:rows], data.y_test[:rows]
    bayes = GaussianNB().fit(data.X_train, data.y_train)
    operations = {
        "fit": {
            "Python": common.learning(today.make(method), data.first(rows)),
            "C++": native.Subject(settings, method).job("fit", *learnt),
            "GaussianNB": call(lambda: GaussianNB().fit(*learnt), rows),
        },
        "partial_fit": {"GaussianNB": call(lambda: bayes.partial_fit(*new), rows)},
    }
    cpp = native.Subject(settings, method)
    if method != "DR":
        operations["partial_fit"] |= {
            "Python": _stream(
                data,
                rows,
                lambda: pydr.load(saved),
                lambda model, X, y: call(lambda: model.partial_fit(X, y), rows),
            ),
            "C++": _stream(
                data, rows, lambda: cpp.load(saved), lambda _, X, y: cpp.job("partial_fit", X, y)
            ),
        }
        return operations
    model: Any = pydr.load(saved)
    cpp.load(saved)
    learn = {
        "Python": call(lambda: model.partial_fit(*new), rows),
        "C++": cpp.job("partial_fit", *new),
    }
    other, cpp_other = today.make("DR").fit(*new), native.Subject(settings, "DR").fit(*new)
    forget = {"Python": call(lambda: model.forget(*new), rows), "C++": cpp.job("forget", *new)}
    merge = {"Python": call(lambda: model.merge(other), rows), "C++": cpp.merging(cpp_other, rows)}
    # Every run meets the same model: what it learns is forgotten again, and the reverse.
    undone = {door: within(job, after=forget[door]) for door, job in learn.items()}
    floor = {"Learning them": undone["Python"]}
    operations["partial_fit"] |= undone
    operations["merge"] = {d: within(job, after=forget[d]) for d, job in merge.items()} | floor
    operations["forget"] = {d: within(job, before=learn[d]) for d, job in forget.items()} | floor
    operations["leave_one_out"] = {
        "Python": call(lambda: model.leave_one_out(*learnt), rows),
        "C++": cpp.job("leave_one_out", *learnt),
        "Predicting them": call(lambda: model.predict(learnt[0]), rows),
    }
    return operations


def _asking(
    method: str, model: Any, cpp: native.Subject, data: Split, rows: int
) -> dict[str, Doors]:
    X, few = data.X_test[:rows], data.X_test[: min(rows, MOST_EXPLAINED)]
    mlp = network.untrained(data)
    operations = {
        "predict": {
            "Python": call(lambda: model.predict(X), rows),
            "C++": cpp.job("predict", X),
            "MLP": network.classifying(mlp, X),
        },
        "predict_proba": {
            "Python": call(lambda: model.predict_proba(X), rows),
            "C++": cpp.job("predict_proba", X),
            "MLP": network.classifying(mlp, X),
        },
        "explain": {
            "Python": call(lambda: model.explain(few), len(few)),
            "C++": cpp.job("explain", few),
            "predict_proba": call(lambda: model.predict_proba(few), len(few)),
        },
    }
    if method == "DR":
        sorting = {"numpy.argsort": call(lambda: np.argsort(X, axis=1), rows)}
        operations["encoding.rank"] = sorting | {
            "Python": call(lambda: pydr.encoding.rank(X), rows),
            "C++": cpp.job("rank", X),
        }
        operations["encoding.indices"] = sorting | {
            "Python": call(lambda: pydr.encoding.indices(X), rows),
            "C++": cpp.job("indices", X),
        }
    return operations


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _storing(settings: Settings, method: str, X: Array, y: Array, path: Path) -> dict[str, Doors]:
    model, rows = today.make(method).fit(X, y), len(y)
    model.save(path)
    content, cpp = path.read_bytes(), native.Subject(settings, method).load(path)
    return {
        "save": {
            "Python": call(lambda: model.save(path), rows),
            "C++": cpp.filing("save", path, rows),
            "Writing its bytes": call(lambda: _write_durably(path, content), rows),
        },
        "load": {
            "Python": call(lambda: pydr.load(path), rows),
            "C++": cpp.filing("load", path, rows),
            "Reading its bytes": call(path.read_bytes, rows),
        },
        "pickle, both ways": {
            "Python": call(lambda: pickle.loads(pickle.dumps(model)), rows),
            "Pickling its bytes": call(lambda: pickle.loads(pickle.dumps(content)), rows),
        },
    }


def every_operation(settings: Settings, method: str, rows: int) -> Json:
    """Operations with `rows` rows: on a model of the full batch, or on a model of those rows."""
    source, data = collections.long_series(settings, common.batch_rows(settings))
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        saved, path = Path(folder, "saved.pydr"), Path(folder, "stored.pydr")
        today.make(method).fit(data.X_train, data.y_train).save(saved)
        # Both doors meet a model read from this file, and so the same layout in memory.
        cpp = native.Subject(settings, method).load(saved)
        operations = {
            **_learning(settings, method, saved, data, rows),
            **_asking(method, pydr.load(saved), cpp, data, rows),
            **_storing(settings, method, data.X_train[:rows], data.y_train[:rows], path),
        }
        time = {
            f"{operation}/{door}": timing
            for operation, doors in operations.items()
            for door, timing in interleave(settings, doors, patience=0.2, least=2).items()
        }
    return {"method": method, "source": source, **data.shape(), "time": time}


def predict_one(settings: Settings) -> Json:
    data = digits.digits(settings, 48, common.batch_rows(settings))
    X, field = data.X_test[:500], fitted.contenders(data, "DR", "Ensemble", "HNSW")
    jobs = {name: each(entry.model.predict, X) for name, entry in field.items()}
    jobs["MLP"] = each(network.untrained(data).predict_proba, X.astype(np.float32))
    return data.shape() | {"time": interleave(settings, jobs, patience=0.3)}


def learn_one(settings: Settings) -> Json:
    data = digits.digits(settings, 48, common.batch_rows(settings))
    new = data.X_test[:500], data.y_test[:500]
    dr, ensemble, bayes = (
        model.fit(data.X_train, data.y_train)
        for model in (today.make("DR"), today.make("Ensemble"), GaussianNB())
    )
    jobs = {
        "DR": within(each(dr.partial_fit, *new), after=call(lambda: dr.forget(*new), 0)),
        "Ensemble": _stream(
            data, 500, lambda: copy.deepcopy(ensemble), lambda m, X, y: each(m.partial_fit, X, y)
        ),
        "GaussianNB": each(bayes.partial_fit, *new),
    }
    return data.shape() | {"time": interleave(settings, jobs, patience=0.3)}


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("operations/one-row/predict", predict_one)
    yield Case("operations/one-row/partial_fit", learn_one)
    for method in today.METHODS:
        for size, rows in ("single", 1), ("hundred", 100), ("batch", common.batch_rows(settings)):
            yield Case(f"operations/{method.lower()}/{size}", every_operation, (method, rows))
