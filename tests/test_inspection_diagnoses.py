import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine

from pydr import DRClassifier


def diagnoses(X, y):
    return {d["weakness"]: d for d in DRClassifier().fit(X, y).summary()["diagnoses"]}


def noisy_shapes(rows, features, noise):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % 4
    return rng.normal(size=(4, features))[y] + rng.normal(0, noise, (rows, features)), y


def test_iris_has_two_species_with_one_order():
    iris = load_iris()
    found = diagnoses(iris.data, iris.target_names[iris.target])
    assert list(found) == ["shared orders"]
    shared = found["shared orders"]
    assert shared["pairs"] == [{"classes": ["versicolor", "virginica"], "overlap": 1}]
    assert shared["fixed_levels"] == 2
    assert "versicolor with virginica" in shared["finding"]


def test_ranges_that_never_cross_and_their_cure():
    X, y = load_wine(return_X_y=True)
    assert list(diagnoses(X, y)) == ["shared orders"]
    assert diagnoses((X - X.min(axis=0)) / np.ptp(X, axis=0), y) == {}


def test_more_rows_saturate_few_features():
    assert diagnoses(*noisy_shapes(200, 10, 1)) == {}
    assert list(diagnoses(*noisy_shapes(50_000, 10, 1))) == ["saturation"]


def test_few_wide_rows_have_no_hits():
    X, y = noisy_shapes(440, 300, 2)
    found = diagnoses(X[:40], y[:40])
    assert list(found) == ["no hits"]
    hits = [len(e["sets"]) for e in DRClassifier().fit(X[:40], y[:40]).explain(X[40:])]
    assert found["no hits"]["hits"] == pytest.approx(np.mean(hits), abs=0.25)


def test_the_same_rows_under_two_labels_are_not_saturation():
    X = np.random.default_rng(0).normal(size=(50, 30))
    assert list(diagnoses(np.vstack([X, X]), [0] * 50 + [1] * 50)) == ["shared orders"]


def test_healthy_digits():
    assert diagnoses(*load_digits(return_X_y=True)) == {}


@pytest.mark.parametrize("noise", [0, 1])
def test_one_telling_level_is_healthy_whatever_the_others_do(noise):
    X = np.random.default_rng(0).normal(0, noise, (40, 100))
    y = np.arange(40) % 2
    X[:, :2] = 100 + np.eye(2)[y]
    assert diagnoses(X, y) == {}


def test_the_largest_of_many_classes_are_compared():
    shapes = np.random.default_rng(0).normal(size=(1000, 40))
    shapes[900] = shapes[500]
    y = np.r_[np.arange(1000), np.arange(1000), 500, 900]
    (pair,) = diagnoses(shapes[y], y)["shared orders"]["pairs"]
    assert pair["classes"] == [500, 900]
