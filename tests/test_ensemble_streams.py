"""That a long stream ends near a fit, however it is cut up and saved."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import log_loss

from pydr import DREnsembleClassifier


def new():
    return DREnsembleClassifier(random_state=0)


def gaussian(rows, seed, columns):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def noise(rows):
    return np.random.default_rng(9).logistic(size=rows)


def saved_stream(rows, labels, batch):
    model = new().partial_fit(rows[:1], labels[:1])
    for first in range(1, len(labels), batch):
        model.partial_fit(rows[first : first + batch], labels[first : first + batch])
        model = pickle.loads(pickle.dumps(model))
    return model


def hidden_pair():
    rows = gaussian(60_000, 0, 12)
    return rows, (rows[:, 3] > 0) ^ (rows[:, 8] > 0)


def correlated_line():
    rows = gaussian(60_000, 0, 16) @ (np.eye(16) + 0.6 * gaussian(16, 1, 16))
    score = rows @ np.linalg.solve(np.cov(rows.T) + np.eye(16), gaussian(1, 2, 16)[0])
    return rows, 3 * score / score.std() > noise(60_000)


def noisy_curve():
    rows = gaussian(60_000, 0, 6)
    return rows, rows[:, 0] + rows[:, 1] * rows[:, 2] + np.abs(rows[:, 3]) > noise(60_000)


@pytest.mark.parametrize("table", [hidden_pair, correlated_line, noisy_curve])
def test_a_stream_that_is_saved_after_every_batch_ends_within_a_point_of_a_fit(table):
    rows, labels = table()
    test = rows[50_000:], labels[50_000:]
    model = saved_stream(rows[:50_000], labels[:50_000], 250)
    whole = new().fit(rows[:50_000], labels[:50_000])
    assert model.score(*test) > whole.score(*test) - 0.01
    own, best = (log_loss(test[1], each.predict_proba(test[0])) for each in (model, whole))
    assert own < best + 0.03


@pytest.mark.parametrize("classes", [2, 5])
def test_saving_between_single_rows_changes_nothing(classes):
    rows = gaussian(1500, 0, 4)
    labels = (rows[:, 0] * rows[:, 1] * classes).astype(int) % classes
    kept, saved = new(), new()
    for row in range(1500):
        kept.partial_fit(rows[row : row + 1], labels[row : row + 1])
        saved.partial_fit(rows[row : row + 1], labels[row : row + 1])
        saved = pickle.loads(pickle.dumps(saved)) if row % 97 == 0 else saved
    np.testing.assert_array_equal(saved.predict_proba(rows), kept.predict_proba(rows))


def test_a_single_label_of_a_wider_type_widens_the_classes():
    rows = gaussian(3, 0, 2)
    model = new().partial_fit(rows[:1], np.array([1], np.int8))
    model.partial_fit(rows[1:2], np.array([1000], np.int64))
    model.partial_fit(rows[2:], np.array([2], np.int8))
    assert model.classes_.dtype == np.int64
    assert model.classes_.tolist() == [1, 2, 1000]


def test_passes_over_the_same_rows_keep_the_probabilities_honest():
    rows, labels = noisy_curve()
    again = np.tile(np.arange(8000), 5)
    model = saved_stream(rows[again], labels[again], 500)
    whole = new().fit(rows[:8000], labels[:8000])
    own, best = (
        log_loss(labels[-10_000:], m.predict_proba(rows[-10_000:])) for m in (model, whole)
    )
    assert own < 1.15 * best


def test_a_drifting_stream_is_never_replaced_by_a_fit_of_its_past():
    rows = gaussian(16_000, 0, 4)
    angle = np.linspace(0, 2 * np.pi, 16_000)
    labels = np.cos(angle) * rows[:, 0] + np.sin(angle) * rows[:, 1] > 0
    model, scores = new().partial_fit(rows[:100], labels[:100]), []
    for first in range(100, 16_000, 100):
        batch = rows[first : first + 100], labels[first : first + 100]
        scores.append(model.score(*batch))
        model.partial_fit(*batch)
    assert min(scores[20:]) > 0.75


def test_rows_that_come_in_streaks_are_followed_closely():
    rows = gaussian(6000, 0, 4)
    labels = rows[:, 0] + np.repeat(gaussian(150, 1, 1), 40) > 0
    model, right = new().partial_fit(rows[:1], labels[:1]), []
    for row in range(1, 6000):
        right.append(model.predict(rows[row : row + 1])[0] == labels[row])
        model.partial_fit(rows[row : row + 1], labels[row : row + 1])
    # The column alone tells three rows in four.
    assert np.mean(right[2000:]) > 0.79


def test_a_class_that_stays_away_from_small_batches_is_kept():
    labels = np.arange(34_000) % 12
    rows = 1.5 * gaussian(12, 0, 8)[labels] + gaussian(34_000, 1, 8)
    model = new().partial_fit(rows[:2000], labels[:2000])
    away = rows[30_000:][labels[30_000:] == 7]
    before = np.mean(model.predict(away) == 7)
    later = 2000 + np.flatnonzero(labels[2000:30_000] != 7)
    for batch in np.array_split(later, 1000):
        model.partial_fit(rows[batch], labels[batch])
    assert np.mean(model.predict(away) == 7) > before - 0.25
