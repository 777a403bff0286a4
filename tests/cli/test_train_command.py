import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_classification

import pydr
from pydr.cli import learning

METHODS = ["ensemble", "dr", "dr-w"]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("method", METHODS)
def test_model_equals_one_fitted_in_python(run, wine, method):
    result = run("train wine.csv -o m", *(["--method", method] if method != "ensemble" else []))
    assert result.stdout == ""
    assert "178 rows and 13 features" in result.stderr
    assert "('cultivar'), with 3 classes" in result.stderr
    expected = {
        "ensemble": pydr.DREnsembleClassifier(random_state=0),
        "dr": pydr.DRClassifier(),
        "dr-w": pydr.DRClassifier(weighting="frequency"),
    }[method].fit(wine.data, wine.target)
    model = pydr.load("m")
    np.testing.assert_array_equal(model.predict_proba(wine.data), expected.predict_proba(wine.data))
    assert model.classes_.tolist() == [0, 1, 2]
    assert list(model.feature_names_in_) == wine.feature_names


def test_files_and_standard_input_give_the_same_model(run, save, wine):
    save("a.csv", wine.header, *wine.rows[:100])
    save("b.csv", wine.header[::-1], *(row[::-1] for row in wine.rows[100:]))
    run("train wine.csv -o whole")
    run("train a.csv - -o parts", stdin=gzip.compress(Path("b.csv").read_bytes()))
    assert Path("parts").read_bytes() == Path("whole").read_bytes()


def test_target_and_dropped_columns_are_kept_in_the_model(run, wine):
    run("train wine.csv -o m --drop ash --drop 1")
    model = pydr.load("m")
    source = model._model.description().source
    assert (source.target_name, source.dropped_names) == ("cultivar", ["alcohol", "ash"])
    assert not model.notes_


def test_update_and_merge_equal_one_training(run, save, wine):
    save("a.csv", wine.header, *wine.rows[:100])
    save("b.csv", wine.header, *wine.rows[100:])
    for name in ("wine", "a", "b"):
        run(f"train {name}.csv -o {name} --method dr --drop ash")
    run("merge a b -o merged")
    run("train b.csv -o a --update")
    assert Path("wine").read_bytes() == Path("merged").read_bytes() == Path("a").read_bytes()


def test_ensemble_learns_a_new_class_by_update(run, save, wine):
    save("a.csv", wine.header, *wine.rows[:130])
    run("train a.csv -o m")
    run("train wine.csv -o m --update")
    assert pydr.load("m").n_samples_seen_ == 130 + 178
    assert json.loads(run("evaluate wine.csv --model m --json").stdout)["accuracy"] > 0.9


def test_refused_update_leaves_the_model(run, refusal, save, wine):
    run("train wine.csv -o m --method dr")
    before = Path("m").read_bytes()
    save("text.csv", wine.header, *wine.rows, [*wine.data[0], "merlot"])
    save("bad.csv", wine.header, *wine.rows, ["strong", *wine.rows[0][1:]])
    assert "'merlot'" in refusal("train text.csv -o m --update")
    assert "row 179" in refusal("train bad.csv -o m --update")
    assert "uses the method dr" in refusal("train wine.csv -o m --update --method ensemble")
    assert "Leave out --update" in refusal("train wine.csv -o absent --update")
    assert Path("m").read_bytes() == before


def test_merge_makes_no_two_classes_of_one(refusal, wine):
    pydr.DRClassifier().fit(wine.data[:2], ["True", "False"]).save("a")
    pydr.DRClassifier().fit(wine.data[:2], ["true", "false"]).save("b")
    assert "spell one class" in refusal("merge a b -o m")


@pytest.mark.parametrize("options", ["--method dr", "--method ensemble", "--drop 3"])
def test_libsvm_files_match_by_index(run, predictions, options):
    Path("train").write_text("+1 0:3 1:2 3:1\n-1 1:1 2:2 3:3\n" * 5)
    Path("new").write_text("0 1:1 2:2 3:3 9:1\n")
    Path("short").write_text("0 0:3 1:2\n")
    run(f"train train -o m {options}")
    assert predictions("m new short") == [{"prediction": "-1"}, {"prediction": "1"}]


