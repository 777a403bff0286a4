"""--method series, on each kind of file."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from series_data import motifs

import pydr

NAMES = np.array(["Low", "mid", "high"])
HEADER = (
    "# A comment\n@problemName Motifs\n@TimeStamps false\n@classLabel true Low mid high\n@data\n"
)


@pytest.fixture
def series():
    """Two channels of unequal lengths with a gap, as a list and in motifs.ts."""
    X, y = motifs(45, length=40)
    listed = [np.stack([x, -x])[:, : 40 - number % 3] for number, x in enumerate(X)]
    listed[0][1, 4] = np.nan
    lines = [
        ":".join([*(",".join(map(repr, channel)) for channel in one.tolist()), label])
        for one, label in zip(listed, NAMES[y], strict=True)
    ]
    Path("motifs.ts").write_text(HEADER + "\r\n".join(lines).replace("nan", "?") + "\n\n")
    return listed, NAMES[y]


def chances(rows, model):
    return [[float(row[f"proba_{label}"]) for label in model.classes_] for row in rows]


def test_a_ts_file_gives_the_model_that_python_gives(series, run, predictions):
    X, y = series
    run("train - --method series -o m.pydr", stdin=gzip.compress(Path("motifs.ts").read_bytes()))
    expected = pydr.DRSeriesClassifier(random_state=0).fit(X, y)
    rows = predictions("m.pydr motifs.ts --proba")
    assert chances(rows, expected) == expected.predict_proba(X).tolist()
    assert [row["prediction"] for row in predictions("m.pydr motifs.ts")] == y.tolist()


@pytest.mark.parametrize("channels", [None, 2])
def test_arrays_are_read_with_their_channels(channels, run, predictions):
    X, y = motifs(400, length=30)
    X = X if channels is None else np.stack([X, X[::-1]], axis=1).astype(">f4")
    np.savez("split.npz", X_train=X[:100], y_train=y[:100], X_test=X[100:], y_test=y[100:])
    np.save("new.npy", X[100:])
    run("train split.npz --method series -o m.pydr")
    expected = pydr.DRSeriesClassifier(random_state=0).fit(X[:100], y[:100])
    for name in ("split.npz", "new.npy"):
        rows = predictions(f"m.pydr {name} --proba")
        assert chances(rows, expected) == expected.predict_proba(X[100:]).tolist()
    report = json.loads(run("evaluate split.npz --test split.npz --method series --json").stdout)
    assert report["accuracy"] == pytest.approx(expected.score(X[100:], y[100:]))


@pytest.mark.parametrize("has_header", [False, True])
def test_each_row_of_a_table_is_a_series(has_header, run, predictions, save):
    X, y = motifs(45, length=30)
    X[::4, -3:] = np.nan
    header = [["kind", "id", *(f"t{t}" for t in range(30))]] * has_header
    save("rows.csv", *header, *([NAMES[y[i]], i, *X[i]] for i in range(45)))
    run("train rows.csv --method series --target 1 --drop 2 -o m.pydr")
    expected = pydr.DRSeriesClassifier(random_state=0).fit(X, NAMES[y])
    rows = predictions("m.pydr rows.csv --proba --keep 2")
    assert chances(rows, expected) == expected.predict_proba(X).tolist()
    assert json.loads(run("evaluate rows.csv --model m.pydr --json").stdout)["accuracy"] == 1


def test_cross_validation(series, run):
    report = json.loads(run("evaluate motifs.ts --method series --cv 3 --json").stdout)
    assert report["method"] == "series"
    assert report["accuracy"] > 0.85


def test_inspect_explains_and_draws(series, run):
    run("train motifs.ts --method series -o m.pydr")
    assert "104 sliding views" in run("inspect m.pydr --plot model.png").stdout
    [expected] = pydr.load("m.pydr").explain(series[0][:1])
    assert json.loads(run("inspect m.pydr --explain motifs.ts --row 1 --json").stdout) == expected
    text = run("inspect m.pydr --explain motifs.ts --row 1 --plot why.svg").stdout
    first = expected["stretches"][0]
    assert f"samples {first['start'] + 1} to {first['stop']}" in text
    assert "channel 1" in Path("why.svg").read_text()
    assert Path("model.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1,2,3:1,2,3:mid", "Series 46 is too short"),
        ("?,?::mid", "Series 46 is empty"),
        ("1,2,3,4,5,6,7,8:mid", "Series 46 has 1 channel, but the model takes 2"),
        ("1,2,3,4,5,6,7,8:1,2,3", "series 46 does not end in a colon and a class"),
        ("1,2,3,4,5,6,7,1_0:1,2,3:mid", "series 46: Failed to parse string: '1_0'"),
    ],
)
def test_a_bad_series_is_named(series, refusal, line, words):
    Path("bad.ts").write_text(Path("motifs.ts").read_text() + line)
    assert words in refusal("train motifs.ts bad.ts --method series -o m.pydr")
    assert not Path("m.pydr").exists()


def test_what_series_cannot_do_is_refused(series, wine, run, refusal):
    assert "--method series" in refusal("train motifs.ts -o m.pydr")
    np.save("bare.npy", np.zeros((4, 2, 9)))
    assert "has no classes" in refusal("train bare.npy --method series -o m.pydr")
    assert "files of one kind" in refusal("train motifs.ts wine.csv --method series -o m.pydr")
    run("train motifs.ts --method series -o m.pydr")
    assert "cannot be continued" in refusal("train motifs.ts --update -o m.pydr")
    assert "series model" in refusal("merge m.pydr m.pydr -o both.pydr")
    assert "takes 2 channels" in refusal("predict m.pydr wine.csv")
    assert "no columns" in refusal("predict m.pydr motifs.ts --keep 1")
