"""Exported headers compile cleanly, and predict what their models do."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from series_data import motifs
from sklearn.exceptions import NotFittedError

import pydr

FIXTURES = Path(__file__).parents[1] / "fixtures"


def ensemble(**parameters):
    return pydr.DREnsembleClassifier(random_state=0, **parameters)


def numeric(X):
    return [(row, None) for row in X]


def mixed_table(rows, seed, towns=8):
    rng = np.random.default_rng(seed)
    size = np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows))
    town, shop = rng.integers(towns, size=rows), rng.integers(5, size=rows)
    seconds = rng.integers(-(10**9), 2 * 10**9, size=rows)
    frame = pd.DataFrame(
        {
            "town": [None if t == 0 else "Åre " * t for t in town],
            "size": size,
            "when": pd.to_datetime(seconds, unit="s"),
            "shop": [f"s{s}" for s in shop],
        }
    )
    y = (town + shop) % 2 + (frame["when"].dt.day_of_week > 4) * (size > -1)
    texts = [
        [t.encode() if isinstance(t, str) else None for t in row]
        for row in frame[["town", "shop"]].values
    ]
    return frame, y, list(zip(np.column_stack([size, seconds]), texts, strict=True))


def test_a_mixed_table_before_and_after_an_update(export):
    frame, y, _ = mixed_table(2000, 0)
    model = ensemble(n_views=40).fit(frame, y)
    later, y, arguments = mixed_table(400, 1, towns=10)
    export(model).check(model, later, arguments)
    model.partial_fit(later[:200], y[:200] - 1)
    export(model).check(model, later, arguments)


def test_a_stream_that_has_seen_one_row(export):
    frame, y, arguments = mixed_table(50, 0)
    model = ensemble(n_views=4).partial_fit(frame[1:2], y[1:2])
    export(model).check(model, frame, arguments)


def test_sparse_rows(export):
    X = scipy.sparse.random(600, 500, density=0.03, format="csr", random_state=0)
    model = ensemble(n_views=8).fit(X, X @ np.random.default_rng(0).normal(size=500) > 0)
    export(model).check(model, X, numeric(X.toarray()))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("name", ["v1-ensemble", "v1-ensemble-stream"])
def test_a_model_of_format_version_1(export, name):
    model = pydr.load(FIXTURES / f"{name}.pydr")
    X = np.array(json.loads((FIXTURES / f"{name}.json").read_text())["rows"], float)
    export(model).check(model, X, numeric(X))


@pytest.mark.parametrize("classes", [2, 3])
def test_series_of_any_length_with_gaps(export, classes):
    X, y = motifs(60, classes=classes)
    rng = np.random.default_rng(0)
    X = np.stack([X, 1e3 + X[:, ::-1] + rng.normal(size=X.shape)], axis=1)
    model = pydr.DRSeriesClassifier(n_views=24, random_state=0).fit(X, y)
    queries = [
        np.tile(X[i], 4)[:, :length] for i, length in enumerate([2, 5, 6, 33, *[80] * 9, 300])
    ]
    queries[1][0, 1] = queries[4][0] = queries[5][:, 70:] = queries[6][1, :9] = np.nan
    queries[7][0, 20:40], queries[8][:], queries[9][1, 3] = np.inf, 7, 1e308
    queries[-1][:, 100:150] = np.nan
    for flags in [], ["-Dm_buffer_length=10"]:
        exported = export(model, *flags)
        exported.check(model, queries, [(series, series.shape[1]) for series in queries])
    assert exported.predict(np.full(20, np.nan).ctypes, 10) == -1


def test_series_whose_patterns_keep_their_places(export):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 24))
    model = pydr.DRSeriesClassifier(n_views=4, random_state=0).fit(X, X[:, 5] + X[:, 6] > X[:, 17])
    exported = export(model)
    assert "anchors" in exported.header
    exported.check(model, X, [(series, 24) for series in X])


def test_labels_and_names_stay_text(export):
    texts = ['"; exit(1); //', "*/ ??/ \\", "new\nline\t1", "$classes @ %end", "é" * 3000, "漢字"]
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6)), columns=texts)
    assert export(ensemble(n_views=2).fit(X, texts * 10)).labels() == sorted(texts)


def test_a_header_has_only_the_parts_that_its_model_uses(export):
    X = np.random.default_rng(0).normal(size=(200, 3))
    header = export(ensemble(n_views=2, view_size=4).fit(X, X[:, 0] > X[:, 1])).header
    assert not any(part in header for part in ("part_of_date", "level", "vote_small", "sparse"))


def test_two_models_live_in_one_program_of_two_files(tmp_path):
    X, y = motifs(30)
    ensemble(n_views=4).fit(X, y).export_c(tmp_path / "a.h", "a")
    pydr.DRSeriesClassifier(n_views=16, random_state=0).fit(X, y).export_c(tmp_path / "b.h", "a_b")
    includes = '#include "a.h"\n#include "b.h"\n#include "a.h"\n'
    (tmp_path / "other.c").write_text(includes)
    (tmp_path / "main.c").write_text(
        f"{includes}static const double x[] = {{{', '.join(map(str, X[1]))}}};\n"
        "int main(void) { return 10 * a_b_predict(x, 80) + (a_predict(x, NULL) < 3); }\n"
    )
    build = ["cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "main.c", "other.c"]
    subprocess.run(build, cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 11


@pytest.mark.parametrize("name", ["", "2nd", "_a", "my-model", "é", "a */"])
def test_a_name_that_c_cannot_take_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match="cannot start a name in C"):
        ensemble().fit([[0], [1]], [0, 1]).export_c(tmp_path / "m.h", name)
    assert not list(tmp_path.iterdir())


def test_an_unfitted_model_is_refused(tmp_path):
    with pytest.raises(NotFittedError):
        ensemble().export_c(tmp_path / "m.h")
