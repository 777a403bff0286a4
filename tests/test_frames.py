"""The ensemble on tables as users hold them: categories, dates, and every library's types."""

import datetime
import decimal
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from mixed_data import CITIES, customers
from sklearn.base import clone

import pydr
from pydr import DRClassifier, DREnsembleClassifier
from pydr.inspection import plots, text


def learnt(X, y, **parameters):
    return DREnsembleClassifier(n_views=8, random_state=0, **parameters).fit(X, y)


def one_column(cells, y, **parameters):
    return learnt(pd.DataFrame({"c": cells}), y, **parameters)


@pytest.fixture(scope="module")
def model():
    return learnt(*customers())


def test_a_mixed_frame_is_learnt_as_it_is(model):
    assert model.feature_kinds_ == ["number", "category", "date", "number", "number"]
    assert model.score(*customers(seed=1)) > 0.85
    assert set(np.argsort(model.feature_importances_)[-2:]) == {1, 2}


def in_chunks(frame):
    return pd.concat([frame[:7], frame[7:7], frame[7:300], frame[300:]])


def with_city(frame, dtype):
    return frame.assign(city=frame["city"].astype(dtype))


def reordered_codes(frame):
    return with_city(frame, pd.CategoricalDtype([*CITIES[::-1], "unused"]))


def arrow_dictionaries(frame):
    halves = [with_city(half, "category") for half in (frame[:3], frame[3:])]
    return pa.concat_tables(pa.Table.from_pandas(half) for half in halves)


def in_unit(unit):
    return lambda frame: frame.assign(joined=frame["joined"].dt.as_unit(unit))


def spelt_dates(spelling):
    return lambda frame: frame.assign(joined=frame["joined"].dt.strftime(spelling))


def in_tokyo(frame):
    return frame.assign(joined=frame["joined"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))


