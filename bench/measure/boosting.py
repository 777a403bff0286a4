"""The ensemble's speed beside CatBoost's, on numeric and mixed tables."""

import pickle
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import nullcontext
from functools import partial
from typing import Any

from bench import kernels
from bench.case import Absent, Case, Json, Settings
from bench.datasets.split import Split
from bench.measure import common, tables
from bench.peers import boosted, fitted, today
from bench.timing import Job, call, each, interleave

#: Sets past the size limit on which classifying is timed all the same, with a cached CatBoost.
LARGE = ("letter", "satimage", "adult")
VIEWS = (4, 8, 16, 32, 64, 128, 256, 512)
FEW_TREES = 100
SINGLE_ROWS = 50
_workers_jobs: list[Job] = []


def _is_small(settings: Settings, data: Split) -> bool:
    """Whether CatBoost learns the set soon enough to be timed."""
    shape = data.shape()
    outputs = shape["classes"] if shape["classes"] > 2 else 1
    return shape["rows"] * shape["features"] * outputs <= settings.max_boosted


def _hold(pickled: bytes) -> None:
    model, X = pickle.loads(pickled)
    _workers_jobs[:] = [call(partial(model.predict, X), len(X))]


def _run_held() -> float:
    return _workers_jobs[0].run()


def _in_worker(worker: Executor, model: Any, X: Any) -> Job:
    worker.submit(_hold, pickle.dumps((model, X))).result()
    return Job(lambda: worker.submit(_run_held).result(), len(X))


def _matched_views(settings: Settings, data: Split) -> int | None:
    """The fewest views with the log loss of CatBoost's few trees, on training rows held out."""
    inner = Split.at_random(data.X_train, data.y_train)

    def loss(model: Any) -> float:
        return float(fitted.quality(model, inner.X_test, inner.y_test)["log_loss"])

    goal = loss(boosted.fitted(settings, inner.X_train, inner.y_train, iterations=FEW_TREES))
    for views in settings.pick(VIEWS, VIEWS[:2]):
        model = today.make("Ensemble").set_params(n_views=views)
        if loss(model.fit(inner.X_train, inner.y_train)) <= goal:
            return views
    return None


def _classifying(size: str, ours: Any, peer: Any, X: Any) -> dict[str, Job]:
    """Jobs are named "comparison/contender". CatBoost's quickest call gives raw scores."""
    raw = partial(peer.predict, X, prediction_type="RawFormulaVal", thread_count=1)
    return {
        f"{size}/Ensemble": call(partial(ours.predict, X), len(X)),
        f"{size}/CatBoost": call(raw, len(X)),
    }


def _on_numbers(
    settings: Settings, data: Split, ours: Any, peer: Any, avx2: Executor | None
) -> Json:
    X, test = boosted.as_input(fitted.batch(data.X_test)), (data.X_test, data.y_test)
    jobs, cell = _classifying("batch", ours, peer, X), {}
    if avx2:
        jobs["batch/Ensemble on AVX2"] = _in_worker(avx2, ours, X)
    if len(ours.classes_) == 2:
        views = _matched_views(settings, data)
        small = today.make("Ensemble").set_params(n_views=views or "auto")
        small.fit(data.X_train, data.y_train)
        few = boosted.fitted(settings, data.X_train, data.y_train, iterations=FEW_TREES)
        jobs |= _classifying("small", small, few, X)
        scores = {"ours": fitted.quality(small, *test), "peer": fitted.quality(few, *test)}
        cell["small"] = {"views": views, **scores}
    return cell | {"time": interleave(settings, jobs, patience=0.2)}


def _on_frames(settings: Settings, data: Split, ours: Any, peer: Any) -> Json:
    text = fitted.batch(data.X_test).reset_index(drop=True)
    category = text.astype(
        dict.fromkeys(text.select_dtypes(exclude=["number", "bool"]), "category")
    )
    asking = partial(peer.predict_proba, thread_count=1)
    jobs = {}
    for name, frame, peers_frame in (
        ("batch", text, boosted.as_input(text)),
        ("category", category, boosted.as_input(text, "category")),
    ):
        jobs[f"{name}/Ensemble"] = call(partial(ours.predict_proba, frame), len(frame))
        jobs[f"{name}/CatBoost"] = call(partial(asking, peers_frame), len(frame))
    jobs["row/Ensemble"] = each(ours.predict_proba, text[:SINGLE_ROWS])
    jobs["row/CatBoost"] = each(asking, boosted.as_input(text[:SINGLE_ROWS]))
    return {"time": interleave(settings, jobs, patience=0.2)}


def race(settings: Settings, collection: str, name: str) -> Json:
    if not boosted.is_installed():
        raise Absent(boosted.NAME)
    data = tables.load(settings, collection, name)
    train, learner = (data.X_train, data.y_train), common.Learner(today.make("Ensemble"), data)
    with kernels.worker("avx2") if "avx2" in kernels.names() else nullcontext() as avx2:
        learning = {}
        if _is_small(settings, data):
            learning = interleave(settings, {"Ensemble": learner.job()}, patience=0.5, least=2)
            peer, learning["CatBoost"] = boosted.fit(settings, *train)
        else:
            learner.job().run()
            peer = boosted.fitted(settings, *train)
        if collection == "mixed":
            cell = _on_frames(settings, data, learner.model, peer)
        else:
            cell = _on_numbers(settings, data, learner.model, peer, avx2)
    cell["time"] |= {f"learn/{contender}": timing for contender, timing in learning.items()}
    scores = fitted.quality(peer, boosted.as_input(data.X_test), data.y_test)
    return cell | {"set": name, **data.shape(), "peer": scores}


def prepare(settings: Settings, collection: str, name: str) -> Json:
    data = tables.load(settings, collection, name)
    return {"bytes": boosted.model_file(settings, data.X_train, data.y_train).stat().st_size}


def cases(settings: Settings) -> Iterator[Case]:
    for collection in tables.COLLECTIONS:
        for name in tables.names(settings, collection):
            is_small = _is_small(settings, tables.load(settings, collection, name))
            if name in LARGE and not is_small:
                yield Case(f"prepare/{name}", prepare, (collection, name), timed=False)
            if name in LARGE or is_small:
                yield Case(f"{collection}/{name}/speed", race, (collection, name))
