import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pydr.tables import TableError

X = np.array([[1.5, 2], [4, 3], [0, -1]])
Y = np.array([1, 0, 1])


@pytest.fixture
def parquet(tmp_path):
    def parquet(query):
        duckdb.sql(query).write_parquet(str(tmp_path / "data"))
        return tmp_path / "data"

    return parquet


def test_parquet_keeps_values_and_names(read, parquet):
    path = parquet("""
        FROM (VALUES (0.1::FLOAT, true, '2.5', 1.25, '007', 4), (NULL, false, '?', 2, 'NA', 9))
        t("a""; DROP", b, c, d, k, __index_level_0__)""")
    rows, labels, names = read(path)
    np.testing.assert_array_equal(rows, [[np.float32(0.1), 1, 2.5, 1.25], [np.nan, 0, np.nan, 2]])
    assert (labels, names) == (["007", "NA"], ('a"; DROP', "b", "c", "d"))


def test_parquet_classes_stored_as_floats(read, parquet):
    path = parquet("FROM (VALUES (1, 2, 1::DOUBLE), (3, 4, 'nan'), (5, 6, NULL), (7, 8, 10))")
    assert read(path)[:2] == ([[1, 2], [7, 8]], [1, 10])


@pytest.mark.parametrize(
    "cell", ["'interrupted'", "'1_0'", "DATE '2024-01-02'", "[1, 2]", "uuid()", "INTERVAL 1 DAY"]
)
def test_parquet_feature_that_is_no_number(read, parquet, cell):
    with pytest.raises(TableError, match=r"row 1, column 2 \('b'\).*--drop 2"):
        read(parquet(f"SELECT 1 a, {cell} b, 'x' k"))


def test_cut_parquet(read, parquet):
    path = parquet("SELECT 1 a, 2 b, 'x' k")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(TableError, match="Cannot read"):
        read(path)


@pytest.mark.parametrize("dtype", [">f4", "f2", "f8", "g"])
def test_npy_matrix(read, tmp_path, dtype):
    np.save(tmp_path / "a.npy", np.column_stack([X, Y]).astype(dtype))
    assert repr(read(tmp_path / "a.npy")) == repr((X.tolist(), [1, 0, 1], None))


def test_npy_records(read, tmp_path):
    records = np.array([(1, "2.5", b"ant")], [("a", "i2"), ("b", "U3"), ("k", "S3")])
    np.save(tmp_path / "a.npy", records)
    assert read(tmp_path / "a.npy") == ([[1, 2.5]], ["ant"], ("a", "b"))


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": Y, "notes": np.zeros(7)},
        {"X": X[:, None, :], "y": Y},
        {"labels": Y, "data": X},
        {"X": X, "y": Y[:, None]},
        {"table": np.column_stack([X, Y])},
        {"X_test": -X, "y_test": 1 - Y, "X_train": X, "y_train": Y},
    ],
)
def test_npz(read, tmp_path, arrays):
    np.savez(tmp_path / "a.npz", **arrays)
    assert read(tmp_path / "a.npz") == (X.tolist(), Y.tolist(), None)


def test_npz_test_part(read, tmp_path):
    np.savez(tmp_path / "a.npz", X_train=X, y_train=Y, X_test=-X, y_test=1 - Y)
    assert read(tmp_path / "a.npz", part="test")[:2] == ((-X).tolist(), [0, 1, 0])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "y": Y[:2]}, r"\(3, 2\) and \(2,\)"),
        ({"X": X, "y": np.eye(3)}, "two matrices"),
        ({"a": X, "b": Y, "c": Y}, "'a', 'b', 'c'"),
        ({"X": X, "y": Y.astype(object)}, "Object arrays"),
        ({"X": X.astype(complex), "y": Y}, "is not a number"),
    ],
)
def test_npz_that_is_no_table(read, tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(TableError, match=message):
        read(tmp_path / "a.npz")


def test_records_of_many_fields_or_with_an_image(read, tmp_path):
    np.save(tmp_path / "a.npy", np.ones(2, [(f"pixel{i}", "u1") for i in range(785)]))
    np.save(tmp_path / "b.npy", np.ones(2, [("image", "u1", (28, 28)), ("k", "i4")]))
    for name in ("a.npy", "b.npy"):
        assert read(tmp_path / name)[:2] == ([[1] * 784] * 2, [1, 1])


def test_parquet_index_is_no_data_unless_asked_for(read, tmp_path):
    frame = pd.DataFrame(
        {"site": [7, 9, 7], "key": list("pqr"), "t": X[:, 0], "T": X[:, 1], "k": Y}
    )
    frame.set_index(["key", "site"]).to_parquet(tmp_path / "a")
    assert read(tmp_path / "a") == (X.tolist(), [1, 0, 1], ("t", "T"))
    assert read(tmp_path / "a", target="site", drop=["k"]) == (X.tolist(), [7, 9, 7], ("t", "T"))


def test_parquet_columns_of_one_name_or_with_points(read, tmp_path):
    for names in (["a", "a", "k"], ["a", "a.b", "k"]):
        pq.write_table(pa.table([*X.T, Y], names), tmp_path / "a")
        assert read(tmp_path / "a")[:2] == (X.tolist(), [1, 0, 1])


def test_float32_classes_of_a_million(read, tmp_path):
    table = np.column_stack([X, Y * 1e6]).astype(np.float32)
    np.save(tmp_path / "a.npy", table)
    pq.write_table(pa.table([*table.T], list("abk")), tmp_path / "a.parquet")
    assert read(tmp_path / "a.npy", tmp_path / "a.parquet")[1] == [10**6, 0, 10**6] * 2
