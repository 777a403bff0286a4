"""Labels and column names come back as they went in."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reliability.support import dr, each_kind, sample, state

import pydr

AWKWARD = ["'; DROP TABLE t; --", 'say "hi"', "two\r\nlines", "=1+1", "", "a", "a\0", "{0} %s 🦆"]
X, y = sample()


@each_kind
def test_awkward_labels_and_names_stay_text(new, tmp_path):
    frame = pd.DataFrame(np.tile(np.eye(8), (20, 1)), columns=AWKWARD)
    new().fit(frame, AWKWARD * 20).save(tmp_path / "model")
    model = pydr.load(tmp_path / "model")
    assert model.feature_names_in_.tolist() == AWKWARD
    assert model.predict(frame[:8]).tolist() == AWKWARD
    explained = json.loads(json.dumps(model.explain(frame[:8])))
    assert [row["prediction"] for row in explained] == AWKWARD
    assert all(json.dumps(text) in json.dumps(model.summary()) for text in AWKWARD)


@each_kind
@pytest.mark.parametrize(
    "wrap",
    [
        list,
        pd.Series,
        pd.Categorical,
        lambda labels: pd.Series(labels).convert_dtypes(),
        lambda labels: pd.Series(labels, index=np.arange(len(labels))[::-1]),
        pl.Series,
    ],
)
@pytest.mark.parametrize("labels", [y * 5 - 1, y.astype(str), y > 0])
def test_every_container_of_labels_gives_the_same_answers(new, wrap, labels):
    predicted, expected = (new().fit(X, each).predict(X) for each in (wrap(labels), labels))
    assert list(map(repr, predicted.tolist())) == list(map(repr, expected.tolist()))


@each_kind
@pytest.mark.parametrize(
    ("first", "later"),
    [
        (np.array([0, 1], np.uint8), np.array([-1, 300])),
        (np.array([False, True]), np.array([2, 3])),
        (np.array([0, 1], np.float32), np.array([2**60, 2**60 + 1])),
        (np.array(["a", "b"]), np.array(["much longer", "zebra"])),
    ],
)
def test_later_labels_are_not_bent_to_the_type_of_the_first(new, first, later):
    model = new().partial_fit(X[:2], first).partial_fit(X[2:4], later)
    assert model.classes_.tolist() == sorted(first.tolist() + later.tolist())


@each_kind
def test_an_empty_batch_changes_nothing(new):
    model = new().fit(X, y)
    before = state(model)
    assert state(model.partial_fit(X[:0], [])) == before


@each_kind
def test_text_after_numbers_is_refused(new):
    model = new().fit(X, y)
    with pytest.raises(ValueError, match="mix numbers and text"):
        model.partial_fit(X, y.astype(str))
    assert model.classes_.tolist() == [0, 1, 2]


def test_a_model_that_forgot_everything_takes_labels_of_another_type():
    emptied = dr().fit(X, y).forget(X, y)
    fresh = dr().fit(X[:2], ["007", "08"])
    assert state(emptied.partial_fit(X[:2], ["007", "08"])) == state(fresh)
