"""pydr.dask on a cluster of two worker processes."""

import itertools
import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream
from mixed_data import customers
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import pydr.dask
from pydr import DRClassifier, DREnsembleClassifier
from pydr.dask import rounds
from pydr.dask.mixing import Shard, mixed

X, Y = load_digits(return_X_y=True)
X, Y = X[np.argsort(Y, kind="stable")], np.sort(Y)
CHUNKS = (0, 300, 1, 0, 700, 400, 396, 0)
FRAME = pd.DataFrame(X).add_prefix("p").assign(digit=np.array(list("abcdefghij"))[Y])
FEATURES = list(FRAME.columns[:-1])


@pytest.fixture(scope="module")
def cluster():
    with (
        # A worker waits this long for one that was killed.
        dask.config.set({"distributed.comm.timeouts.connect": "10s"}),
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def client(cluster):
    cluster.wait_for_workers(2, timeout=60)
    return cluster


@pytest.fixture
def in_rounds(monkeypatch):
    """Data of a test's size would otherwise be learnt whole, in one task."""
    monkeypatch.setattr(rounds, "_MOST_SAMPLED_ROWS", 1000)


def arrays(rows=X):
    return da.from_array(rows, (CHUNKS, 40)), da.from_array(Y, (CHUNKS,))


def saved(model):
    return model._ready().to_bytes(1)


@pytest.mark.parametrize("repeats", [1, 2], ids=["narrow", "wide"])
def test_dr_equals_one_machine_with_empty_and_sorted_partitions(repeats):
    rows = np.tile(X, repeats)
    estimator = DRClassifier("frequency").fit([[1, 2]], ["replaced"])
    assert pydr.dask.fit(estimator, *arrays(rows)) is estimator
    assert saved(estimator) == saved(DRClassifier("frequency").fit(rows, Y))


@pytest.mark.filterwarnings("ignore:Dask currently has limited support")
@pytest.mark.parametrize(
    "labels",
    [
        lambda frame: frame["digit"],
        lambda frame: frame[["digit"]],
        lambda frame: frame["digit"].astype("category"),
        lambda frame: frame["digit"].repartition(npartitions=3),
        lambda frame: frame["digit"].to_dask_array(),
        lambda frame: frame["digit"].to_dask_array(lengths=True).rechunk(250),
        lambda frame: frame["digit"].compute(),
    ],
    ids=["series", "frame", "category", "fewer", "unknown sizes", "other sizes", "in memory"],
)
def test_dr_on_a_frame_with_labels_in_any_form(labels):
    frame, kept = (
        table[~table["digit"].isin(["a", "b", "f"])] for table in (dd.from_pandas(FRAME, 7), FRAME)
    )
    model = pydr.dask.fit(DRClassifier(), frame[FEATURES], labels(frame))
    assert saved(model) == saved(DRClassifier().fit(kept[FEATURES], kept["digit"]))
    assert model.feature_names_in_.tolist() == FEATURES


def test_rows_keep_their_labels_through_a_step_that_orders_them_anew_each_time():
    frame = dd.from_pandas(FRAME, 4).map_partitions(
        lambda part: part.sample(frac=1, ignore_index=True)
    )
    model = pydr.dask.fit(DRClassifier(), frame[FEATURES], frame["digit"])
    assert saved(model) == saved(DRClassifier().fit(FRAME[FEATURES], FRAME["digit"]))


def reordered(part):
    return part.sample(frac=1, ignore_index=True)


@pytest.mark.filterwarnings("ignore:Dask currently has limited support")
@pytest.mark.parametrize(
    ("scheduler", "derive"),
    [
        ("sync", lambda frame: frame.sort_values("p20", shuffle_method="disk")),
        (None, lambda frame: frame.shuffle("p20")),
        ("sync", lambda frame: frame.map_partitions(reordered)),
    ],
    ids=["sorted on disk", "shuffled between workers", "by chance"],
)
def test_labels_from_another_run_of_a_shuffle_are_refused(client, scheduler, derive):
    table, features = FRAME[["p20", "p21", "p22", "digit"]], ["p20", "p21", "p22"]
    right = saved(DRClassifier().fit(table[features], table["digit"]))
    with dask.config.set(scheduler=scheduler or client):
        frame = derive(dd.from_pandas(table, 4))
        for labels in (frame["digit"].to_dask_array(lengths=True), frame["digit"].compute()):
            with pytest.raises(ValueError, match="other rows' labels"):
                pydr.dask.fit(DRClassifier(), frame[features], labels)
        assert saved(pydr.dask.fit(DRClassifier(), frame[features], frame["digit"])) == right
        frame = frame.persist()
        labels = frame["digit"].to_dask_array(lengths=True)
        assert saved(pydr.dask.fit(DRClassifier(), frame[features], labels)) == right


def test_labels_whose_index_is_in_another_order_are_refused():
    frame = dd.from_pandas(FRAME, 2)
    with pytest.raises(ValueError, match="one index in different orders"):
        pydr.dask.fit(
            DRClassifier(), frame[FEATURES], frame["digit"].map_partitions(lambda y: y[::-1])
        )


def test_rows_with_fresh_noise_keep_their_labels():
    rows, labels = arrays()
    noisy = rows.map_blocks(lambda block: np.random.default_rng().normal(block), dtype=float)
    assert pydr.dask.fit(DRClassifier(), noisy, labels).n_samples_seen_ == len(Y)


def kill_a_worker(client, marker, kind, method, call):
    """The first worker to reach this call of the method dies, with all that it holds."""

    def arm():
        original, calls = getattr(kind, method), itertools.count(1)

        def fatal(*arguments):
            if next(calls) == call and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return original(*arguments)

        setattr(kind, method, fatal)

    client.run(arm)


def test_dr_survives_a_killed_worker(client, tmp_path):
    kill_a_worker(client, tmp_path / "killed", DRClassifier, "merge", call=4)
    model = pydr.dask.fit(DRClassifier(), da.from_array(X, (200, -1)), da.from_array(Y, 500))
    assert (tmp_path / "killed").exists()
    assert saved(model) == saved(DRClassifier().fit(X, Y))


def ensemble(**options):
    return DREnsembleClassifier(n_views=16, view_size=8, random_state=0, **options)


@pytest.mark.usefixtures("in_rounds")
def test_the_ensemble_on_sorted_partitions_is_near_one_machine():
    rng = np.random.default_rng(0)
    centres, labels = rng.normal(size=(4, 10)), np.arange(16_000) // 4000
    rows, test = (centres[labels] + rng.normal(size=(len(labels), 10)) for _ in range(2))
    partitions = da.from_array(rows, ((2000,) * 4 + (0, 8000), -1))
    model = pydr.dask.fit(ensemble(), partitions, labels, copies=3)
    alone = ensemble().fit(rows, labels)
    assert model.class_count_.tolist() == [4000] * 4
    assert model.score(test, labels) > alone.score(test, labels) - 0.01
    assert log_loss(labels, model.predict_proba(test)) < 1.1 * log_loss(
        labels, alone.predict_proba(test)
    )
    lazy = pydr.dask.predict_proba(model, da.from_array(test, 5000))
    np.testing.assert_array_equal(lazy.compute(), model.predict_proba(test))


@pytest.mark.usefixtures("in_rounds")
def test_the_ensemble_is_the_same_on_any_scheduler_and_after_a_killed_worker(client, tmp_path):
    rows = da.from_array(X, (900, -1))
    kill_a_worker(client, tmp_path / "killed", DREnsembleClassifier, "_learn_round", call=3)
    model = pydr.dask.fit(ensemble(), rows, Y, copies=2)
    assert (tmp_path / "killed").exists()
    with dask.config.set(scheduler="sync"):
        assert saved(model) == saved(pydr.dask.fit(ensemble(), rows, Y, copies=2))


@pytest.mark.parametrize("model", [DRClassifier(), ensemble()], ids=["dr", "ensemble"])
@pytest.mark.usefixtures("in_rounds")
def test_no_task_gathers_the_rows(client, model):
    rows = da.random.default_rng(0).normal(size=(120_000, 6), chunks=(20_000, -1))
    with get_task_stream(client) as stream:
        pydr.dask.fit(model, rows, rows.argmax(axis=1))
    assert model.n_samples_seen_ == len(rows)
    assert rows.nbytes / 6 <= max(task["nbytes"] for task in stream.data) < rows.nbytes / 4


def test_the_ensemble_on_a_frame_keeps_names_rare_classes_and_options():
    table = FRAME[FRAME["digit"] > "c"].copy()
    table.loc[table.index[-1], "digit"] = "rare"
    frame = dd.from_pandas(table, 4)
    frame = frame[frame["digit"] > "e"]
    model = pydr.dask.fit(ensemble(class_weight={"f": 0}), frame[FEATURES], frame["digit"])
    assert model.classes_.tolist() == [*"fghij", "rare"]
    assert model.feature_names_in_.tolist() == FEATURES
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert set(pydr.dask.predict(model, frame[FEATURES]).compute()) - {"rare"} == set("ghij")
    assert model.partial_fit(table[FEATURES], table["digit"]).classes_[0] == "d"


@pytest.mark.parametrize("most_sampled", [1000, 10_000], ids=["in rounds", "whole"])
def test_the_ensemble_on_a_mixed_frame(monkeypatch, most_sampled):
    monkeypatch.setattr(rounds, "_MOST_SAMPLED_ROWS", most_sampled)
    table, labels = customers(4000)
    table = table.assign(
        day=table["joined"].dt.strftime("%d/%m/%Y"),
        note=[None] * 3000 + ["1.5"] * 1000,
        tier=table["age"] // 10,
    )
    frame = dd.from_pandas(table, 4).astype({"age": "category"})
    model = pydr.dask.fit(ensemble(categorical_features=["tier"]), frame, labels, copies=2)
    alone = ensemble(categorical_features=["tier"]).fit(frame.compute(), labels)
    assert model.feature_kinds_ == alone.feature_kinds_
    assert model.feature_kinds_[-3:] == ["date", "number", "category"]
    assert model.score(table, labels) > alone.score(table, labels) - 0.03
    lazy = pydr.dask.predict_proba(model, frame)
    np.testing.assert_array_equal(lazy.compute(), model.predict_proba(table))


@pytest.mark.usefixtures("in_rounds")
def test_the_ensemble_takes_sample_weights():
    labels = np.arange(6000) % 3
    table = pd.DataFrame({"x": "same", "y": labels, "w": np.array([1.0, 3.0, 0.0])[labels]})
    frame = dd.from_pandas(table, 3)
    model = pydr.dask.fit(ensemble(), frame[["x"]], frame["y"], sample_weight=frame["w"])
    assert model.n_samples_seen_ == 4000
    np.testing.assert_allclose(model.predict_proba(table[["x"]][:1]), [[0.25, 0.75, 0]], atol=0.04)
    with pytest.raises(ValueError, match="only a DREnsembleClassifier"):
        pydr.dask.fit(DRClassifier(), *arrays(), sample_weight=Y)


@pytest.mark.parametrize("labels", [[True], [True, False] * 3, np.uint8([7, 9] * 20), [1.0, 2.0]])
def test_the_ensemble_on_a_few_rows_keeps_the_labels_type(labels):
    with dask.config.set(scheduler="sync"):
        model = pydr.dask.fit(ensemble(), da.from_array(X[: len(labels)], 2), labels)
    np.testing.assert_array_equal(model.classes_, np.unique(labels), strict=True)
    assert model.n_samples_seen_ == len(labels)


def test_predictions_of_arrays_are_lazy_and_of_the_model_as_it_was(tmp_path):
    def read(block):
        (tmp_path / "read").touch()
        return block

    model = DRClassifier().fit(X[::2], Y[::2].astype(str))
    rows = arrays()[0].map_blocks(read, meta=X[:0])
    lazy = pydr.dask.predict(model, rows), pydr.dask.predict_proba(model, rows)
    expected = model.predict(X), model.predict_proba(X)
    model.partial_fit(X, ["late"] * len(X))
    assert not (tmp_path / "read").exists()
    for promised, found, wanted in zip(lazy, dask.compute(*lazy), expected, strict=True):
        assert (promised.shape, promised.dtype) == (wanted.shape, wanted.dtype)
        np.testing.assert_array_equal(found, wanted, strict=True)


def test_predictions_of_frames_keep_the_index():
    model = DRClassifier().fit(FRAME[FEATURES][::2], FRAME["digit"][::2])
    frame, kept = (t[t["digit"] > "c"][FEATURES] for t in (dd.from_pandas(FRAME, 6), FRAME))
    labels = frame.assign(guess=pydr.dask.predict(model, frame))["guess"].compute()
    assert labels.to_dict() == dict(zip(kept.index, model.predict(kept), strict=True))
    pd.testing.assert_frame_equal(
        pydr.dask.predict_proba(model, frame).compute(),
        pd.DataFrame(model.predict_proba(kept), kept.index, model.classes_),
    )


def test_predictions_of_an_array_with_unknown_sizes():
    model, rows = DRClassifier().fit(X, Y), dd.from_pandas(FRAME[FEATURES], 3).to_dask_array()
    np.testing.assert_array_equal(pydr.dask.predict(model, rows).compute(), model.predict(X))


@pytest.mark.parametrize("as_frame", [False, True])
def test_no_worker_gets_the_model_twice(client, as_frame):
    def count_arrivals():
        from pydr._estimator import Estimator

        def arrive(self, state):
            DRClassifier.arrivals += 1
            Estimator.__setstate__(self, state)

        DRClassifier.arrivals, DRClassifier.__setstate__ = 0, arrive

    client.run(count_arrivals)
    rows = da.from_array(X, (60, -1))
    rows = dd.from_dask_array(rows) if as_frame else rows
    assert len(pydr.dask.predict(DRClassifier().fit(X, Y), rows).compute()) == len(X)
    assert max(client.run(lambda: DRClassifier.arrivals).values()) == 1


def test_one_partition_settles_the_order_of_dates_for_all():
    days = pd.DataFrame({"day": ["01/02/2020", "01/09/2020"] * 30 + ["25/09/2020"] * 20})
    labels = [0, 1] * 30 + [1] * 20
    model = pydr.dask.fit(ensemble(), dd.from_pandas(days, 4), labels)
    dates = pd.DataFrame({"day": pd.to_datetime(["2020-02-01", "2020-09-01"])})
    assert model.predict(dates).tolist() == model.predict(days[:2]).tolist() == [0, 1]


@pytest.mark.parametrize(("parts", "count"), [(1, 1), (3, 1), (10, 4), (2, 9), (40, 37)])
def test_mixing_gives_each_shard_a_fair_share_of_every_partition(parts, count):
    rows = np.arange(200_000)
    partitions = [dask.delayed(Shard)(ids[:, None], ids) for ids in np.array_split(rows, parts)]
    shards = dask.compute(*mixed(partitions, count, np.random.default_rng(0)), scheduler="sync")
    assert len(shards) == count
    np.testing.assert_array_equal(np.sort(np.concatenate([shard.y for shard in shards])), rows)
    for shard in shards:
        np.testing.assert_array_equal(shard.X[:, 0], shard.y)
        np.testing.assert_allclose(np.bincount(shard.y // 50_000), 50_000 / count, rtol=0.15)


@pytest.mark.parametrize("model", [DRClassifier(), ensemble()], ids=["dr", "ensemble"])
def test_bad_input_is_named_and_changes_nothing(model):
    model.fit(X[::20], Y[::20])
    before, (rows, labels), frame = saved(model), arrays(), dd.from_pandas(FRAME, 3)
    swapped = [dask.delayed(FRAME[:2][columns]) for columns in (FEATURES, FEATURES[::-1])]
    for bad_rows, bad_labels, message in [
        (X, Y, "not a Dask array or DataFrame"),
        (labels, labels, "2-D array"),
        (rows, rows, "one column"),
        (rows, labels[1:], "1,797 rows but y has 1,796"),
        (rows[:0], labels[:0], "no rows"),
        (rows, labels / 3, "continuous"),
        (dd.from_delayed(swapped, verify_meta=False), Y[:4], "other columns"),
        (frame[FEATURES], frame[frame["digit"] > "a"]["digit"], "A partition of X has 599 rows"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            pydr.dask.fit(model, bad_rows, bad_labels)
    with pytest.raises(ValueError, match="copies is 0"):
        pydr.dask.fit(model, rows, labels, copies=0)
    assert saved(model) == before
    with pytest.raises(TypeError, match="LogisticRegression"):
        pydr.dask.fit(LogisticRegression(), rows, labels)


def test_bad_predictions_fail_before_computing():
    named = DRClassifier().fit(FRAME[FEATURES], Y)
    with pytest.raises(NotFittedError):
        pydr.dask.predict(DRClassifier(), arrays()[0])
    with pytest.raises(ValueError, match="63 features"):
        pydr.dask.predict(DRClassifier().fit(X, Y), arrays()[0][:, 1:])
    with pytest.raises(ValueError, match="same order"):
        pydr.dask.predict(named, dd.from_pandas(FRAME[FEATURES[::-1]], 2))
