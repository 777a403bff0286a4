"""After Ctrl-C or a MemoryError, a model is unchanged, unfitted, or holds whole rows."""

import contextlib
import functools
import pickle
import resource
import signal
import sys

import numpy as np
import psutil
import pytest
from reliability.support import (
    assert_sound,
    dr,
    each_kind,
    ensemble,
    in_child,
    long_table,
    sample,
    state,
    stopped_inside,
)

import pydr


def press_ctrl_c_during(call, *arguments, inside=None):
    with stopped_inside(inside or call.__name__, signal.default_int_handler):
        call(*arguments)


def assert_holds_whole_rows(model, before, X, y):
    """The model was `before`, and then met X and y."""
    assert_sound(model, X[:50])
    learnt = model.n_samples_seen_ - before.n_samples_seen_
    if isinstance(model, pydr.DRClassifier):
        assert state(model) == state(before.partial_fit(X[:learnt], y[:learnt]))
    else:
        assert 0 <= learnt < len(y)
        assert (state(model) == state(before)) == (learnt == 0)


@pytest.mark.parametrize(
    ("new", "features", "jobs"), [(dr, 64, 1), (dr, 200, 2), (ensemble, 30, 1), (ensemble, 30, 2)]
)
def test_ctrl_c_stops_learning_and_predicting(new, features, jobs):
    X, y = long_table(features)
    model = new(n_jobs=jobs)
    # The thesis's classifier fits by giving a new model one batch.
    fitting = "partial_fit" if new is dr else "fit"
    press_ctrl_c_during(model.fit, X, y, inside=fitting)
    assert not hasattr(model, "classes_")

    before = pickle.loads(pickle.dumps(model.fit(X[:300], y[:300])))
    press_ctrl_c_during(model.fit, X, y, inside=fitting)
    press_ctrl_c_during(model.predict, np.broadcast_to(X[0], (50_000_000, features)))
    assert state(model) == state(before)

    press_ctrl_c_during(model.partial_fit, X, y)
    assert model.n_samples_seen_ < len(y)
    assert_holds_whole_rows(model, before, X, y)


@pytest.mark.parametrize("features", [64, 200])
def test_ctrl_c_stops_forgetting_and_leave_one_out(features):
    X, y = long_table(features)
    model = dr().fit(X[:999], y[:999])
    for _ in range(13):
        model.merge(model)
    before = state(model)
    press_ctrl_c_during(model.leave_one_out, X, y)
    press_ctrl_c_during(model.forget, X, y)
    left = model.n_samples_seen_
    gone = 999 * 2**13 - left
    assert state(model.partial_fit(X[:gone], y[:gone])) == before


def test_ctrl_c_stops_a_row_of_big_indices():
    press_ctrl_c_during(pydr.encoding.indices, long_table(20_000, rows=1)[0])


@each_kind
def test_a_signal_handler_that_calls_the_busy_model_gets_an_error(new):
    X, y = long_table(64)
    model = new().fit(X[:300], y[:300])
    with stopped_inside("partial_fit", lambda *_: model.predict(X[:1]), pydr.Error, "signal"):
        model.partial_fit(X, y)
    assert_sound(model, X[:50])


def runs_out(call, room):
    """Whether the call raises MemoryError when the process may grow by only so many bytes."""
    limits = resource.getrlimit(resource.RLIMIT_AS)
    size, taken = psutil.Process().memory_info().vms, []
    # Memory that the allocator has at hand, from earlier tests, would add to the room.
    resource.setrlimit(resource.RLIMIT_AS, (size, limits[1]))
    with contextlib.suppress(MemoryError):
        while True:
            taken.append(bytes(1 << 18))
    del taken[-4:]
    resource.setrlimit(resource.RLIMIT_AS, (size + room, limits[1]))
    try:
        call()
    except MemoryError:
        return True
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
    return False


needs_a_cap = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")


@needs_a_cap
@pytest.mark.parametrize(
    ("new", "features"), [(dr, 20), (dr, 70), (functools.partial(ensemble, view_size=14), 30)]
)
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_learning_without_memory_raises_memory_error(new, features, method):
    X, y = sample(2_000_000 // features, features, classes=300)
    model, before = (new(n_jobs=2).fit(X[:9], y[:9]) for _ in range(2))

    def learn(room):
        if not runs_out(lambda: getattr(model, method)(X, y), room):
            assert model.n_samples_seen_ == len(y) + (9 if method == "partial_fit" else 0)
            return False
        if method == "fit":
            assert state(model) == state(before)
        assert_holds_whole_rows(model, before, X, y)
        return True

    failures = [in_child(functools.partial(learn, room << 20)) for room in (0, 12, 30)]
    assert failures[0]


@needs_a_cap
@each_kind
def test_a_result_too_large_for_memory_raises_memory_error(new):
    X, y = sample()
    model = new().fit(X, y)
    rows = np.broadcast_to(X[0], (100_000_000, X.shape[1]))
    assert in_child(lambda: runs_out(lambda: model.predict_proba(rows), 100 << 20))


@needs_a_cap
@each_kind
def test_pickling_without_memory_raises_memory_error(new):
    model = new().fit(*sample())
    # Too large for the allocator to have at hand.
    model.notes_ = {"text": "x" * (70 << 20)}
    size = len(pickle.dumps(model))

    def outcome(copies):
        sizes = []
        failed = runs_out(lambda: sizes.append(len(pickle.dumps(model))), int(copies * size))
        return "no memory" if failed else sizes[0]

    # With more room it fails later, at each copy in turn, until all fit.
    outcomes = [in_child(functools.partial(outcome, copies)) for copies in (0.5, 1.5, 2.5, 8)]
    n_failed = outcomes.count("no memory")
    assert 0 < n_failed < 4
    assert outcomes[n_failed:] == [size] * (4 - n_failed)
