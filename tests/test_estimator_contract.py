"""What scikit-learn users rely on."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import pydr
from pydr import DRClassifier, DREnsembleClassifier

X, y = load_digits(return_X_y=True)
estimators = pytest.mark.parametrize("estimator", [DRClassifier, DREnsembleClassifier])


def expected_failures(estimator):
    reason = "One step for a row of weight 2 is not two steps, as with any learner by SGD."
    learns_by_steps = isinstance(estimator, DREnsembleClassifier)
    checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    return dict.fromkeys(checks, reason) if learns_by_steps else {}


@parametrize_with_checks(
    [DRClassifier(), DREnsembleClassifier()], expected_failed_checks=expected_failures
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@estimators
def test_scikit_learn_column_name_checks(estimator):
    check_dataframe_column_names_consistency(estimator.__name__, estimator())


@estimators
@pytest.mark.parametrize(
    "labels",
    [
        np.array(["čebela", "007", "NA"]),
        np.array(["b", "a", ""], dtype=object),
        np.array([-3, 2**40, 7]),
        np.array([3, 200, 7], dtype=np.uint8),
        np.array([True, False, True]),
        np.array([1.0, -2.0, 5.0], dtype=np.float32),
    ],
)
def test_labels_come_back_in_their_type(estimator, labels, tmp_path):
    rows = np.tile(np.eye(3), (10, 1))
    estimator().fit(rows, np.tile(labels, 10)).save(tmp_path / "model")
    predicted = pydr.load(tmp_path / "model").predict(rows[:3])
    assert predicted.dtype == labels.dtype
    assert predicted.tolist() == labels.tolist()


@estimators
def test_an_unfitted_model_says_so(estimator, tmp_path):
    with pytest.raises(NotFittedError):
        estimator().predict(X)
    with pytest.raises(NotFittedError):
        estimator().save(tmp_path / "model")
    assert not hasattr(estimator(), "classes_")


@estimators
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        (X[0], y[:1], "Expected 2D array"),
        (X[:5, :9], y[:4], "labels|features"),
        (X[:3], [1, 2.5, 3], "continuous"),
        (X[:3], [1, np.nan, 3], "NaN"),
        (X[:3], [1, "a", 3], "mixes"),
    ],
)
def test_bad_input_leaves_the_model_unchanged(estimator, method, rows, labels, message):
    model = estimator().fit(X[:60], y[:60])
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        getattr(model, method)(rows, labels)
    assert pickle.dumps(model) == before
