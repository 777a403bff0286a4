"""What DRSeriesClassifier learns, and the series that it takes."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from series_data import motifs
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pydr
from pydr import DRSeriesClassifier


def fitted(X, y, **parameters):
    return DRSeriesClassifier(**{"n_views": 32, "random_state": 0} | parameters).fit(X, y)


def saved(model):
    return model._model.to_bytes(1)


@pytest.fixture(scope="module")
def model():
    return fitted(*motifs(60))


@pytest.mark.parametrize("classes", [2, 5])
def test_it_finds_a_pattern_wherever_it_lies(classes):
    model = fitted(*motifs(20 * classes, classes=classes), n_views="auto")
    assert model.score(*motifs(300, classes=classes, seed=1)) > 0.95
    assert model.summary()["fixed_views"] == 0


def test_it_finds_a_short_pattern_in_a_long_series():
    X, y = motifs(350, length=1500)
    assert fitted(X[:150], y[:150], n_views="auto").score(X[150:], y[150:]) > 0.93


def test_classes_may_differ_only_in_how_channels_move_together():
    X, y = np.random.default_rng(0).normal(size=(300, 3, 80)), np.arange(300) % 2
    X[:, 1] = 0.6 * X[:, 1] + 0.8 * X[:, 0] * (2 * y[:, None] - 1)
    assert fitted(X[:100], y[:100], n_views="auto").score(X[100:], y[100:]) > 0.95


def test_a_difference_at_one_place_brings_in_fixed_views():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(700, 40)), np.arange(700) % 2
    X[:, 17] = 2 * y - 1 + rng.normal(0, 0.3, 700)
    model = fitted(X[:300], y[:300], n_views="auto")
    assert model.summary()["fixed_views"] > 0
    assert model.score(X[300:], y[300:]) > 0.93


@pytest.mark.parametrize(
    "signal",
    [lambda noise, y: noise + 3 * y, lambda noise, y: noise * (1 + 2 * y)],
    ids=["level", "size"],
)
def test_classes_may_differ_in_level_or_size_alone(signal):
    y = np.arange(240) % 2
    X = signal(np.random.default_rng(0).normal(size=(240, 50)), y[:, None])
    assert fitted(X[:40], y[:40]).score(X[40:], y[40:]) > 0.97


def test_each_series_may_have_its_own_baseline_and_size():
    X, y = motifs(500)
    rng = np.random.default_rng(0)
    X = X * 10 ** rng.uniform(-3, 3, (500, 1)) + rng.normal(0, 1e4, (500, 1))
    assert fitted(X[:200], y[:200], n_views="auto").score(X[200:], y[200:]) > 0.9


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_any_scale_serves(scale, shift):
    X, y = motifs(260)
    X = X * scale + shift
    assert fitted(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9


def test_a_wild_series_costs_the_others_nothing():
    X, y = motifs(260)
    X[:3, 5] = 1e300, -1e30, np.inf
    X[3] = 7
    assert fitted(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9


def test_one_telling_channel_is_found_among_others_of_any_scale():
    X, y = motifs(400)
    noise = np.random.default_rng(1).normal(size=(400, 6, X.shape[1])) * 1e6
    noise[:, 2], noise[:, 4], noise[:, 5] = X, 0, np.nan
    model = fitted(noise[:200], y[:200], n_views="auto")
    assert model.score(noise[200:], y[200:]) > 0.9
    best = [explanation["stretches"][0]["channel"] for explanation in model.explain(noise[200:220])]
    assert best.count(2) >= 18


@pytest.mark.parametrize("length", [6, 8, 100_000])
def test_lengths_from_the_shortest_to_long(length):
    y = np.arange(24) % 2
    X = np.random.default_rng(0).normal(size=(24, length)) + 2 * y[:, None] * (-1) ** np.arange(
        length
    )
    model = fitted(X[:16], y[:16], n_views=16)
    assert model.score(X[16:], y[16:]) == 1
    assert model.predict([np.arange(6), np.arange(5000)]).shape == (2,)


def test_a_list_and_padding_give_the_same_model():
    X, y = motifs(40)
    listed = [series[: 40 + number] for number, series in enumerate(X)]
    padded = np.array([np.pad(s, (0, 90 - len(s)), constant_values=np.nan) for s in listed])
    forms = [
        [s[None] for s in listed],
        pd.Series(listed),
        padded,
        padded[:, None],
        np.ma.masked_invalid(padded),
    ]
    assert {saved(fitted(form, y)) for form in forms} == {saved(fitted(listed, y))}


def test_every_type_and_layout_gives_the_same_answers(model):
    X = np.rint(motifs(9, seed=1)[0] * 3)
    forms = [
        X.tolist(),
        X.astype(np.int8),
        X.astype(">f4")[:, None],
        X.astype(np.float16),
        X.astype(object),
        np.asfortranarray(X),
        X[:, ::-1].copy()[:, ::-1],
        pd.DataFrame(X),
    ]
    for form in forms:
        assert np.array_equal(model.predict_proba(form), model.predict_proba(X))


def test_a_fragment_is_stretched_to_be_classified_but_is_not_learnt(model):
    short, long = model.explain([[1, 5, 2], [1, 1, 5, 5, 2, 2]])
    assert short["score"] == pytest.approx(long["score"])
    assert len(short["channels"][0]["points"]) == 3
    with pytest.raises(
        ValueError, match="Series 1 is too short: its length is 5, and the least is 6"
    ):
        fitted([np.arange(9), np.arange(5)], [0, 1])


def test_a_gap_is_a_straight_line(model):
    whole = np.rint(motifs(1)[0] * 8)
    whole[0, :3], whole[0, 20:25] = whole[0, 3], np.linspace(whole[0, 20], whole[0, 24], 5)
    gappy = whole.copy()
    gappy[0, :3], gappy[0, 21:24] = np.nan, [np.nan, np.inf, np.nan]
    assert np.array_equal(model.predict_proba(gappy), model.predict_proba(whole))


@pytest.mark.parametrize(
    ("odd", "words"),
    [
        (np.zeros(1), "Series 2 is too short: its length is 1"),
        ([1, *[np.nan] * 50], "Series 2 is too short: its length is 1"),
        ([], "Series 2 is empty"),
        (np.full(30, np.nan), "Series 2 is empty"),
        (np.zeros((3, 30)), "Series 2 has 3 channels, but the model takes 1"),
        (np.zeros((1, 1, 30)), r"Series 2 has the shape \(1, 1, 30\)"),
        ([[1] * 9, [1] * 8], "Series 2 has channels of different lengths"),
        (["a"] * 9, "Series 2 is not all numbers"),
    ],
)
def test_a_bad_series_is_named_and_changes_nothing(model, odd, words):
    X, before = [np.arange(20), np.arange(30), odd], saved(model)
    for call in (model.predict, model.explain, lambda X: model.fit(X, [0, 1, 0])):
        with pytest.raises(ValueError, match=words):
            call(X)
    assert saved(model) == before


@pytest.mark.parametrize("count", [400, 3000], ids=["exact", "in blocks"])
def test_probabilities_are_calibrated(count):
    X, y = motifs(count + 3000, noise=1.6, shares=[0.7, 0.25, 0.05])
    order = np.argsort(y[:count])
    chances = fitted(X[order], y[order]).predict_proba(X[count:])
    assert chances.max(axis=1).mean() == pytest.approx(
        np.mean(chances.argmax(axis=1) == y[count:]), abs=0.04
    )
    assert chances.mean(axis=0) == pytest.approx([0.7, 0.25, 0.05], abs=0.04)
    assert log_loss(y[count:], chances) < 0.65


def test_copies_never_judge_each_other():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 50)), rng.integers(2, size=100)
    chances = fitted(X.repeat(5, axis=0), y.repeat(5)).predict_proba(rng.normal(size=(200, 50)))
    assert chances.max(axis=1).mean() < 0.62


def test_one_series_of_each_class_or_of_one_class_is_enough():
    X = np.sin(np.outer([0.2, 0.6, 1.4], range(60)))
    assert fitted(X, ["a", "b", "c"]).predict(X[:, 5:]).tolist() == ["a", "b", "c"]
    assert fitted(X[:1], ["a"]).predict_proba(X).tolist() == [[1.0]] * 3


def test_weights_shift_the_classes_and_zero_leaves_a_series_out():
    X, y = motifs(600, noise=2.5, shares=[0.9, 0.1])
    plain, balanced = (
        fitted(X[:300], y[:300], class_weight=weight) for weight in (None, "balanced")
    )
    assert plain.predict_proba(X[300:])[:, 1].mean() < 0.15
    assert balanced.predict_proba(X[300:])[:, 1].mean() > 0.3
    weighted = DRSeriesClassifier(32, random_state=0).fit(X, y, np.arange(600) < 300)
    assert saved(weighted) == saved(plain)


@pytest.mark.parametrize("count", [150, 1100], ids=["exact", "in blocks"])
def test_one_seed_gives_one_model_on_any_kernel_and_threads(count, tmp_path, monkeypatch):
    X, y = motifs(count, noise=1)
    X = np.stack([X, X[::-1]], axis=1)
    np.savez(tmp_path / "data.npz", X=X, y=y)
    script = (
        "import sys, numpy; from pydr import _core as c; data = numpy.load(sys.argv[1]);"
        "model = c.SeriesClassifier(2, c.SeriesOptions(32, 0, c.ClassWeights(False, {})));"
        "targets = c.Targets(data['y']); targets.type = 'int64';"
        "model.fit(data['X'], targets, None, 3, None); sys.stdout.buffer.write(model.to_bytes(1))"
    )
    expected = saved(fitted(X, y))
    assert saved(fitted(X, y, random_state=1)) != expected
    for kernel in pydr.kernels():
        monkeypatch.setenv("PYDR_KERNEL", kernel)
        assert (
            subprocess.check_output([sys.executable, "-c", script, tmp_path / "data.npz"])
            == expected
        )


def test_a_saved_or_pickled_model_is_the_same(tmp_path):
    X, y = motifs(30)
    model = fitted(X, np.array(["a", "b", "c"])[y], class_weight={"a": 2.0})
    model.save(tmp_path / "model.pydr")
    for copy in (pydr.load(tmp_path / "model.pydr"), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        assert np.array_equal(copy.predict(X), model.predict(X))
        assert saved(copy) == saved(model)


@pytest.mark.parametrize("classes", [2, 3])
def test_an_explanation_adds_up_and_points_at_the_pattern(classes):
    model = fitted(*motifs(150, length=200, classes=classes), n_views="auto")
    X, _ = motifs(20, length=200, classes=classes, seed=1)
    clean, _ = motifs(20, length=200, classes=classes, seed=1, noise=0)
    X[:, 0] = np.nan
    explanations = json.loads(json.dumps(model.explain(X), allow_nan=False))
    scores = model.decision_function(X)
    expected = np.abs(scores) / 2 if classes == 2 else scores.max(axis=1)
    assert [entry["score"] for entry in explanations] == pytest.approx(expected)
    assert [entry["prediction"] for entry in explanations] == model.predict(X).tolist()
    leading = [entry["stretches"][0] for entry in explanations]
    hits = [
        row[s["start"] : s["stop"]].any() and s["stop"] - s["start"] < 60
        for row, s in zip(clean, leading, strict=True)
    ]
    # By chance, about a quarter would.
    assert sum(hits) >= 16


def test_it_works_in_a_pipeline_and_a_search():
    X, y = motifs(90)
    pipeline = make_pipeline(FunctionTransformer(np.negative), DRSeriesClassifier(random_state=0))
    search = GridSearchCV(
        pipeline, {"drseriesclassifier__n_views": [1, 32]}, scoring="neg_log_loss", cv=3
    )
    assert search.fit(X[:, None], y).best_params_ == {"drseriesclassifier__n_views": 32}


def test_verbose_shows_progress(capsys):
    fitted(*motifs(12), verbose=True)
    assert "100%" in capsys.readouterr().err
