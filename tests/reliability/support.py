"""Data, models and child processes for the reliability tests."""

import contextlib
import multiprocessing
import pickle
import signal
import sys
import traceback

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from pydr import DRClassifier, DREnsembleClassifier


def dr(**parameters):
    return DRClassifier(**parameters)


def ensemble(**parameters):
    """Smaller than by default, for the sake of time."""
    return DREnsembleClassifier(16, 6, random_state=0).set_params(**parameters)


def default_ensemble(**parameters):
    return DREnsembleClassifier(random_state=0, **parameters)


each_kind = pytest.mark.parametrize("new", [dr, ensemble])
each_default = pytest.mark.parametrize("new", [dr, default_ensemble])
# DRClassifier stores rows of more than 64 features in another way.
each_layout = pytest.mark.parametrize(("new", "features"), [(dr, 20), (dr, 70), (ensemble, 30)])


def sample(rows=120, features=8, classes=3, seed=0):
    """Whole numbers below 100, which every numeric type holds, around a pattern for each class."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    patterns = np.random.default_rng(0).integers(0, 50, (classes, features))
    return (patterns[y] + rng.integers(0, 50, (rows, features))).astype(float), y


def long_table(features, rows=6_000_000):
    """Seconds of work in little memory: each row overlaps the next."""
    values = np.resize(np.random.default_rng(0).random(999, np.float32), rows + features - 1)
    return sliding_window_view(values, features), np.resize(np.arange(3), rows)


@contextlib.contextmanager
def stopped_inside(name, handler, error=KeyboardInterrupt, match=None):
    """Runs a signal handler inside the extension's call of this name, which must then raise."""
    outcomes = []

    def watch(_frame, event, function):
        if not event.startswith("c_") or function.__name__ != name:
            return
        if event == "c_call":
            # It counts processor time, so the call has begun by then however busy the machine is.
            signal.setitimer(signal.ITIMER_PROF, 0.02)
        else:
            signal.setitimer(signal.ITIMER_PROF, 0)
            outcomes.append(event)

    previous = signal.signal(signal.SIGPROF, handler)
    sys.setprofile(watch)
    try:
        with pytest.raises(error, match=match):
            yield
    finally:
        sys.setprofile(None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    assert outcomes == ["c_exception"], "the call ran to its end"


def state(model):
    """Bytes that are equal exactly when two models are."""
    return pickle.dumps(sorted(model.__getstate__().items()))


def assert_sound(model, X):
    copy = pickle.loads(pickle.dumps(model))
    assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert model.class_count_.sum() == model.n_samples_seen_


def in_child(work, status=0):
    """Runs `work` in a forked process, which must end with this status, and returns its result."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run():
        try:
            sender.send((work(), None))
        except BaseException:
            sender.send((None, traceback.format_exc()))

    child = context.Process(target=run)
    child.start()
    try:
        child.join(120)
        assert child.exitcode == status, "the child hangs" if child.is_alive() else None
    finally:
        child.kill()
    result, failure = receiver.recv() if receiver.poll() else (None, None)
    assert failure is None, failure
    return result