def test_merge_refusals(run, refusal, save, wine):
    run("train wine.csv -o ensemble")
    run("train wine.csv -o a --method dr --drop 1")
    run("train wine.csv -o b --method dr --drop 2")
    assert "--method dr" in refusal("merge a ensemble -o m")
    assert "Cannot merge b into a" in refusal("merge a b -o m")
    save("bare.csv", *wine.rows)
    run("train bare.csv -o c --method dr --drop 1")
    run("train bare.csv -o d --method dr --drop 2")
    assert "different columns" in refusal("merge c d -o m")
    assert "at least two" in refusal("merge a -o m", status=2)
    assert not Path("m").exists()


def test_sorted_file_past_the_memory_budget_trains_as_well(run, save, monkeypatch):
    X, y = make_classification(16_000, 8, n_informative=6, n_classes=4, random_state=0)
    rows = [[*row, f"c{label}"] for row, label in zip(X.round(3).tolist(), y, strict=True)]
    save("test.csv", *rows[:4000])
    save("mixed.csv", *rows[4000:])
    save("sorted.csv", *sorted(rows[4000:], key=lambda row: row[-1]))
    run("train sorted.csv -o at-once --method dr")
    in_memory = json.loads(run("evaluate mixed.csv --test test.csv --json").stdout)["accuracy"]

    monkeypatch.setattr(learning, "MEMORY_BUDGET", 3000 * 128)
    run("train sorted.csv -o spooled --method dr")
    assert Path("spooled").read_bytes() == Path("at-once").read_bytes()
    mixed, by_class = (
        json.loads(run(f"evaluate {name}.csv --test test.csv --json").stdout)["accuracy"]
        for name in ("mixed", "sorted")
    )
    assert by_class > mixed - 0.015
    assert by_class > in_memory - 0.015


def test_sorted_update_past_the_memory_budget_learns_as_well(run, save, monkeypatch):
    X, y = make_classification(17_200, 8, n_informative=6, n_classes=4, random_state=0)
    rows = [[*row, f"c{label}"] for row, label in zip(X.round(3).tolist(), y, strict=True)]
    save("test.csv", *rows[:4000])
    save("first.csv", *rows[4000:5200])
    save("mixed.csv", *rows[5200:])
    save("sorted.csv", *sorted(rows[5200:], key=lambda row: row[-1]))
    run("train first.csv -o first")

    def loss_after(name):
        Path("m").write_bytes(Path("first").read_bytes())
        run(f"train {name}.csv -o m --update")
        return json.loads(run("evaluate test.csv --model m --json").stdout)["log_loss"]

    before = json.loads(run("evaluate test.csv --model first --json").stdout)["log_loss"]
    monkeypatch.setattr(learning, "MEMORY_BUDGET", 3000 * 128)
    by_class = loss_after("sorted")
    assert by_class < before
    assert by_class < 1.1 * loss_after("mixed")


@pytest.mark.parametrize("method", METHODS)
def test_one_row_and_so_one_class(run, predictions, save, method):
    save("one.csv", ["a", "b", "k"], [1, 2, "only"])
    assert "one class" in run(f"train one.csv -o m --method {method}").stderr
    assert predictions("m one.csv") == [{"prediction": "only"}]


def test_mistakes_get_one_message_and_no_model(refusal, save, wine):
    save("no-rows.csv", wine.header)
    save("one-feature.csv", ["a", "k"], [1, "x"], [2, "y"])
    assert "continuous" in refusal("train wine.csv -o m --target alcohol")
    assert "no rows" in refusal("train no-rows.csv -o m")
    assert "1 feature" in refusal("train one-feature.csv -o m --method dr")
    assert "does not exist" in refusal("train absent.csv -o m", status=2)
    assert "folder that exists" in refusal("train wine.csv -o absent/m")
    assert "file name" in refusal("train wine.csv -o -")
    assert not Path("m").exists()
