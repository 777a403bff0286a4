import json
import re
from pathlib import Path

import pytest

import pydr


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("method", ["ensemble", "dr"])
def test_inspect_prints_what_the_model_says(run, save, wine, method):
    run(f"train wine.csv -o m --method {method}")
    model = pydr.load("m")
    save("reversed.csv", wine.header[::-1], *(row[::-1] for row in wine.rows))
    assert json.loads(run("inspect m --json").stdout) == model.summary()
    explained = run("inspect m --explain reversed.csv --row 178 --json").stdout
    assert json.loads(explained) == model.explain(wine.data[177:])[0]
    assert "178" in run("inspect m --plot summary.png").stdout
    assert "proline" in run("inspect m --explain wine.csv --row 1 --plot row.pdf").stdout
    assert Path("summary.png").read_bytes().startswith(b"\x89PNG")
    assert Path("row.pdf").read_bytes().startswith(b"%PDF")


def test_features_without_names_go_by_their_column(run, save):
    save("bare.csv", ["x", 1, 5, 2], ["y", 7, 1, 3])
    run("train bare.csv -o m --target 1 --method dr")
    assert "column 3" in run("inspect m --explain bare.csv --row 1").stdout


def test_inspect_refusals(run, refusal, wine):
    run("train wine.csv -o m --method dr")
    assert "has 178 rows" in refusal("inspect m --explain wine.csv --row 179")
    assert "together" in refusal("inspect m --row 1", status=2)


def test_demo(run):
    text = run("demo").stdout
    rows = re.findall(r"^(\S.*?) +(0\.\d{3}) .*x +[\d.]+ [kM]B", text, re.M)
    assert [name.split()[1] for name, _ in rows] == ["ensemble", "dr", "kNN"]
    assert float(rows[0][1]) > 0.95
    assert "633.5 kB" in text  # 63 levels of 1,257 rows, 8 bytes each.
