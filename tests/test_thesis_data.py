"""Exact counts on the thesis's data sets, where a copy lies beside the checkout."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pydr import DRClassifier

FOLDER = Path(__file__).parents[2] / "shared" / "data" / "thesis"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the thesis's data sets are absent")


def read(name, target, drop=(), sep=",", skiprows=0):
    table = pd.read_csv(FOLDER / name, header=None, sep=sep, skiprows=skiprows, na_values="?")
    table = table.dropna()
    y = table.pop(table.columns[target]).to_numpy()
    return table.drop(columns=list(drop)).to_numpy(float), y


def correct(model, predict, y):
    counts = []
    for model.weighting in ("presence", "frequency", "count", "exclusive"):
        counts.append(int(np.sum(predict() == y)))
    return counts


@pytest.mark.parametrize(
    ("rows", "expected"), [(606, [595, 563, 563, 595]), (100, [436, 429, 429, 436])]
)
def test_hill_valley(rows, expected):
    X, y = read("Hill_Valley_with_noise_Training.data", -1, skiprows=1)
    X_test, y_test = read("Hill_Valley_with_noise_Testing.data", -1, skiprows=1)
    model = DRClassifier().fit(X[:rows], y[:rows])
    assert correct(model, lambda: model.predict(X_test), y_test) == expected


def test_segmentation():
    model = DRClassifier().fit(*read("segmentation.data", 0, skiprows=5))
    X, y = read("segmentation.test", 0, skiprows=5)
    assert correct(model, lambda: model.predict(X), y) == [1602, 1381, 1381, 1517]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (("breast-cancer-wisconsin.data", -1, [0]), [621, 630, 616, 621]),
        (("wdbc.data", 1, [0]), [502, 485, 366, 502]),
        (("wpbc.data", 1, [0]), [133, 110, 148, 133]),
        (("iris.data", -1), [100, 100, 50, 100]),
        (("glass.data", -1, [0]), [105, 99, 104, 97]),
        (("ecoli.data", -1, [0], r"\s+"), [271, 236, 249, 255]),
    ],
)
def test_leave_one_out(source, expected):
    X, y = read(*source)
    model = DRClassifier().fit(X, y)
    assert correct(model, lambda: model.leave_one_out(X, y), y) == expected
