"""Categories, dates and sparse rows, through every command."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import pydr
from pydr.cli import learning


@pytest.fixture
def chances(predictions):
    return lambda line: [float(row["proba_yes"]) for row in predictions(f"{line} --proba")]


@pytest.fixture
def trained(run, chances, customers):
    """The probabilities of the customers, by the model in m."""
    run("train customers.csv -o m --categorical shop")
    return chances("m customers.csv")


def fitted(frame, **options):
    model = pydr.DREnsembleClassifier(random_state=0, categorical_features=["shop"], **options)
    return model.fit(frame.drop(columns="churn"), frame.churn)


def test_python_and_the_command_line_agree(run, chances, customers, trained):
    X, model = customers.drop(columns="churn"), fitted(customers)
    expected = model.predict_proba(X)[:, 1].tolist()
    assert trained == expected
    assert pydr.load("m").predict_proba(X)[:, 1].tolist() == expected
    model.save("python")
    customers.astype({"plan": "category", "shop": float}).to_parquet("typed.parquet")
    assert chances("python customers.csv") == chances("python typed.parquet") == expected
    run("train typed.parquet -o typed --categorical shop")
    assert Path("typed").read_bytes() == Path("m").read_bytes()
    explained = run("inspect python --explain customers.csv --row 7 --json").stdout
    assert json.loads(explained) == model.explain(X[6:7].astype({"shop": str}))[0]


def test_each_columns_kind_is_told(run, customers):
    told = run("train customers.csv -o m").stderr
    assert "Numbers: 'spend', 'shop'.\nDates: 'joined'.\nCategories: 'name', 'plan'.\n" in told
    assert "Warning" not in told
    assert b"customer " not in Path("m").read_bytes()


def test_levels_match_in_any_case_and_spacing(run, chances, customers, trained):
    plans = customers.plan.map({"Basic": " BASIC", "Plus": "plus\u00a0", "Pro": "Pro"}).fillna("NA")
    customers.assign(plan=plans, shop=customers.shop * 1.0).to_csv("typed.csv", index=False)
    assert chances("m typed.csv") == trained
    assert run("predict m typed.csv").stderr == ""
    run("train typed.csv -o m --update")
    assert len(pydr.load("m")._model.levels(1)) == 4


def test_levels_that_python_learnt_are_found_as_written(chances, customers):
    plans = customers.plan.map({"Basic": " a", "Plus": "A", "Pro": "?"})
    frame = customers.assign(plan=plans)
    frame.to_csv("odd.csv", index=False)
    model = fitted(frame)
    model.save("m")
    assert chances("m odd.csv") == model.predict_proba(frame.drop(columns="churn"))[:, 1].tolist()


def test_only_a_mostly_unseen_column_is_reported(run, customers, trained):
    plans = customers.plan.replace({"Basic": "Starter", "Plus": "Team"})
    customers.assign(plan=plans, name="new " + customers.name).to_csv("new.csv", index=False)
    [warning] = run("predict m new.csv").stderr.splitlines()
    n_unseen = plans.isin(["Starter", "Team"]).sum()
    assert f"('plan') has values that the model never saw in {n_unseen} of " in warning
    assert f"{plans.count():,} rows" in warning


@pytest.mark.parametrize(("column", "cell"), [("plan", 3), ("spend", "high"), ("joined", 17)])
def test_a_column_of_another_kind_is_refused(refusal, customers, trained, column, cell):
    customers.assign(**{column: cell}).to_csv("other.csv", index=False)
    assert f"('{column}')" in refusal("predict m other.csv")
    assert f"('{column}')" in refusal("train other.csv -o m --update")


def test_a_stray_word_makes_no_category(refusal, customers):
    customers.assign(
        spend=customers.spend.astype(object).mask(customers.index == 40, "lots")
    ).to_csv("stray.csv", index=False)
    message = refusal("train stray.csv -o m")
    assert "row 41, column 3 ('spend'): 'lots'" in message
    assert "--categorical 3" in message


def test_prices_with_their_sign_are_pointed_out(run, customers):
    customers.assign(spend="$" + customers.spend.astype(str)).to_csv("prices.csv", index=False)
    assert "('spend') is a category because of the signs" in run("train prices.csv -o m").stderr


def test_respelt_levels_are_found_among_thousands_of_new_ones(run, chances, save):
    save("a.csv", ["town", "k"], *[["New York", "yes"], ["Oslo", "no"], ["", "yes"]] * 30)
    run("train a.csv -o m")
    others = [[f"town {number}", 0] for number in range(2000)]
    save("clean.csv", ["town", "n"], ["New York", 0], ["Oslo", 0], ["Oslo", 0], ["", 0], *others)
    typed = ("New\u00a0York", "OSLO", " Oslo", "N/A")
    save("typed.csv", ["town", "n"], *([town, 0] for town in typed), *others)
    expected = chances("m clean.csv")
    assert chances("m typed.csv") == expected
    assert expected[4] not in expected[:4]


def test_what_cannot_be_a_category_is_refused(refusal, customers, trained):
    assert "--method ensemble" in refusal("train customers.csv -o d --method dr")
    assert "ensemble" in refusal("train customers.csv -o d --method dr --categorical 5", status=2)
    assert "no feature" in refusal("train customers.csv -o d --categorical churn")
    assert "as numbers" in refusal("train customers.csv -o m --update --categorical spend")


def test_dates_in_doubt_are_never_guessed(refusal, chances, customers, trained):
    customers.to_csv("settled.csv", index=False, date_format="%d/%m/%Y")
    assert chances("m settled.csv") == trained
    early = customers[customers.joined.dt.day <= 12]
    early.to_csv("early.csv", index=False, date_format="%m/%d/%Y")
    assert "--date-order" in refusal("predict m early.csv")
    assert chances("m early.csv --date-order mdy") == [trained[row] for row in early.index]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%y"])
def test_a_model_keeps_the_order_of_its_dates(run, refusal, chances, customers, spelling):
    early = customers[customers.joined.dt.day <= 12]
    early.to_csv("iso.csv", index=False)
    early.iloc[:, ::-1].to_csv("early.csv", index=False, date_format=spelling)
    customers.to_csv("all.csv", index=False, date_format=spelling)
    run("train all.csv early.csv -o m")
    run("train early.csv -o m --update")
    expected = chances("m iso.csv")
    assert chances("m early.csv") == expected
    texts = early.drop(columns="churn").assign(joined=early.joined.dt.strftime(spelling))
    assert pydr.load("m").predict_proba(texts)[:, 1].tolist() == expected

    # A file's own dates come first. Once files have differed, neither order is the model's.
    other = "%m/%d/%Y" if spelling.startswith("%d") else "%d/%m/%Y"
    customers.to_csv("other.csv", index=False, date_format=other)
    assert chances("m other.csv") == chances("m customers.csv")
    run("train other.csv -o m --update")
    assert "--date-order" in refusal("predict m early.csv")


@pytest.mark.parametrize("method", ["ensemble", "dr"])
@pytest.mark.parametrize(
    ("delimiter", "group", "mark"), [(",", ".", ","), (",", ",", "."), (";", ".", ",")]
)
def test_a_model_keeps_the_marks_of_its_numbers(run, predictions, method, delimiter, group, mark):
    def save(name, *rows):
        lines = [delimiter.join(f'"{cell}"' for cell in row) for row in [list("abk"), *rows]]
        Path(name).write_text("\n".join(lines))

    large, small = f"1{group}234", f"1{mark}234"
    save("train.csv", *[[f"{large}{mark}5", 7, "large"], [f"1{mark}5", 7, "small"]] * 20)
    run(f"train train.csv -o m --method {method}")
    for cell, label in (large, "large"), (small, "small"):
        save("new.csv", [cell, 7, ""])
        assert predictions("m new.csv") == [{"prediction": label}]


def test_the_header_of_a_table_of_words_is_found_or_asked_for(run, refusal, save, predictions):
    rows = [["red", "big", "ripe"], ["green", "big", "raw"], ["red", "small", "ripe"]] * 9
    save("named.csv", ["colour", "size", "state"], *rows)
    save("bare.csv", *rows)
    save("new.csv", ["green", "small"])
    for name in ("named", "bare"):
        assert "27 rows" in run(f"train {name}.csv -o m").stderr
        assert predictions("m new.csv --no-header") == [{"prediction": "raw"}]
    save("unclear.csv", *([f"a{row}x", f"b{row}x"] for row in range(9)))
    assert "--no-header" in refusal("train unclear.csv -o m")


def test_words_without_a_header_are_not_taken_for_the_class(run, save, predictions):
    rows = [[f"id{row}", "ab"[row % 2], "xyz"[row % 3], "pq"[row % 2]] for row in range(60)]
    save("bare.csv", *rows)
    run("train bare.csv -o m --drop 1 --no-header")
    save("no-class.csv", *(row[:3] for row in rows))
    save("no-id.csv", *(row[1:] for row in rows))
    for name in ("no-class", "no-id"):
        found = predictions(f"m {name}.csv --no-header")
        assert [row["prediction"] for row in found] == [row[3] for row in rows]


def test_rows_without_a_class_or_any_value(run, customers):
    with open("customers.csv", "a") as file:
        file.write(",,,,,\n,Pro,,,,\n")
    told = run("train customers.csv -o m").stderr
    assert "skipped 1 empty row" in told
    assert "left out 1 row without a class" in told
    assert "1 row without any value" in run("predict m customers.csv").stderr


def test_a_sorted_mixed_file_past_memory_trains_as_well(run, customers, monkeypatch):
    customers[:1100].sort_values(["churn", "plan"]).assign(w=2).to_csv("a.csv", index=False)
    customers[1100:].to_csv("b.csv", index=False)
    line = "evaluate a.csv --test b.csv --categorical shop --target churn --weight w --json"
    at_once = json.loads(run(line).stdout)
    monkeypatch.setattr(learning, "MEMORY_BUDGET", 50_000)
    spooled = json.loads(run(line).stdout)
    assert spooled["log_loss"] != at_once["log_loss"]
    assert spooled["roc_auc"] > at_once["roc_auc"] - 0.03 > 0.9


def test_an_update_is_partial_fit_and_brings_new_levels(run, chances, customers):
    first, later = customers[customers.plan != "Plus"], customers[::2]
    first.to_csv("first.csv", index=False)
    later.to_csv("later.csv", index=False)
    run("train first.csv -o m --categorical shop")
    run("train later.csv -o m --update")
    model = fitted(first).partial_fit(later.drop(columns="churn"), later.churn)
    expected = model.predict_proba(customers.drop(columns="churn"))[:, 1]
    assert chances("m customers.csv") == expected.tolist()


@pytest.mark.parametrize("budget", [None, 60_000])
def test_libsvm_stays_sparse(run, predictions, monkeypatch, budget):
    rng, n_rows, n_words = np.random.default_rng(0), 2000, 50_000
    y = np.arange(n_rows) % 2
    words = np.column_stack(
        [20 * y + rng.integers(0, 20, n_rows), rng.integers(40, n_words, n_rows)]
    )
    words[-1, -1] = n_words - 1
    X = sparse.csr_matrix((np.ones(words.size), words.ravel(), 2 * np.arange(n_rows + 1)))
    dump_svmlight_file(X, y, "words")
    if budget:
        monkeypatch.setattr(learning, "MEMORY_BUDGET", budget)
    tracemalloc.start()
    run("train words -o m")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n_rows * n_words * 8 / 25
    assert b"feature 1" not in Path("m").read_bytes()
    found = np.array([float(row["proba_1"]) for row in predictions("m words --proba")])
    assert np.mean((found > 0.5) == y) > 0.99
    if not budget:
        model = pydr.DREnsembleClassifier(random_state=0).fit(X, y)
        np.testing.assert_array_equal(found, model.predict_proba(X)[:, 1])
        assert "feature " in run("inspect m --explain words --row 2").stdout
        assert "feature " in run("inspect m --plot m.svg").stdout
