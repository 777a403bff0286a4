"""What a model file keeps of the table that it learnt from."""

from pathlib import Path

import pytest

import pydr

FIXTURES = Path(__file__).parents[1] / "fixtures"
ODD_NAME = 'id "č" \\ [1]\t\x01,x'


@pytest.mark.parametrize("name", ["v1-table-dr", "v1-table-ensemble"])
def test_a_version_1_model_still_matches_its_table(run, predictions, save, name):
    """They have the notes that release 0.1.0 wrote for --target kind --drop 1 --drop note."""
    rows = [[7, "up", 1, 2, "x", 3], [8, "down", 3, 2, "y", 1]]
    save("named.csv", [ODD_NAME, "kind", "a", "b", "note", "c"], *rows)
    save("bare.csv", *rows)
    model = pydr.load(FIXTURES / f"{name}.pydr")
    assert model.notes_ == {"owner": "lab"}
    source = model._model.description().source
    assert (source.target_position, source.target_name) == (1, "kind")
    assert (source.dropped_positions, source.dropped_names) == ([0, 4], [ODD_NAME, "note"])
    model.save("saved-again")
    Path("old").write_bytes((FIXTURES / f"{name}.pydr").read_bytes())
    for file in ("old", "saved-again"):
        for table in ("named.csv", "bare.csv"):
            assert [row["prediction"] for row in predictions(f"{file} {table}")] == ["up", "down"]
            assert "(2 of 2)" in run(f"evaluate {table} --model {file}").stdout


@pytest.mark.parametrize("method", ["ensemble", "dr", "series"])
def test_the_users_notes_leave_the_columns_alone(run, predictions, save, wine, method):
    save("bare.csv", *([row[-1], 0, *row[:-1]] for row in wine.rows))
    run(f"train bare.csv -o m --target 1 --drop 2 --method {method}")
    expected = predictions("m bare.csv --proba")
    model = pydr.load("m")
    assert not model.notes_
    model.notes_ = {"target_position": "3"}
    model.save("m")
    assert pydr.load("m").notes_ == {"target_position": "3"}
    assert predictions("m bare.csv --proba") == expected


def test_columns_that_make_no_table_are_refused(run, wine):
    run("train wine.csv -o m --method dr")
    core = pydr.load("m")._model
    description = core.description()
    description.source.dropped_positions = [description.source.target_position]
    with pytest.raises(pydr.Error, match="do not add up"):
        core.describe(description)
