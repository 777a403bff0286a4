from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pydr.tables import BadCell, Kind, ReadOptions, TableError, open_table


@pytest.fixture
def typed(scratch):
    """The kind and the values of a file's first column."""

    def typed(path, **options):
        table = open_table(str(path), ReadOptions(**options), scratch)
        kinds = table.kinds([0])
        parts = [batch.features[0] for batch in table.batches(kinds)]
        return kinds[0], [value for part in parts for value in part.tolist()]

    return typed


@pytest.fixture
def column(typed, write):
    def column(cells, **options):
        return typed(write("c;n\n" + "".join(f"{cell};1\n" for cell in cells)), **options)

    return column


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def test_categories_come_as_they_are_written(column):
    cells = [" red ", "", "none", "?", "7", "blue"]
    assert column(cells) == (Kind.CATEGORY, cells)


def test_codes_that_are_mostly_numbers_are_categories(column):
    assert column([f"PC {row}" if row % 4 == 0 else row for row in range(40)])[0] is Kind.CATEGORY


def test_a_column_is_judged_by_its_first_values_however_late(column):
    assert column([""] * 500_000 + ["red"])[0] is Kind.CATEGORY


@pytest.mark.parametrize(
    ("cells", "row"),
    [
        ([1, 2, "tall"], 3),
        ([*range(50), "a", "b", "c", "d"], 51),
        ([*range(12), *["unknown"] * 30], 13),
        (["2024-01-02", "2024-01-03", "soon"], 3),
        (["2024-01-02", "2024-02-30"], 2),
        (["13/01/2024", "01/13/2024"], 2),
        (["2024-01-02 10:00", "2024-01-02 10:61"], 2),
    ],
)
def test_a_stray_cell_is_an_error_with_its_row(column, cells, row):
    with pytest.raises(BadCell, match=rf"row {row}, column 1 \('c'\)"):
        column(cells)


MOMENTS = [(2024, 3, 4, 0, 5), (1999, 12, 25, 15, 30)]


@pytest.mark.parametrize(
    "day",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d. %m. %Y", "%m/%d/%y"),
        *("%d-%b-%y", "%d %B %Y", "%B %d, %Y", "%a, %d %b %Y", "%d%b%Y", "%b %dth %Y"),
    ],
)
@pytest.mark.parametrize("clock", ["", " %H:%M", "T%H:%M:%S.000Z", " %I:%M %p", " %H:%M:%S UTC"])
def test_every_spelling_of_a_date_reads_the_same(column, day, clock):
    kind, values = column([*(datetime(*parts).strftime(day + clock) for parts in MOMENTS), "NA"])
    assert kind is Kind.DATE
    expected = [seconds(*parts[: 5 if clock else 3]) for parts in MOMENTS]
    np.testing.assert_array_equal(values, [*expected, np.nan])


@pytest.mark.parametrize("more", [[], [""]])
def test_zones_and_fractions(column, more):
    cells = ["2024-03-04T12:00:00.25+02:00", "2024-03-04 04:30:00.25-0530", *more]
    assert column(cells)[1][:2] == [seconds(2024, 3, 4, 10) + 0.25] * 2


def test_times_of_day_and_months(column):
    assert column(["0:30", "11:15 pm"]) == (Kind.DATE, [1800, 83_700])
    assert column(["2024-03", "Apr 2024"])[1] == [seconds(2024, 3, 1), seconds(2024, 4, 1)]


@pytest.mark.parametrize(("last", "month"), [("13/02/2024", 2), ("02/13/2024", 1)])
def test_the_order_is_settled_by_any_cell_or_refused(column, last, month):
    cells = ["01/02/2024"] * 100_000
    assert column([*cells, last])[1][0] == seconds(2024, month, 3 - month)
    with pytest.raises(BadCell, match=r"row 2, .*day and month") as refusal:
        column(["01/01/2024", *cells])
    assert refusal.value.setting == "date_order"
    assert column(cells[:1], date_order="mdy")[1] == [seconds(2024, 1, 2)]


@pytest.mark.parametrize(
    "stored", [pa.date32(), pa.timestamp("ms"), pa.timestamp("ns", "Asia/Tokyo"), pa.string()]
)
def test_parquet_dates_in_any_unit(typed, tmp_path, stored):
    moments = pa.array([datetime(2024, 3, 4), None]).cast(stored)
    pq.write_table(pa.table({"c": moments}), tmp_path / "a")
    kind, values = typed(tmp_path / "a")
    assert kind is Kind.DATE
    np.testing.assert_array_equal(values, [seconds(2024, 3, 4), np.nan])


def test_parquet_categories_stay_categories(typed, tmp_path):
    pq.write_table(pa.table({"c": pa.array(["1", None, "2"]).dictionary_encode()}), tmp_path / "a")
    assert typed(tmp_path / "a") == (Kind.CATEGORY, ["1", "", "2"])


WORDS = "red,small,yes\nblue,large,no\nred,large,no\nblue,small,yes\n"


@pytest.mark.parametrize("above", ["", "Toys\n\n"])
def test_header_of_a_table_of_words(typed, write, above):
    expected = (Kind.CATEGORY, ["red", "blue", "red", "blue"])
    assert typed(write(above + "colour,size,sold\n" + WORDS)) == expected
    assert typed(write(above + WORDS)) == expected


def test_header_of_words_that_never_repeat_is_asked_for(typed, write):
    with pytest.raises(TableError, match="may be a header or data") as refusal:
        typed(write("ant,red\nbee,blue\nfly,green\n"))
    assert refusal.value.setting == "header"


def test_first_row_of_words_and_a_missing_number_is_data(typed, write):
    assert typed(write("red,big,?,yes\nblue,big,2,no\nred,small,3,yes\n"))[1][0] == "red"
