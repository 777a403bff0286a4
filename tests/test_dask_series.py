"""DRSeriesClassifier on Dask collections."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from series_data import motifs

import pydr.dask
from pydr import DRSeriesClassifier


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def blank():
    return DRSeriesClassifier(32, random_state=0)


def test_few_series_give_the_model_of_fit():
    X, y = motifs(90)
    X = np.stack([X, -X], axis=1)
    lazy = da.from_array(X, chunks=(40, 1, 50))
    model, expected = pydr.dask.fit(blank(), lazy, y), blank().fit(X, y)
    for method in ("predict", "predict_proba"):
        answers, wanted = getattr(pydr.dask, method)(model, lazy), getattr(expected, method)(X)
        assert answers.shape == wanted.shape
        assert np.array_equal(answers.compute(), wanted)


def test_shards_of_sorted_series_learn_about_as_well_and_are_calibrated():
    X, y = motifs(4000, noise=1.3)
    order = np.argsort(y[:2000])
    labels = np.array(["a", "b", "c", "rare"])[y]
    labels[order[0]] = "rare"
    frame = dd.from_pandas(pd.DataFrame(X[order]), npartitions=5)
    model = pydr.dask.fit(blank(), frame, labels[order], copies=4)
    assert model.class_count_.tolist() == [666, 667, 666, 1]
    accuracy = model.score(X[2000:], labels[2000:])
    assert accuracy > blank().fit(X[order], labels[order]).score(X[2000:], labels[2000:]) - 0.03
    assert model.predict_proba(X[2000:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)
    assert pydr.dask.predict(model, frame).compute().tolist() == model.predict(X[order]).tolist()


def test_a_bad_series_is_named_by_its_place_in_the_whole():
    X, y = motifs(90)
    X[57] = np.nan
    with pytest.raises(ValueError, match="Series 57 is empty"):
        pydr.dask.fit(blank(), da.from_array(X, chunks=20), y)
