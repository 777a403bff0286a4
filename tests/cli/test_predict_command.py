from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pydr


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("method", ["ensemble", "dr"])
def test_output_equals_the_models_own(run, predictions, wine, method):
    run(f"train wine.csv -o m --method {method}")
    model = pydr.load("m")
    rows = predictions("m wine.csv --proba --keep cultivar")
    assert list(rows[0]) == ["cultivar", "prediction", "proba_0", "proba_1", "proba_2"]
    table = np.array([list(map(float, row.values())) for row in rows])
    np.testing.assert_array_equal(table[:, 0], wine.target)
    np.testing.assert_array_equal(table[:, 1], model.predict(wine.data))
    np.testing.assert_array_equal(table[:, 2:], model.predict_proba(wine.data))
    assert run("predict m wine.csv -o out.csv").stdout == ""
    assert Path("out.csv").read_text().split() == ["prediction", *(r["prediction"] for r in rows)]


def test_columns_go_by_name_in_every_file(run, predictions, refusal, save, wine):
    run("train wine.csv -o m --drop alcohol")
    save("other.csv", wine.header[-2:0:-1], *(row[-2:0:-1] for row in wine.rows))
    save("narrow.csv", wine.header[2:], wine.rows[0][2:])
    assert predictions("m other.csv -", stdin=Path("wine.csv").read_bytes()) == (
        predictions("m wine.csv") * 2
    )
    assert "'malic_acid'" in refusal("predict m wine.csv narrow.csv")


@pytest.mark.parametrize("named", [False, True])
def test_model_from_python(predictions, run, wine, named):
    X = pd.DataFrame(wine.data, columns=wine.feature_names) if named else wine.data
    model = pydr.DRClassifier().fit(X, wine.target.astype(float))
    model.save("m")
    assert [float(row["prediction"]) for row in predictions("m wine.csv")] == list(model.predict(X))
    assert f"{model.score(X, wine.target):.4f}" in run("evaluate wine.csv --model m").stdout


def test_columns_that_were_numbers_in_python_go_by_name(predictions, run, wine):
    X = pd.DataFrame(wine.data, columns=range(400, 530, 10))
    model = pydr.DRClassifier().fit(X, wine.target)
    model.save("m")
    X.iloc[:, ::-1].assign(kind=wine.target).to_csv("back.csv", index=False)
    assert [int(row["prediction"]) for row in predictions("m back.csv")] == list(model.predict(X))
    assert f"{model.score(X, wine.target):.4f}" in run("evaluate back.csv --model m").stdout


def test_predict_only_model_predicts_and_refuses_an_update(run, predictions, refusal, wine):
    run("train wine.csv -o m")
    pydr.load("m").save("small", predict_only=True)
    assert predictions("small wine.csv --proba") == predictions("m wine.csv --proba")
    assert "predict_only" in refusal("train wine.csv -o small --update")


def test_no_rows_and_rows_without_values(run, predictions, save, wine):
    run("train wine.csv -o m")
    save("none.csv", wine.header)
    save("gaps.csv", wine.feature_names, ["NA"] * 13)
    assert run("predict m none.csv").stdout == "prediction\n"
    assert len(predictions("m gaps.csv")) == 1
    assert "1 row without any value" in run("predict m gaps.csv").stderr


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("gaps", [[0], [2], [4], [0, 1, 4]])
@pytest.mark.parametrize("width", [1, 3])
def test_every_row_gets_a_prediction(predictions, wine, header, gaps, width):
    X = pd.DataFrame(wine.data[:, :width]).add_prefix("x")
    pydr.DREnsembleClassifier(n_views=8, random_state=0).fit(X, wine.target).save("m")
    X = X[::40].copy()
    X.iloc[gaps] = np.nan
    X.iloc[:2, 1:] = np.nan
    Path("new.csv").write_text(X.to_csv(index=False, header=header).replace('""', ""))
    assert [int(row["prediction"]) for row in predictions("m new.csv")] == list(
        pydr.load("m").predict(X)
    )


STAY = ["007", "1.0", "NA", "čebela", "-1", "+", "-", "-2.5e3", 'a "b", c', "two\nlines", "it's"]
STAY += ["x'); DROP TABLE spool; --", "[bold]", "a;=1+1", "$\\frac$", "\x1b[31mred"]
FORMULAS = ["=1+1", "+A1", "-1+1", "@SUM(A1)", "=cmd|' /C calc'!A0"]


@pytest.mark.parametrize("method", ["ensemble", "dr"])
def test_labels_and_names_stay_text(run, predictions, save, method):
    labels = STAY + FORMULAS
    names = ['a"b', "c\nd", "e'); DROP TABLE x; --", "=f", "{g}", "$1", "c0", "numbers"]
    rng = np.random.default_rng(0)
    rows = [[*rng.permutation(8) * 1.5, label] for label in labels]
    save("odd.csv", [*names, "=k"], *rows * 10)
    trained = run(f"train odd.csv -o m --method {method} --target =k")
    assert list(pydr.load("m").feature_names_in_) == names
    written = STAY + ["'" + formula for formula in FORMULAS]
    predicted = predictions("m odd.csv --proba --keep =k")[: len(labels)]
    assert [row["prediction"] for row in predicted] == written
    assert [row["'=k"] for row in predicted] == written
    assert list(predicted[0])[2:] == [f"proba_{label}" for label in sorted(labels)]
    assert '"a;=1+1"' in run("predict m odd.csv").stdout
    report = run("evaluate odd.csv --model m --plot odd.png")
    assert "[bold]" in report.stdout
    assert "\\x1b[31mred" in report.stdout
    assert "\x1b" not in trained.stderr


def test_file_that_is_no_model(refusal, wine):
    assert "wine.csv" in refusal("predict wine.csv wine.csv")


def test_other_formats_are_not_faked(run, refusal, wine):
    run("train wine.csv -o m --method dr")
    assert "plain CSV" in refusal("predict m wine.csv -o out.parquet")
