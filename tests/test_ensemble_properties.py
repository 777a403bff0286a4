"""What must hold of an ensemble for any data. cpp/tests holds its kernels to a scalar model."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pydr
from pydr import DREnsembleClassifier


def sample(seed, rows, features, classes):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    X = (rng.normal(size=(classes, features))[y] + rng.normal(size=(rows, features))).round(1)
    X *= 10.0 ** rng.integers(-2, 3, features)
    odd = rng.random(X.shape) < 0.03
    X[odd] = rng.choice([np.nan, np.inf, -np.inf, -0.0, 1e300], odd.sum())
    return X, y


def class_scores(model, X):
    scores = model.decision_function(X)
    return np.c_[-scores, scores] / 2 if scores.ndim == 1 else scores


@pytest.mark.parametrize("parameters", [{}, {"n_views": 14}, {"n_views": 3, "view_size": 13}])
@settings(max_examples=4)
@given(
    seed=st.integers(0, 2**32),
    features=st.sampled_from([1, 3, 40]),
    classes=st.sampled_from([2, 3, 10, 17, 70]),
)
def test_all_answers_agree_for_batches_and_single_rows(parameters, seed, features, classes):
    X, y = sample(seed, 230, features, classes)
    model = DREnsembleClassifier(**parameters, random_state=seed).fit(X[:200], y[:200])
    scores = class_scores(model, X)
    assert np.array_equal(class_scores(model, X[-1:])[0], scores[-1])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    assert model.predict_proba(X) == pytest.approx(odds / odds.sum(axis=1, keepdims=True))
    assert np.array_equal(model.predict(X), model.predict_proba(X).argmax(axis=1))


@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), features=st.sampled_from([1, 6, 50]), classes=st.integers(2, 20))
def test_contributions_add_up_to_the_score(seed, features, classes):
    X, y = sample(seed, 150, features, classes)
    model = DREnsembleClassifier(12, random_state=seed).fit(X, y)
    explained = model.explain(X)
    assert [why["prediction"] for why in explained] == model.predict(X).tolist()
    totals = [
        why["base"] + sum(part["points"] for part in why["contributions"]) for why in explained
    ]
    assert totals == pytest.approx(class_scores(model, X).max(axis=1), abs=1e-9)


def test_a_feature_that_tells_nothing_gets_few_points():
    X = np.random.default_rng(0).normal(size=(3000, 3))
    model = DREnsembleClassifier(random_state=0).fit(X, X[:, 0] * X[:, 1] + X[:, 0] > 0)
    (why,) = model.explain([[2, 2, 2]])
    points = {part["feature"]: part["points"] for part in why["contributions"]}
    assert points["x0"] > 5 * abs(points["x2"])
    assert abs(why["base"]) < why["score"] / 2


def test_one_seed_gives_one_model_on_any_threads():
    X, y = sample(0, 4000, 20, 10)

    def learnt(seed, jobs):
        model = DREnsembleClassifier(32, random_state=seed, n_jobs=jobs).fit(X, y)
        return model.partial_fit(X, y)._model.to_bytes(1)

    assert learnt(1, 1) == learnt(1, 2) == learnt(1, 3) != learnt(2, 1)


@pytest.mark.parametrize("batch", [1, 7, 600])
def test_a_saved_model_goes_on_as_if_it_had_not_been_saved(batch, tmp_path):
    X, y = sample(1, 900, 8, 4)
    y[700:] += 3
    model = DREnsembleClassifier(8, class_weight={0: 3, 5: 0.5}, random_state=0)
    model.partial_fit(X[:300], y[:300])
    for first in range(300, 900, max(batch, 100)):
        model.save(tmp_path / "model")
        restored = pydr.load(tmp_path / "model")
        assert np.array_equal(restored.predict_proba(X), model.predict_proba(X))
        for each in (model, restored):
            each.partial_fit(X[first : first + batch], y[first : first + batch])
        assert restored._model.to_bytes(1) == model._model.to_bytes(1)


def test_a_predict_only_file_is_small_and_refuses_to_learn(tmp_path):
    X, y = sample(2, 500, 8, 4)
    model = DREnsembleClassifier(16, random_state=0).fit(X, y)
    model.save(tmp_path / "whole")
    model.save(tmp_path / "small", predict_only=True)
    assert (tmp_path / "small").stat().st_size < (tmp_path / "whole").stat().st_size / 2
    small = pickle.loads(pickle.dumps(pydr.load(tmp_path / "small")))
    assert np.array_equal(small.predict_proba(X), model.predict_proba(X))
    with pytest.raises(pydr.Error, match="predicting only"):
        small.partial_fit(X, y)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_views": 0}, "n_views is 0"),
        ({"n_views": 4097}, "limit of 4096"),
        ({"view_size": 1}, "from 2 to 16"),
        ({"view_size": 2.5}, "view_size is 2.5"),
        ({"class_weight": "even"}, "class_weight is 'even'"),
        ({"class_weight": {0: -1}}, "class weight of -1"),
        ({"class_weight": {"0": 2}}, "names '0', which y lacks"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        DREnsembleClassifier(**parameters).fit(*sample(0, 20, 3, 2))


def test_a_model_past_the_limit_of_weights_is_refused():
    with pytest.raises(MemoryError, match="fewer or smaller views"):
        DREnsembleClassifier(4096, 16).fit(*sample(0, 100, 3, 10))