FORMS = {
    "objects": lambda frame: frame.astype(object),
    "python strings": lambda frame: with_city(frame, "string[python]"),
    "chunks": in_chunks,
    "categories": reordered_codes,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow types": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "arrow table": pa.Table.from_pandas,
    "arrow dictionaries": arrow_dictionaries,
    "polars": pl.from_pandas,
    "polars chunks": lambda frame: pl.concat([(f := pl.from_pandas(frame))[:9], f[9:]]),
    "polars categories": lambda frame: pl.from_pandas(frame).cast({"city": pl.Categorical}),
    "polars enum": lambda frame: pl.from_pandas(frame).cast({"city": pl.Enum(list(CITIES))}),
    "polars time zone": lambda frame: pl.from_pandas(in_tokyo(frame)),
    "polars text": lambda frame: pl.from_pandas(spelt_dates("%Y-%m-%d %H:%M")(frame)),
    "seconds": in_unit("s"),
    "nanoseconds": in_unit("ns"),
    "time zone": in_tokyo,
    "date objects": lambda frame: in_tokyo(frame).astype({"joined": object}),
    "date categories": lambda frame: frame.astype({"joined": "category"}),
    "iso text": spelt_dates("%Y-%m-%dT%H:%M:%S"),
    "day-first text": spelt_dates("%d/%m/%Y %H:%M"),
    "month names": spelt_dates("%b %d, %Y %I:%M %p"),
    "numbers as text": lambda frame: frame.astype({"age": "str"}),
    "decimals": lambda frame: frame.assign(age=[decimal.Decimal(a) for a in frame["age"]]),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_table_gives_the_same_model_and_answers(model, form):
    X, y = customers()
    expected = model.predict_proba(X)
    np.testing.assert_array_equal(model.predict_proba(form(X)), expected)
    np.testing.assert_array_equal(learnt(form(X), y).predict_proba(X), expected)
    np.testing.assert_array_equal(model.predict_proba(form(X)[5:400]), expected[5:400])
    assert model.predict_proba(form(X)[:0]).shape == (0, 2)


def test_lists_of_rows_and_arrays_of_objects_or_strings(model):
    X, y = customers()
    expected = model.predict_proba(X)
    cells = X.to_numpy(object)
    for rows in (cells, cells.tolist()):
        np.testing.assert_array_equal(learnt(rows, y).predict_proba(rows), expected)
    texts = cells[:, :3].astype(str)
    assert learnt(texts, y).feature_kinds_ == ["number", "category", "date"]
    assert learnt(texts, y).predict([[30, "Lima", datetime.date(2021, 3, 6)]]).tolist() == [True]


def test_one_row_gets_the_answer_that_it_gets_among_others(model):
    X, _ = customers(40, seed=2)
    for frame in (X, reordered_codes(X), pl.from_pandas(X)):
        singly = np.vstack([model.predict_proba(frame[i : i + 1]) for i in range(len(X))])
        np.testing.assert_allclose(singly, model.predict_proba(X), rtol=1e-6)


def test_number_coded_categories_match_by_value_in_any_type():
    rng = np.random.default_rng(0)
    codes = rng.integers(40, size=2000)
    y = rng.permutation(40)[codes] % 2
    model = one_column(codes, y, categorical_features=["c"])
    expected = model.predict_proba(pd.DataFrame({"c": codes}))
    assert (expected.argmax(axis=1) == y).all()
    for dtype in (np.float32, "Int64", "str", "category", object):
        frame = pd.DataFrame({"c": codes}).astype(dtype)
        np.testing.assert_array_equal(model.predict_proba(frame), expected)
    by_position = learnt(codes[:, None], y, categorical_features=[0])
    np.testing.assert_array_equal(by_position.predict_proba(codes[:, None]), expected)
    assert one_column(pd.Categorical(codes), y).feature_kinds_ == ["category"]


def test_large_ids_and_booleans_keep_their_levels_beside_missing_cells():
    y = np.arange(200) % 2
    for pair, dtype in (([2**60, 2**60 + 1], "Int64"), ([False, True], "boolean")):
        model = one_column(np.array(pair)[y], y, categorical_features=[0])
        cells = {"c": [*pair, None]}
        for frame in (pd.DataFrame(cells, dtype=dtype), pl.DataFrame(cells), pa.table(cells)):
            assert model.predict(frame)[:2].tolist() == [0, 1]


def test_durations_are_numbers_of_seconds():
    hours = np.arange(300)
    spans, y = pd.Series(pd.to_timedelta(hours, "h")), hours > 100
    expected = one_column(hours * 3600, y).predict_proba(pd.DataFrame({"c": hours * 3600}))
    for cells in (spans, spans.dt.as_unit("ms"), spans.astype(object)):
        frame = pd.DataFrame({"c": cells})
        np.testing.assert_array_equal(learnt(frame, y).predict_proba(frame), expected)


def test_missing_dates_are_alike_in_every_type(model):
    X, _ = customers(3)
    X.loc[1, "joined"] = pd.NaT
    for name in ("objects", "iso text", "polars", "date categories", "arrow types"):
        np.testing.assert_array_equal(model.predict_proba(FORMS[name](X)), model.predict_proba(X))
    assert {"feature": "joined", "value": None}.items() <= next(
        part for part in model.explain(X)[1]["contributions"] if part["feature"] == "joined"
    ).items()


def test_unseen_levels_are_all_one_unknown(model):
    X, _ = customers(50)
    first, second = (model.predict_proba(X.assign(city=name)) for name in ("Bern", "Quito"))
    np.testing.assert_array_equal(first, second)
    low, high = (model.predict_proba(X.assign(city=name))[:, 1] for name in ("Oslo", "Lima"))
    assert low.mean() < first[:, 1].mean() < high.mean()


def test_partial_fit_learns_new_levels():
    y = np.arange(400) % 2
    model = DREnsembleClassifier(random_state=0)
    model.partial_fit(pd.DataFrame({"c": np.array(["a", "b"])[y]}), y)
    later = pd.DataFrame({"c": np.array(["c", "d"])[y]})
    for _ in range(3):
        model.partial_fit(later, y)
    assert model.predict(pd.DataFrame({"c": list("abcd")})).tolist() == [0, 1, 0, 1]


def test_ids_do_no_harm_and_stay_out_of_the_file(model, tmp_path):
    def with_ids(seed):
        X, y = customers(seed=seed)
        return X.assign(id=[f"person-{seed}-{row}" for row in range(len(X))]), y

    with_id = learnt(*with_ids(0))
    assert with_id.score(*with_ids(1)) > model.score(*customers(seed=1)) - 0.02
    with_id.save(tmp_path / "m.pydr")
    saved = (tmp_path / "m.pydr").read_bytes()
    assert b"Lima" in saved
    assert b"person-" not in saved


def test_a_million_levels():
    codes = np.arange(3 * 10**6) % 10**6
    y = codes % 2
    model = DREnsembleClassifier(n_views=1, random_state=0, categorical_features=[0])
    model.fit(codes[:, None], y)
    assert model.summary()["features"][0]["levels"] == 10**6
    assert model.score(codes[:, None], y) > 0.99


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_stray_word_among_numbers_names_its_row(form):
    cells, y = [str(row / 2) for row in range(3000)], np.arange(3000) % 2
    cells[2500] = "oops"
    with pytest.raises(ValueError, match=r"row 2501, .*'price'.*'oops'.*categorical_features"):
        learnt(form({"price": cells}), y)
    assert learnt(form({"price": cells}), y, categorical_features=["price"]).feature_kinds_ == [
        "category"
    ]


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("cell", [[1, 2], {"a": 1, "b": 2}])
def test_nested_cells_are_refused_by_name(form, cell):
    with pytest.raises(ValueError, match="'basket' holds several values"):
        learnt(form({"basket": [cell] * 4}), [0, 1] * 2)


def test_dates_that_could_be_read_two_ways_are_refused():
    with pytest.raises(ValueError, match="day and month"):
        one_column(["01/02/2020", "03/04/2020"] * 10, [0, 1] * 10)


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_model_keeps_the_order_of_its_dates(spelling, tmp_path):
    X, y = customers()
    X["joined"] = X["joined"].dt.normalize()
    texts = X.assign(joined=X["joined"].dt.strftime(spelling))
    early = X["joined"].dt.day <= 12
    model = learnt(texts, y).partial_fit(texts[early], y[early])
    model.save(tmp_path / "model")
    for copy in model, pickle.loads(pickle.dumps(model)), pydr.load(tmp_path / "model"):
        expected = copy.predict_proba(X[early])
        np.testing.assert_array_equal(copy.predict_proba(texts[early]), expected)


@pytest.mark.parametrize(
    ("column", "cells"),
    [("age", "old"), ("city", 3.5), ("joined", 7), ("joined", "Oslo"), ("age", pd.Timestamp(0))],
)
def test_a_column_of_another_kind_is_refused_by_name(model, column, cells):
    X, y = customers(5)
    for call in (model.predict, lambda rows: model.partial_fit(rows, y)):
        with pytest.raises(ValueError, match=f"'{column}'"):
            call(X.assign(**{column: cells}))
    assert model.n_samples_seen_ == 600


@pytest.mark.parametrize("features", ["city", ["town"], [9], [-1], 3])
def test_categorical_features_must_be_columns(features):
    with pytest.raises(ValueError, match=r"categorical_features|to be a category"):
        learnt(*customers(20), categorical_features=features)


@pytest.mark.parametrize("form", [lambda X: X, reordered_codes, pl.from_pandas, np.asarray])
def test_the_exact_classifier_refuses_categories_and_names_the_ensemble(form):
    X, y = customers(20)
    with pytest.raises(ValueError, match="DREnsembleClassifier"):
        DRClassifier().fit(form(X[["age", "city"]]), y)


def test_saving_and_pickling_keep_the_kinds_and_parameters(tmp_path):
    X, y = customers()
    model = learnt(X, y, categorical_features=["age", "member"])
    model.save(tmp_path / "m.pydr")
    for copy in (pydr.load(tmp_path / "m.pydr"), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        for twin in (copy, clone(copy).fit(X, y)):
            np.testing.assert_array_equal(twin.predict_proba(X), model.predict_proba(X))


def test_reports_speak_of_the_columns_and_values(model):
    X, _ = customers(1)
    X = X.assign(city="São Paulo", joined=pd.Timestamp("2021-03-06 14:30"), member=True)
    (report,) = json.loads(json.dumps(model.explain(X), allow_nan=False))
    values = {part["feature"]: part["value"] for part in report["contributions"]}
    assert values == X.iloc[0].to_dict() | {"joined": "2021-03-06T14:30"}
    assert 2 * report["score"] == pytest.approx(abs(model.decision_function(X)[0]), rel=1e-4)
    city = model.summary()["features"][1]
    counts = customers()[0]["city"].value_counts().to_dict()
    assert city["kind"] == "category"
    assert {level["value"]: level["rows"] for level in city["commonest"]} == counts


def test_text_and_plots_show_kinds_and_values(model):
    summary = model.summary()
    assert "category of 6" in text.summary_text(summary)
    assert "joined (date)" in tick_labels(plots.summary_figure(summary))
    (report,) = model.explain(customers(1)[0].assign(city="$a_\x1b[2J$" + "x" * 500))
    shown = text.explanation_text(report)
    assert "city = $a_" in shown
    assert "\x1b" not in shown
    assert max(map(len, shown.splitlines())) < 100
    assert any(s.startswith("city = $a_") for s in tick_labels(plots.explanation_figure(report)))


def test_a_summary_without_views_is_shown(model):
    summary = model.summary() | {"views": 0, "view_size": 0, "sets": 0, "levels": []}
    assert "without views" in text.summary_text(summary)
    assert "city (category of 6)" in tick_labels(plots.summary_figure(summary))


def tick_labels(figure):
    figure.draw_without_rendering()
    return [label.get_text() for axes in figure.axes for label in axes.get_yticklabels()]


def test_categories_of_numbers_pass_for_the_numbers_that_were_learnt(model):
    X, _ = customers(50)
    np.testing.assert_array_equal(
        model.predict_proba(X.astype({"age": "category"})), model.predict_proba(X)
    )


def test_single_rows_learn_alike_with_labels_in_any_form():
    X, y = customers(220)
    models = [DREnsembleClassifier(8, random_state=0).fit(X[:200], y[:200]) for _ in range(3)]
    for row in range(200, 220):
        for model, form in zip(models, (np.asarray, np.ndarray.tolist, pd.Series), strict=True):
            model.partial_fit(X[row : row + 1], form(y[row : row + 1]))
    assert len({model._model.to_bytes(1) for model in models}) == 1
    assert models[0].predict(X).dtype == bool


def test_log_probabilities_are_finite_and_agree(model):
    X, _ = customers(50)
    X = X.assign(spent=np.float32(3e38))
    logarithms = model.predict_log_proba(X)
    assert np.isfinite(logarithms).all()
    np.testing.assert_allclose(np.exp(logarithms), model.predict_proba(X))


def test_verbose_shows_progress_and_changes_nothing(model, capsys):
    X, y = customers()
    np.testing.assert_array_equal(
        learnt(X, y, verbose=True).predict_proba(X), model.predict_proba(X)
    )
    assert "100%" in capsys.readouterr().err
