"""That the ensemble learns well with its defaults, on generated tables of many kinds."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.metrics import log_loss, recall_score

from pydr import DREnsembleClassifier


def new(**parameters):
    return DREnsembleClassifier(random_state=0, **parameters)


def disc(rows, seed=0, noise_columns=2):
    X = np.random.default_rng(seed).normal(size=(rows, 2 + noise_columns))
    return X, (np.hypot(X[:, 0], X[:, 1]) < 1.18).astype(int)


def overlapping(rows, seed, rare=0.5):
    """Two normal classes, and the true probability of the second."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < rare).astype(int)
    X = rng.normal(size=(rows, 5))
    X[:, 0] += 1.5 * y
    return X, y, 1 / (1 + (1 - rare) / rare * np.exp(1.125 - 1.5 * X[:, 0]))


def with_outliers(X):
    spoilt = X.copy()
    spoilt[::200] *= 1e200
    spoilt[1::200] = np.inf
    return spoilt


@pytest.mark.parametrize(
    "distort",
    [
        lambda X: X,
        lambda X: X * [1e-200, 1e200, 1, 1e9],
        lambda X: X + 1e12,
        lambda X: np.exp(4 * X),
        lambda X: np.c_[X, np.ones((len(X), 30)), np.full(len(X), np.nan)],
        with_outliers,
    ],
    ids=["plain", "scales", "offset", "skew", "constants", "outliers"],
)
def test_it_needs_no_preprocessing(distort):
    X, y = disc(2500)
    X = distort(X)
    assert new().fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.95


def test_a_missing_value_can_tell_the_class():
    X, y = disc(600)
    y = (X[:, 3] > 0).astype(int)
    X = np.c_[X[:, :3], np.where(y == 1, np.nan, X[:, 2] > 0)]
    assert new().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.98


def test_one_feature_and_twenty_rows_are_enough():
    X = np.linspace(0, 3, 20, endpoint=False)[:, None]
    assert new().fit(X, X[:, 0].astype(int)).predict([[0.4], [1.5], [2.6]]).tolist() == [0, 1, 2]


def test_the_views_find_the_few_features_that_matter():
    X, y = disc(2000, noise_columns=2000)
    model = new().fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > 0.9
    assert set(np.argsort(model.feature_importances_)[-2:]) == {0, 1}
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_the_views_find_features_that_matter_only_together():
    X = np.random.default_rng(0).normal(size=(4000, 30))
    y = X[:, 7] * X[:, 20] > 0
    assert new().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.95


def test_curves_are_told_apart_at_any_level_and_gain():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 800)
    bump = np.exp(-((np.arange(60) - rng.uniform(15, 45, (800, 1))) ** 2) / 40)
    X = (20 + bump * (2 * y[:, None] - 1) + rng.normal(0, 0.1, (800, 60))) * rng.lognormal(
        0, 3, (800, 1)
    )
    assert new().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.95


def test_thousands_of_classes_are_learnt_from_categories_alone():
    random = np.random.default_rng(0)
    y = np.arange(21_000) % 4000
    X = random.integers(20, size=(4000, 6))[y]
    X = np.where(random.random(X.shape) < 0.05, random.integers(20, size=X.shape), X)
    model = new(categorical_features=list(range(6)))
    probabilities = model.fit(X[:20_000], y[:20_000]).predict_proba(X[20_000:])
    accuracy = np.mean(probabilities.argmax(1) == y[20_000:])
    assert accuracy > 0.95
    assert abs(probabilities.max(1).mean() - accuracy) < 0.03


def test_hundreds_of_classes_are_learnt():
    rng = np.random.default_rng(0)
    y = np.arange(2400) % 300
    X = rng.normal(size=(300, 16))[y] + rng.normal(0, 0.3, (2400, 16))
    assert new(n_views=24).fit(X[:1800], y[:1800]).score(X[1800:], y[1800:]) > 0.95


@pytest.mark.parametrize(("rows", "excess"), [(200, 0.06), (3000, 0.02), (40_000, 0.01)])
def test_probabilities_come_close_to_the_true_ones(rows, excess):
    model = new().fit(*overlapping(rows, 0)[:2])
    X, y, true = overlapping(10_000, 1)
    assert log_loss(y, model.predict_proba(X)) < log_loss(y, true) + excess


@pytest.mark.parametrize("features", [10, 3000])
def test_labels_that_are_noise_get_even_odds(features):
    rng = np.random.default_rng(0)
    model = new().fit(rng.normal(size=(400, features)), rng.integers(0, 2, 400))
    assert np.abs(model.predict_proba(rng.normal(size=(500, features))) - 0.5).mean() < 0.08


def test_rows_sorted_by_class_train_as_well():
    X, y = load_digits(return_X_y=True)
    order = np.argsort(y[::2], kind="stable")
    assert new().fit(X[::2][order], y[::2][order]).score(X[1::2], y[1::2]) > 0.97


@pytest.mark.parametrize("how", ["balanced", "dict", "rows"])
def test_weights_bring_out_a_rare_class(how):
    X, y, _ = overlapping(3000, 0, rare=0.05)
    X_test, y_test, _ = overlapping(5000, 1, rare=0.05)
    model = new(class_weight={"balanced": "balanced", "dict": {1: 19}, "rows": None}[how])
    model.fit(X, y, sample_weight=1 + 18 * y if how == "rows" else None)
    assert recall_score(y_test, new().fit(X, y).predict(X_test)) < 0.3
    assert recall_score(y_test, model.predict(X_test)) > 0.6


def test_rows_without_weight_are_left_out():
    X, y = load_iris(return_X_y=True)
    model = new().fit(np.r_[X, X], np.r_[y, y[::-1]], sample_weight=np.repeat([1, 0], 150))
    assert model.n_samples_seen_ == 150
    assert np.array_equal(model.predict_proba(X), new().fit(X, y).predict_proba(X))


@pytest.mark.parametrize("first", ["fair", "one row", "one class"])
def test_a_stream_learns_whatever_its_first_batch(first):
    X, y = disc(7000)
    X = X * [1, 1000, 0.01, 1] + [0, 0, 0, 50]
    start = {"fair": np.arange(500), "one row": [0], "one class": np.flatnonzero(y[:500])}[first]
    model = new().partial_fit(X[start], y[start])
    for rows in np.split(np.arange(500, 6000), 55):
        model.partial_fit(X[rows], y[rows])
    assert model.score(X[6000:], y[6000:]) > 0.93


def test_a_streams_probabilities_stay_honest():
    model = new()
    for seed in range(200):
        model.partial_fit(*overlapping(100, seed + 2)[:2])
    X, y, true = overlapping(10_000, 1)
    assert log_loss(y, model.predict_proba(X)) < log_loss(y, true) + 0.03


def test_a_stream_takes_up_a_new_class_and_keeps_the_old():
    X, y = load_digits(return_X_y=True)
    known = y[:1200] != 4
    model = new().partial_fit(X[:1200][known], y[:1200][known])
    for _ in range(3):
        model.partial_fit(X[:1200], y[:1200])
    assert recall_score(y[1200:], model.predict(X[1200:]), average=None).min() > 0.8
