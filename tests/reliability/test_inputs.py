"""The same numbers give the same answers, whatever holds them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reliability.support import dr, each_kind, sample, state
from scipy import sparse

import pydr

X, y = sample()
NAMES = list("abcdefgh")


def read_only(values):
    copy = values.copy()
    copy.flags.writeable = False
    return copy


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)


def polars_frame(values):
    return pl.DataFrame(values, NAMES, orient="row", nan_to_null=True).fill_nan(None)


ANY_NUMBERS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(np.repeat(X, 2, axis=0), 3, axis=1)[::2, ::3],
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "masked": lambda X: np.ma.array(np.nan_to_num(X, nan=77), mask=np.isnan(X)),
    "lists": np.ndarray.tolist,
    "lists with None": lambda X: np.where(np.isnan(X), None, X).tolist(),
    "tuples": lambda X: tuple(map(tuple, X)),
    "tuple of arrays": tuple,
    "pandas": lambda X: pd.DataFrame(X, columns=NAMES),
    "pandas by column": lambda X: pd.concat([pd.Series(column) for column in X.T], axis=1),
    "pandas Int64": lambda X: pd.DataFrame(X).astype("Int64"),
    "pandas Float32": lambda X: pd.DataFrame(X).astype("Float32"),
    "pandas Arrow": lambda X: pd.DataFrame(X).astype("float64[pyarrow]"),
    "pandas mixed": lambda X: pd.DataFrame(X).astype({0: "UInt8", 1: "float32", 2: object}),
    "pandas objects with NA": lambda X: pd.DataFrame(X).astype("Int64").astype(object),
    "polars": polars_frame,
    "polars Int16": lambda X: polars_frame(X).cast(pl.Int16),
    "polars mixed": lambda X: polars_frame(X).cast({"a": pl.UInt8, "b": pl.Decimal(9, 2)}),
    "arrow": lambda X: polars_frame(X).to_arrow(),
    **{code: lambda X, code=code: X.astype(code) for code in ["f2", "f4", "g", ">f8", "O"]},
}


def assert_same_answers(new, X, y, convert):
    expected = new().fit(X, y).predict_proba(X)
    assert np.array_equal(new().fit(convert(X), y).predict_proba(convert(X)), expected)


@each_kind
@pytest.mark.parametrize("form", ANY_NUMBERS)
@pytest.mark.parametrize("missing", [False, True])
def test_every_container_gives_the_same_answers(new, form, missing):
    assert_same_answers(new, np.where(missing & (X % 9 == 0), np.nan, X), y, ANY_NUMBERS[form])


@each_kind
@pytest.mark.parametrize("form", [form for form in ANY_NUMBERS if form.startswith(("pa", "po"))])
def test_long_frames_give_the_same_answers(new, form):
    model = new().fit(ANY_NUMBERS[form](X), y)
    long = np.tile(X, (70, 1))
    long[-1, 3] = np.nan
    expected = new().fit(X, y).predict_proba(long)
    assert np.array_equal(model.predict_proba(ANY_NUMBERS[form](long)), expected)


@each_kind
@pytest.mark.parametrize("code", [*"bBhHiIlLqQ", ">i4", ">u2"])
def test_every_integer_type_gives_the_same_answers(new, code):
    signed = np.dtype(code).kind == "i"
    assert_same_answers(new, X - 50 if signed else X * 2, y, lambda X: X.astype(code))


@each_kind
@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_booleans_are_zero_and_one(new, wrap):
    assert_same_answers(new, (X > 50) * 1.0, y, lambda X: wrap(X.astype(bool)))


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array])
def test_the_exact_classifier_gives_sparse_matrices_the_usual_error(kind):
    with pytest.raises(TypeError, match=r"[Ss]parse.*dense data is required"):
        dr().fit(kind(X), y)
    with pytest.raises(TypeError, match=r"[Ss]parse.*dense data is required"):
        dr().fit(X, y).predict(kind(X))


@each_kind
@pytest.mark.parametrize("form", ["fortran", "lists", "pandas", "pandas mixed", "polars", "O"])
def test_doubles_that_differ_past_float32_are_told_apart(new, form):
    X, y = sample(300)
    X[:, 0] = X[:, 1] = 1
    X[:, 2:] = 1 + X[:, 2:] * 1e-12
    rows = ANY_NUMBERS[form](X)
    assert new().fit(rows, y).score(rows, y) > 0.7


@pytest.mark.parametrize(
    "wrap",
    [
        np.asarray,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).astype("Int64"),
        lambda X: pd.DataFrame(X).astype("int64[pyarrow]"),
        pl.DataFrame,
    ],
)
def test_integers_past_a_doubles_precision_rank_apart(wrap):
    rows = 2**60 + X.astype(np.int64)
    model = dr().fit(wrap(rows), y)
    assert np.array_equal(model.class_scores(wrap(rows)), dr().fit(X, y).class_scores(X))


@each_kind
@pytest.mark.parametrize(
    ("frame", "reorder"),
    [
        (pd.DataFrame(X, columns=NAMES), lambda frame: frame.iloc[:, ::-1]),
        (pd.DataFrame(X), lambda frame: frame.iloc[:, ::-1]),
        (pd.DataFrame(X, columns=np.arange(8) * 2.5), lambda frame: frame.iloc[:, ::-1]),
        (
            pd.DataFrame(X, columns=pd.MultiIndex.from_product([list("ab"), list("wxyz")])),
            lambda frame: frame.iloc[:, ::-1],
        ),
        (polars_frame(X), lambda frame: frame.select(NAMES[::-1])),
        (polars_frame(X).to_arrow(), lambda frame: frame.select(NAMES[::-1])),
    ],
)
def test_reordered_columns_are_refused(new, frame, reorder, tmp_path):
    fitted = new().fit(frame, y)
    fitted.save(tmp_path / "model")
    for model in (fitted, pydr.load(tmp_path / "model")):
        before = state(model)
        with pytest.raises(ValueError, match="same order"):
            model.predict(reorder(frame))
        with pytest.raises(ValueError, match="same order"):
            model.partial_fit(reorder(frame), y)
        assert state(model) == before
        assert np.array_equal(model.predict(frame), new().fit(X, y).predict(X))


def last_replaced(values, last):
    return [*values.tolist()[:-1], last]


@each_kind
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        (last_replaced(X, ["word"] * 8), y, "'word'|holds text"),
        (last_replaced(X, [1.0] * 7), y, "inhomogeneous"),
        (X + 1j, y, "Complex"),
        (pd.DataFrame(X).astype({7: str}).replace({7: {str(X[-1, 7]): "x"}}), y, "'x'"),
        (X, last_replaced(y + 7, None), "lacks a class"),
        (X, last_replaced(y + 7, np.inf), "infinity"),
        (X, last_replaced(y + 7, 2**70), "64-bit"),
        (X, pd.Series(last_replaced(y + 7, None), dtype="Int64"), "without"),
        (X, pl.Series(last_replaced(y.astype(str), None)), "lacks a class"),
        (X, y[:-1] + 7, "one label for each row"),
        (X, np.c_[y, y], "1d array"),
        (X, np.c_[y, y].astype(str).tolist(), "1d array"),
    ],
)
def test_bad_input_anywhere_in_a_batch_changes_nothing(new, method, rows, labels, message):
    model = new().fit(X, y)
    before = state(model)
    with pytest.raises(ValueError, match=message):
        getattr(model, method)(rows, labels)
    assert state(model) == before


def test_the_exact_classifier_refuses_durations():
    with pytest.raises(ValueError, match="dates and durations"):
        dr().fit(X.astype("m8[s]"), y)


@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("ms"), pl.Duration("us"), pl.Time])
def test_polars_dates_are_refused_by_name(dtype):
    frame = polars_frame(X).with_columns(b=pl.int_range(len(X)).cast(dtype))
    with pytest.raises(ValueError, match="'b' holds"):
        dr().fit(frame, y)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_polars_names_are_kept_and_checked():
    model = dr().fit(polars_frame(X), y)
    assert model.feature_names_in_.tolist() == NAMES
    with pytest.raises(ValueError, match="other"):
        model.predict(polars_frame(X).rename({"b": "other"}))
