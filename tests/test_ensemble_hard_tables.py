"""Ordinary tables on which a model of this kind can be silently wrong, with their right answers."""

import threading

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from pydr import DREnsembleClassifier


def fit(X, y, seed=0, **parameters):
    return DREnsembleClassifier(random_state=seed, **parameters).fit(X, y)


def gaussian(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def held_out_accuracy(X, y):
    half = len(y) // 2
    return fit(X[:half], y[:half]).score(X[half:], y[half:])


def chancy(rows, offset, seed):
    """Rows, classes drawn by chance, and the true probabilities."""
    X = gaussian(rows, 6, seed)
    truth = expit(offset + 1.2 * X[:, 0] - 0.6 * X[:, 1] * X[:, 2])
    return X, np.random.default_rng(seed + 50).random(rows) < truth, truth


@pytest.mark.parametrize("seed", range(3))
def test_few_distinct_rows_get_their_shares(seed):
    kinds = np.array([[a, b] for a in range(2) for b in range(3)])
    shares = np.array([0.95, 0.9, 0.5, 0.37, 0.15, 0.13])
    y = np.arange(200) < 200 * shares[:, None]
    model = fit(kinds.repeat(200, axis=0), y.ravel(), seed)
    assert model.predict_proba(kinds)[:, 1] == pytest.approx(shares, abs=0.04)


def test_a_truth_table_is_learnt_from_its_repeats():
    X = np.array([[n >> bit & 1 for bit in range(4)] for n in range(16)])
    y = X.sum(axis=1) % 2
    assert fit(X.repeat(30, axis=0), y.repeat(30)).score(X, y) == 1


def test_many_noisy_rows_get_the_true_rate():
    X, y, truth = chancy(100_000, -3.5, 1)
    found = fit(*chancy(120_000, -3.5, 0)[:2]).predict_proba(X)[:, 1]
    assert found.mean() == pytest.approx(truth.mean(), rel=0.05)
    assert log_loss(y, found) < 1.025 * log_loss(y, truth)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_rare_class_is_ranked_well(class_weight):
    X, y, truth = chancy(100_000, -6.5, 1)
    model = fit(*chancy(50_000, -6.5, 0)[:2], class_weight=class_weight)
    assert roc_auc_score(y, model.decision_function(X)) > roc_auc_score(y, truth) - 0.05


@pytest.mark.parametrize("copies", [2, 40])
def test_copies_of_a_row_do_not_judge_each_other(copies):
    X, y, _ = chancy(800, 0, 0)
    fresh, labels, _ = chancy(8000, 0, 1)
    once, often = (
        log_loss(labels, fit(X.repeat(k, axis=0), y.repeat(k)).predict_proba(fresh))
        for k in (1, copies)
    )
    assert often < 1.05 * once


@pytest.mark.parametrize("sign", [1, -1])
def test_a_threshold_is_learnt_in_either_tail(sign):
    X = np.exp(2 * gaussian(40_000, 3))
    y = X[:, 1] > np.quantile(X[:, 1], 0.996)
    assert fit(sign * X[::2], y[::2]).predict(sign * X[1::2][y[1::2]]).mean() > 0.95


@pytest.mark.parametrize(
    "distort",
    [
        lambda x, odd: np.where(odd, -1e300, x),
        lambda x, odd: np.where(odd, 9.96921e36, x),
        lambda x, odd: np.where(odd, 0, 10.0 ** (40 * x)),
        lambda x, odd: np.where(odd, 0, 1.7e9 + x),
    ],
    ids=["low fill", "high fill", "decades", "timestamps"],
)
def test_no_extreme_value_costs_a_column_its_resolution(distort):
    X = gaussian(3000, 4)
    odd = np.arange(3000) % 10 == 0
    y = ~odd & ((X[:, 0] > 0.3) ^ (X[:, 1] > 0))
    X[:, 0] = distort(X[:, 0], odd)
    assert held_out_accuracy(X, y) > 0.975


def test_codes_need_not_be_in_a_telling_order():
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(120, size=8000), gaussian(8000, 3)]
    assert held_out_accuracy(X, rng.integers(2, size=120)[X[:, 0].astype(int)]) > 0.99


@pytest.mark.parametrize(("rows", "columns", "classes"), [(3000, 300, 2), (2400, 32, 800)])
def test_it_is_not_far_behind_logistic_regression(rows, columns, classes):
    y = np.arange(2 * rows) % classes
    X = gaussian(classes, columns, 1)[y] * (1 if classes > 2 else 0.15) + gaussian(len(y), columns)
    peer = LogisticRegression(max_iter=30).fit(X[:rows], y[:rows]).score(X[rows:], y[rows:])
    assert held_out_accuracy(X, y) > peer - 0.02


def test_one_pair_is_found_among_many_columns():
    X = gaussian(8000, 80)
    assert held_out_accuracy(X, X[:, 11] * X[:, 70] > 0) > 0.97


def test_an_odd_flag_does_not_rule_a_class_out():
    y = np.arange(240) % 6
    X = np.c_[gaussian(6, 4, 1)[y] + 0.6 * gaussian(240, 4), y == 5]
    odd = np.c_[X[y < 5, :4], np.ones(200)]
    assert log_loss(y[y < 5], fit(X, y).predict_proba(odd), labels=range(6)) < 8


def test_a_cell_that_is_missing_only_later_counts_as_typical():
    X, fresh = gaussian(2001, 8), gaussian(200, 8, 1)
    model = fit(X, X.sum(axis=1) + X[:, 0] * X[:, 1] > 0)
    gaps = np.random.default_rng(2).random(fresh.shape) < 0.2
    filled = model.predict_proba(np.where(gaps, np.median(X, axis=0), fresh))
    assert model.predict_proba(np.where(gaps, np.nan, fresh)) == pytest.approx(filled, abs=0.01)


@pytest.mark.parametrize(("copies", "excess"), [(1, 1.03), (2, 1.06), (10, 1.07)])
def test_rows_past_the_sample_are_learnt_and_calibrated(copies, excess):
    # So many columns leave room for a sample of 10,000 rows.
    X, y, _ = (values.repeat(copies, axis=0) for values in chancy(16_000 // copies, -1, 0))
    fresh, labels, truth = chancy(4000, -1, 1)
    X, fresh = (np.pad(rows.astype(np.float32), ((0, 0), (0, 1700))) for rows in (X, fresh))
    model = fit(X, y)
    assert model.n_samples_seen_ == 16_000
    assert log_loss(labels, model.predict_proba(fresh)) < excess * log_loss(labels, truth)


def test_an_explanation_sees_one_state_while_another_thread_learns():
    X = gaussian(400, 4)
    model = fit(X, X[:, 0] > 0, n_views=8)
    learner = threading.Thread(
        target=lambda: [model.partial_fit(X[:50], X[:50, 0] * k > 0) for k in (1, -1) * 60]
    )
    learner.start()
    explained = [why for _ in range(60) for why in model.explain(X[:20])]
    learner.join()
    found = [why["probability"] for why in explained]
    assert found == pytest.approx([expit(2 * why["score"]) for why in explained])
