"""Tables at the edge of making sense get the right result, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from reliability.support import assert_sound, dr, each_default, each_layout, ensemble, sample, state

import pydr

X, y = sample()


@each_default
@pytest.mark.parametrize("rows", [1, 50])
def test_one_class_is_always_predicted(new, rows):
    model = new().fit(X[:rows], ["only"] * rows)
    assert set(model.predict(X)) == {"only"}
    assert model.predict_proba(X).tolist() == [[1.0]] * len(X)


@each_default
def test_no_rows_give_no_predictions_and_no_model(new):
    model = new().fit(X, y)
    for empty in (X[:0], pd.DataFrame(X)[:0]):
        assert model.predict(empty).shape == (0,)
        assert model.predict_proba(empty).shape == (0, 3)
        with pytest.raises(ValueError, match="0 sample"):
            new().fit(empty, y[:0])


@each_layout
@pytest.mark.parametrize("value", [0, 1e308, np.inf, np.nan])
def test_identical_rows_follow_the_rule_for_ties(new, features, value):
    rows = np.full((100, features), value)
    model = new().fit(rows, np.where(np.arange(100) % 5 == 0, "few", "most"))
    # Every class has the sets equally often, so DRClassifier takes the first.
    assert set(model.predict(rows)) == {"few" if new is dr else "most"}
    assert_sound(model, sample(features=features)[0])


@each_default
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1.7e308, -1.7e308, 5e-324])
def test_extreme_rows_do_not_spoil_the_others(new, value):
    rows = np.vstack([X, np.full((3, 8), value)])
    model = new().fit(rows, [*y, 0, 0, 0])
    assert_sound(model, rows)
    fresh, truth = sample(500, seed=1)
    assert model.score(fresh, truth) > new().fit(X, y).score(fresh, truth) - 0.05


@each_default
def test_a_continuous_target_is_named(new):
    with pytest.raises(ValueError, match=r"continuous.*regressor"):
        new().fit(X, y + X[:, 0] / 1000)
    with pytest.warns(UserWarning, match="not ids or measurements"):
        new().fit(X, np.arange(len(X)) * 1000.0)


def test_ten_thousand_classes_are_told_apart():
    rows = np.random.default_rng(0).random((10_000, 24))
    labels = np.char.add("class ", np.arange(10_000).astype(str))
    model = dr().fit(np.vstack([rows, rows * 2]), np.tile(labels, 2))
    assert np.array_equal(model.predict(rows), labels)
    assert_sound(model, rows[:20])


@each_layout
def test_a_rows_prediction_does_not_depend_on_its_batch(new, features):
    X, y = sample(700, features, classes=5)
    model = new().fit(X[:300], y[:300])
    X[::7, 1], X[3::11] = np.nan, 1e300
    together = model.predict_proba(X)
    for size in (1, 7, 33, 257):
        parts = [model.predict_proba(X[first : first + size]) for first in range(0, 700, size)]
        assert np.array_equal(np.vstack(parts), together)
    assert np.array_equal(model.predict_proba(X[::-1])[::-1], together)
    assert np.array_equal(model.predict(X), together.argmax(axis=1))


@pytest.mark.parametrize("features", [5, 70])
def test_forgetting_rows_that_were_never_learnt_is_refused(features):
    X, y = sample(20, features)
    model = dr().fit(X, y)
    before = state(model)
    for rows, labels in [
        (np.vstack([X[:3], -X[3]]), y[:4]),
        (X[[0] * 7], y[[0] * 7]),
        (np.vstack([X, X]), np.tile(y, 2)),
        (X[:1], [99]),
    ]:
        with pytest.raises(pydr.Error, match="learnt"):
            model.forget(rows, labels)
        assert state(model) == before


def test_forgetting_a_row_pieced_together_from_others_leaves_a_working_model():
    # Both rows have the same two largest features, so one's top fits the other's bottom.
    learnt = np.array([[4, 3, 2, 1], [3, 4, 1, 2]])
    model = dr().fit(learnt, [0, 0]).forget([[4, 3, 1, 2]], [0])
    assert state(model) == state(dr().fit([[3, 4, 2, 1]], [0]))
    assert_sound(model, learnt)


def test_a_model_that_forgot_everything_says_so_and_saves(tmp_path):
    dr().fit(X, y).forget(X, y).save(tmp_path / "model")
    model = pydr.load(tmp_path / "model")
    with pytest.raises(pydr.Error, match="holds no rows"):
        model.predict(X)
    assert state(model.partial_fit(X, y)) == state(dr().fit(X, y))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (pd.DataFrame(X[:, :7], columns=list("abcdefg")), "8 features and the other 7"),
        (pd.DataFrame(X, columns=list("abcdefhg")), "Column 7 is 'g' in one model and 'h'"),
        (X, "Only one of the models has column names"),
    ],
)
def test_models_of_other_columns_are_not_merged(other, message):
    model = dr().fit(pd.DataFrame(X, columns=list("abcdefgh")), y)
    before = state(model)
    with pytest.raises(pydr.Error, match=message):
        model.merge(dr().fit(other, y))
    assert state(model) == before


@pytest.mark.parametrize("features", [5, 70])
def test_merging_a_model_with_itself_equals_learning_twice(features):
    X, y = sample(50, features)
    model = dr().fit(X, y)
    assert state(model.merge(model)) == state(dr().fit(X, y).partial_fit(X, y))


@pytest.mark.parametrize("weight", [1e-300, 1e30, 1.7e308])
@pytest.mark.parametrize("first", [True, False])
def test_extreme_weights_leave_a_sound_ensemble(weight, first):
    model = ensemble() if first else ensemble().fit(X, y)
    model.partial_fit(X, y, sample_weight=np.full(len(y), weight))
    model.partial_fit(X, y, sample_weight=np.where(y == 0, weight, 1)).partial_fit(X, y)
    assert_sound(model, X)
