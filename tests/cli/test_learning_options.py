"""Weights, sizes, seeds and threads."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

import pydr
from pydr.cli import learning

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.fixture
def weights(save, wine):
    """Those of weighted.csv, which has them in its first column, `w`."""
    weights = np.arange(178) % 4 / 2
    save(
        "weighted.csv",
        ["w", *wine.header],
        *([w, *row] for w, row in zip(weights, wine.rows, strict=True)),
    )
    return weights


@pytest.mark.parametrize("method", ["ensemble", "series"])
def test_options_give_the_model_that_python_gives(run, wine, weights, method):
    run(
        f"train weighted.csv -o m --method {method} --weight w --class-weight balanced "
        "--views 9 --seed 5 --jobs 2"
    )
    kind = pydr.DREnsembleClassifier if method == "ensemble" else pydr.DRSeriesClassifier
    expected = kind(n_views=9, class_weight="balanced", random_state=5)
    expected.fit(wine.data, wine.target, weights)
    np.testing.assert_array_equal(
        pydr.load("m").predict_proba(wine.data), expected.predict_proba(wine.data)
    )


def test_an_update_takes_the_models_weight_column(run, predictions, wine, weights):
    run("train weighted.csv -o m --weight 1")
    expected = pydr.load("m").partial_fit(wine.data, wine.target, sample_weight=weights)
    run("train weighted.csv -o m --update")
    np.testing.assert_array_equal(
        pydr.load("m").predict_proba(wine.data), expected.predict_proba(wine.data)
    )
    assert predictions("m weighted.csv") == predictions("m wine.csv")


def test_a_predict_only_model_is_smaller_and_predicts_alike(run, refusal, predictions, wine):
    run("train wine.csv -o whole")
    run("train wine.csv -o small --predict-only")
    assert Path("small").stat().st_size < Path("whole").stat().st_size
    assert predictions("small wine.csv --proba") == predictions("whole wine.csv --proba")
    assert "predict" in refusal("train wine.csv -o small --update")


def test_bad_weights_and_options_are_refused(run, refusal, save, wine):
    for cell, words in (("", "missing"), (-1, "is -1"), ("inf", "is inf"), ("heavy", "'heavy'")):
        save(
            "bad.csv",
            ["w", *wine.header],
            *([1 if n != 9 else cell, *row] for n, row in enumerate(wine.rows)),
        )
        message = refusal("train bad.csv -o m --weight w")
        assert "row 10, column 1 ('w')" in message
        assert words in message
    assert "is the target" in refusal("train wine.csv -o m --target cultivar --weight cultivar")
    for option in ("--weight ash", "--class-weight balanced", "--views 3", "--predict-only"):
        assert option.split()[0] in refusal(f"train wine.csv -o m --method dr {option}", status=2)
    run("train wine.csv -o m --seed 3")
    assert "keeps its --seed" in refusal("train wine.csv -o m --update --seed 0", status=2)
    assert "a feature of the model" in refusal("train wine.csv -o m --update --weight ash")
    assert "Leave out --views" in refusal("evaluate wine.csv --model m --views 3", status=2)


def test_a_lopsided_update_past_memory_is_as_good_as_one_at_once(run, save, monkeypatch):
    X, y = load_digits(return_X_y=True)
    rows = np.random.default_rng(0).permutation(np.column_stack([X, y]).astype(int)).tolist()
    save("test.csv", *rows[:600])
    save("first.csv", *(row for row in rows[600:] if row[-1] < 7))
    save("later.csv", *sorted((row for row in rows[600:] if row[-1] >= 7), key=lambda r: r[-1]))
    accuracies = []
    for budget in (learning.MEMORY_BUDGET, 50_000):
        run("train first.csv -o m")
        monkeypatch.setattr(learning, "MEMORY_BUDGET", budget)
        run("train later.csv -o m --update")
        assert pydr.load("m").n_samples_seen_ == len(rows) - 600
        accuracies.append(json.loads(run("evaluate test.csv --model m --json").stdout)["accuracy"])
    assert accuracies[1] > accuracies[0] - 0.02 > 0.88
