"""The stated limits, and memory that grows no faster than the job."""

import gc
import os
import pickle
import sys

import memray
import numpy as np
import pytest
from reliability.support import dr, each_kind, each_layout, ensemble, in_child, sample

import pydr
from pydr._labels import label_array

# For a full check: PYDR_LEAK_CALLS=1000000 pytest -k leak
LEAK_CALLS = int(os.environ.get("PYDR_LEAK_CALLS", "16000"))


@each_kind
def test_features_work_up_to_the_limit_and_are_refused_past_it(new):
    X = np.random.default_rng(0).integers(0, 255, (4, 65_536), np.uint8)
    assert new().fit(X[:, 1:], [0, 0, 1, 1]).predict(X[:, 1:]).tolist() == [0, 0, 1, 1]
    with pytest.raises(pydr.Error, match=r"limit.* 65535"):
        new().fit(X, [0, 0, 1, 1])


@pytest.mark.filterwarnings("ignore:y has")
@pytest.mark.parametrize(("new", "limit"), [(dr, 1_000_000), (ensemble, 10_000)])
def test_classes_past_the_limit_are_refused(new, limit):
    with pytest.raises(pydr.Error, match=f"limit of {limit}. Check that the target"):
        new().fit(np.broadcast_to([1, 2, 3], (limit + 1, 3)), np.arange(limit + 1))


@each_kind
@pytest.mark.parametrize("grown", ["rows", "features", "classes"])
def test_ten_times_the_job_takes_about_ten_times_the_memory_at_most(new, grown):
    def memory(rows, features, classes):
        rng = np.random.default_rng(0)
        return new().fit(rng.random((rows, features)), np.arange(rows) % classes).nbytes_

    usual = {"rows": 1000, "features": 80, "classes": 10}
    # Tables fill in steps, and a larger share of wide rows' sets is distinct.
    assert memory(**usual | {grown: 10 * usual[grown]}) < 12 * memory(**usual)


@pytest.mark.parametrize("features", [20, 70])
def test_a_sliding_window_holds_bounded_memory(features):
    X, y = sample(20_000, features, classes=12)
    model = dr().fit(X[:500], y[:500])
    start = model.nbytes_
    for old in range(0, 19_500, 100):
        new = slice(old + 500, old + 600)
        model.partial_fit(X[new], y[new]).forget(X[old : old + 100], y[old : old + 100])
        assert model.nbytes_ < 3 * start


@each_layout
def test_calls_leak_nothing(new, features, tmp_path):
    X, y = sample(30, features)
    labels = y.astype(str)
    model = new().fit(X, labels)
    saved = pickle.dumps(model)

    def refused():
        with pytest.raises(pydr.Error):
            model.partial_fit(X[:2], labels[:1])

    common = [
        lambda: model.predict(X[:1]),
        lambda: model.predict_proba(X[:1]),
        lambda: model.partial_fit(X[:1], labels[:1]),
    ]
    rare = [
        refused,
        lambda: model.explain(X[:1]),
        lambda: pickle.loads(saved).predict(X[:1]),
        lambda: pickle.dumps(model),
        lambda: new().fit(X[:6], y[:6]),
    ]
    calls = common * 12 + rare
    rounds = LEAK_CALLS // len(calls) + 1

    def blocks_never_freed():
        for call in calls:
            call()
        record, aggregated = tmp_path / "record", memray.FileFormat.AGGREGATED_ALLOCATIONS
        with memray.Tracker(record, trace_python_allocators=True, file_format=aggregated):
            for _ in range(rounds):
                for call in calls:
                    call()
            label_array.cache_clear()
            sys._clear_type_cache()
            gc.collect()
        leaks = memray.FileReader(record).get_leaked_allocation_records()
        return sum(leak.n_allocations for leak in leaks)

    # Free lists keep some blocks, but the rarest call would leak one in each round.
    assert in_child(blocks_never_freed) < 250 < rounds
