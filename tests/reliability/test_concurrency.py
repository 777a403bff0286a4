"""Threads, forks and worker processes."""

import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from reliability.support import (
    assert_sound,
    dr,
    each_kind,
    each_layout,
    in_child,
    long_table,
    sample,
    state,
    stopped_inside,
)
from sklearn.model_selection import GridSearchCV

import pydr

X, y = sample(300, 20)
MANY = np.tile(X, (100, 1))


def helper_seconds(work):
    """The processor time that other threads spend during the work, in a process that has none."""
    before = time.process_time() - time.thread_time()
    work()
    return time.process_time() - time.thread_time() - before


@each_layout
def test_results_do_not_depend_on_the_threads(new, features):
    X, y = sample(12_000, features)
    alone, together = new().fit(X, y), new(n_jobs=3).fit(X, y)
    assert np.array_equal(together.predict_proba(X), alone.predict_proba(X))
    assert state(together.set_params(n_jobs=None)) == state(alone)


@each_kind
def test_many_threads_predict_on_one_model(new):
    model = new(n_jobs=2).fit(X, y)
    expected = model.predict_proba(MANY)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(model.predict_proba, [MANY] * 8))
    assert np.array_equal(results, [expected] * 8)


@each_layout
def test_a_prediction_sees_the_model_before_or_after_a_batch(new, features):
    X, y = sample(20_000, features)
    batches = np.array_split(np.arange(300, len(y)), 10)
    model, twin = (new().partial_fit(X[:300], y[:300]) for _ in range(2))
    whole = {twin.predict_proba(X[::200]).tobytes()}
    for batch in batches:
        whole.add(twin.partial_fit(X[batch], y[batch]).predict_proba(X[::200]).tobytes())

    seen = {model.predict_proba(X[::200]).tobytes()}
    with ThreadPoolExecutor(1) as pool:
        for batch in batches:
            learning = pool.submit(model.partial_fit, X[batch], y[batch])
            while not learning.done():
                seen.add(model.predict_proba(X[::200]).tobytes())
            seen.add(learning.result().predict_proba(X[::200]).tobytes())
    assert seen == whole


@each_kind
def test_threads_that_all_bring_a_first_batch_lose_no_rows(new):
    model = new()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.partial_fit(MANY[:3000], np.tile(y, 10)), range(4)))
    assert model.n_samples_seen_ == 12_000
    assert_sound(model, X)


@each_kind
def test_a_child_forked_after_threaded_work_goes_on(new):
    model = new(n_jobs=2).fit(MANY, np.tile(y, 100))
    expected = model.predict(MANY)

    def use():
        assert np.array_equal(model.predict(MANY), expected)
        return model.partial_fit(MANY, np.tile(y, 100)).n_samples_seen_

    assert in_child(use) == 2 * len(MANY)


def forked_during(name, call, work):
    """The result of `work` in a child that another thread forks while `call` holds the model."""
    results = []

    def fork(*_):
        forker = threading.Thread(target=lambda: results.append(in_child(work)))
        forker.start()
        forker.join()
        raise KeyboardInterrupt

    with stopped_inside(name, fork):
        call()
    return results[0]


@each_kind
def test_a_child_forked_during_another_threads_prediction_goes_on(new):
    model, rows = new().fit(X, y), np.broadcast_to(X[0], (50_000_000, 20))

    def learn():
        assert_sound(model.partial_fit(X, y), X)
        return model.n_samples_seen_

    assert forked_during("predict", lambda: model.predict(rows), learn) == 2 * len(y)


@each_kind
def test_a_child_forked_while_another_thread_learns_gets_an_error(new):
    rows, labels = long_table(64)
    model = new().fit(rows[:300], labels[:300])

    def refusal():
        with pytest.raises(pydr.Error) as raised:
            model.predict(rows[:1])
        return str(raised.value)

    message = forked_during("partial_fit", lambda: model.partial_fit(rows, labels), refusal)
    assert "forked while another thread" in message


@each_kind
def test_a_process_exits_cleanly_while_daemon_threads_predict(new):
    program = """
import pickle, sys, threading, numpy
model, serving = pickle.load(sys.stdin.buffer), threading.Barrier(3)
def serve(rows):
    model.predict(rows[:1])
    serving.wait()
    while True:
        model.predict(rows)
for rows in (1000, 10_000_000):
    threading.Thread(target=serve, args=[numpy.broadcast_to(0, (rows, 20))], daemon=True).start()
serving.wait()
model.predict(numpy.zeros((100_000, 20)))
"""
    model = pickle.dumps(new().fit(X, y))
    ended = subprocess.run([sys.executable, "-c", program], input=model, capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


@each_kind
def test_joblib_workers_and_a_parallel_search_agree_with_one_process(new):
    model = new(n_jobs=2).fit(X, y)
    # Workers get an array of this size as a read-only memory map.
    parts = joblib.Parallel(2)(joblib.delayed(model.predict)(MANY) for _ in range(2))
    assert np.array_equal(parts, [model.predict(MANY)] * 2)

    grid = {"weighting": ["presence", "count"]} if new is dr else {"view_size": [3, 5]}
    alone, together = (
        GridSearchCV(model, grid, cv=2, n_jobs=jobs, error_score="raise").fit(X, y).cv_results_
        for jobs in (1, 2)
    )
    assert np.array_equal(together["mean_test_score"], alone["mean_test_score"])


@each_kind
def test_small_batches_start_no_threads(new):
    # An ensemble of few rows would be fitted again on the way.
    model = new(n_jobs=4).fit(*sample(2000, 20))

    def small_calls():
        for _ in range(300):
            model.partial_fit(X[:20], y[:20]).predict(X[:100])

    assert in_child(lambda: helper_seconds(small_calls)) < 0.001


@each_kind
@pytest.mark.skipif(sys.platform != "linux", reason="needs sched_setaffinity")
def test_all_cpus_means_those_that_the_process_may_use(new):
    model = new().fit(X, y)
    rows = np.broadcast_to(X[0], (1_000_000, 20))

    def on_one_cpu(jobs):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        return helper_seconds(lambda: model.set_params(n_jobs=jobs).predict(rows))

    assert in_child(lambda: on_one_cpu(-1)) < 0.001 < in_child(lambda: on_one_cpu(2))
