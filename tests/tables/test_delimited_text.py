import csv
import gzip
import io
import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pydr.tables import ReadOptions, TableError, delimited, open_table

HEADER = "width,height,mass,kind\n"
BODY = "1.5,-2.25,300.5,ant\n4.5,0.5,6.5,čebela\n7.25,8.5,0.125,ant\n"
CLEAN = HEADER + BODY
ROWS = [[1.5, -2.25, 300.5], [4.5, 0.5, 6.5], [7.25, 8.5, 0.125]]
LABELS = ["ant", "čebela", "ant"]
NAMES = ("width", "height", "mass")

FORMS = {
    "clean": lambda text: text,
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "no last line end": str.rstrip,
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "single spaces": lambda text: text.replace(",", " "),
    "aligned": lambda text: re.sub(r"([^,\n]+),?", lambda cell: cell[1].rjust(9), text),
    "aligned decimal commas": lambda text: text.replace(",", "   ").replace(".", ","),
    "spaces and quotes": lambda text: re.sub(r"(\w{3,})\n", r'"\1"\n', text.replace(",", " ")),
    "all quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "stray spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "lines of spaces": lambda text: text.replace("\n", "\n  \n"),
    "lines of separators": lambda text: text.replace("\n", "\n,,,\n"),
    "title": lambda text: "Insects of 2024\n\n" + text,
    "title of a spreadsheet": lambda text: "Insects,,,\n,,,\n" + text,
    "comments": lambda text: "# Exported: 2024-03-21\n# By: a scale\n" + text,
    "decomposed accents": lambda text: text.replace("č", "c\u030c"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_way_to_save_a_table_reads_the_same(read, write, form):
    assert read(write(FORMS[form](CLEAN))) == (ROWS, LABELS, NAMES)
    assert read(write(FORMS[form](BODY))) == (ROWS, LABELS, None)
    windows = re.sub("\r?\n", "\r\n", FORMS[form](CLEAN))
    assert read(write(windows)) == (ROWS, LABELS, NAMES)


@pytest.mark.parametrize(
    "above", ["Sizes,,Weights,\n", "Rows,3\n", "A,long,title,in,plain,prose\n"]
)
def test_the_header_is_the_row_that_names_every_column(read, write, above):
    assert read(write(above + CLEAN)) == (ROWS, LABELS, NAMES)


def test_skipped_rows_are_reported(read, write, caplog):
    read(write("Insects\n" + CLEAN + ",,,\n,,,\n1,2,3,\n"))
    assert "1 title row, from 'Insects'" in caplog.text
    assert "2 empty rows" in caplog.text
    assert "1 row without a class" in caplog.text


def test_header_may_omit_the_first_column(read, write):
    path = write(";;; title\n\na,b\n\nGRASS,1,2\nSKY,4,3\n")
    assert read(path, target="1") == ([[1, 2], [4, 3]], ["GRASS", "SKY"], ("a", "b"))


@pytest.mark.parametrize(
    "header",
    ["0,1,2,3,4", "0,1,2,3,y", "400,410,420,430,kind", "7,2,5,3,class", "0:00,6:00,12:00,18:00,k"],
)
def test_header_of_numbers(read, write, header):
    rows, labels, names = read(write(f"{header}\n5,1,7,2,0\n3,9,4,8,1\n"))
    assert (len(rows), labels, names) == (2, [0, 1], tuple(header.split(",")[:4]))


@pytest.mark.parametrize(
    "first", ["1,2,3,4,a", "?,?,?,?,b", ",,,,b", "9,7,2,1,rare", "inf,5.6,5,2,1"]
)
def test_unusual_first_row_is_still_data(read, write, first):
    assert len(read(write(f"{first}\n5,1,7,2,a\n3,9,4,8,b\n"))[0]) == 3


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3,4,5\n1,5,3,1,2\n4,2,1,4,5\n",
        "0,1,2,0\n5,1,7,1\n3,9,4,0\n",
        "2019,2020,2021,kind\n5,1,7,a\n3,9,4,b\n",
        "0,1\n1,2\n2,1\n",
        "0,1,0\n1,1,0\n0,0,1\n",
        ",0,1,y\n0,1,1,a\n1,0,0,b\n",
    ],
)
def test_column_numbers_that_may_be_data_are_refused(read, write, text):
    with pytest.raises(TableError, match=r"may be a header or data.*--header"):
        read(write(text))
    assert len(read(write(text), header=True)[0]) == 2
    assert len(read(write(text), header=False)[0]) == 3


def test_column_numbers_above_fractions_are_a_header(read, write):
    rows, _, names = read(write("0,1,0\n" + "1.5,0.5,cat\n2.5,0.25,dog\n" * 5))
    assert (len(rows), names) == (10, ("0", "1"))


@pytest.mark.parametrize(
    "row",
    [
        '"1,234.5","-1,234,567","1,234",0.5',
        "1.234,5;-1.234.567;1.234;0,5",
        "1 234,5;\u22121 234 567;1 234;0,5",
        "1\u00a0234,5\t-1\u00a0234\u00a0567\t1\u00a0234\t0,500",
        "1'234.5;-1'234'567;1'234;0.5",
    ],
)
def test_marks_between_thousands(read, write, row):
    delimiter = "," if '"' in row else "\t" if "\t" in row else ";"
    assert read(write(f"{row}{delimiter}x\n" * 2))[0] == [[1234.5, -1234567, 1234, 0.5]] * 2


def test_an_address_does_not_make_points_group_thousands(read, write):
    assert read(write("192.168.100.200;1.234;2.5;x\n"), drop=["1"])[0] == [[1.234, 2.5]]


@pytest.mark.parametrize("delimiter", ",;\t| ")
@pytest.mark.parametrize("n_before", [1, 200_000])
def test_mark_that_may_group_thousands_is_refused(read, write, delimiter, n_before):
    path = write(("a,b,k\n" + "950,7,x\n" * n_before + "12.500,8,y\n").replace(",", delimiter))
    with pytest.raises(TableError, match=f"row {n_before + 1}, .*'12.500'.*--decimal comma"):
        read(path)
    assert read(path, decimal=",")[0][-1] == [12_500, 8]
    assert read(path, decimal=".")[0][-1] == [12.5, 8]


@pytest.mark.parametrize("cell", ["2024_01", "+-1", "--1", "0x1F", "1e", "1d5", "\u0661", "1 2"])
def test_a_cell_is_a_number_only_if_written_as_one(read, write, cell):
    with pytest.raises(TableError, match=r"row 4, column 2 .* is not a number"):
        read(write(f"{CLEAN}1,{cell},3,ant\n"))


@pytest.mark.parametrize(
    "header", ["", "width height mass kind", "By a scale\nwidth height mass k"]
)
@pytest.mark.parametrize("delimiter", " ,\t")
def test_numpy_savetxt(read, tmp_path, header, delimiter):
    header = header.replace(" ", delimiter)
    table = np.column_stack([ROWS, [1, 0, 1]])
    np.savetxt(tmp_path / "t", table, delimiter=delimiter, header=header, footer="End")
    assert repr(read(tmp_path / "t")) == repr((ROWS, [1, 0, 1], NAMES if header else None))


@pytest.mark.parametrize("header", ["#,a,k", "# of legs,a,k", "#id,a,k"])
def test_a_name_may_begin_with_a_hash(read, write, header):
    name = header.split(",")[0]
    assert read(write(f"{header}\n4,2.5,x\n6,1.5,y\n"), drop=[name]) == (
        [[2.5], [1.5]],
        ["x", "y"],
        ("a",),
    )


@pytest.mark.parametrize(("opening", "closing"), [('"', '"'), ('"big', 'small"')])
@pytest.mark.parametrize("n_between", [0, 3, 150_000])
@pytest.mark.parametrize("form", ["{},1,2.5,x\n", "1,2.5,{},x\n"])
def test_two_lone_quotes_swallow_no_rows(read, write, opening, closing, n_between, form):
    notes = ["a", opening, *["b"] * n_between, closing, "c"]
    path = write(form.format("note").replace("1,2.5", "p,q") + "".join(map(form.format, notes)))
    with pytest.raises(TableError, match=r"row 2: quotes make one row.*--no-quotes"):
        read(path, drop=["note"])
    assert len(read(path, drop=["note"], quotes=False)[0]) == len(notes)
    assert len(read(path, drop=["note"], quotes=True)[0]) == 3


def test_quoted_lines_across_blocks_and_quotes_inside_cells(read, write):
    body = "".join(f'{row},5" pipe,"one,\ntwo\n"\n' for row in range(60_000))
    rows, labels, _ = read(write("a,size,k\n" + body), drop=["size"])
    assert (rows, set(labels)) == ([[row] for row in range(60_000)], {"one,\ntwo"})


def test_open_quote_below_a_header_of_two_lines(read, write):
    with pytest.raises(TableError, match="row 3001 has an unterminated quote"):
        read(write('"a\n(mm)",b,c,k\n' + BODY * 1000 + '1,2,3,"x\n' + BODY * 1000))


def test_uneven_tabs(read, write):
    path = write("1.5\t2.5\t1\n7.5\t6.5\t2\n" * 3 + "1.4\t\t2.4\t1\n")
    with pytest.raises(TableError, match=r"row 7 has 4 cells.*--delimiter space"):
        read(path)
    assert read(path, delimiter=" ")[0][-1] == [1.4, 2.4]


@pytest.mark.parametrize("codec", ["utf-16", "utf-32", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("n_before", [0, 200_000])
def test_encodings_that_are_found(read, write, codec, n_before):
    text = "a,b,k\n" + "1,2,x\n" * n_before + "3,4,groß \u2013 5 €\n"
    assert read(write(text.encode(codec)))[1] == ["x"] * n_before + ["groß \u2013 5 €"]


@pytest.mark.parametrize(
    ("codec", "word"), [("cp1251", "кошка"), ("shift_jis", "ねこ"), ("utf-16-be", "x")]
)
def test_other_encodings_must_be_named(read, write, codec, word):
    path = write(("a,b,k\n" + f"1,2,{word}\n" * 9).encode(codec))
    with pytest.raises(TableError, match="--encoding"):
        read(path)
    assert read(path, encoding=codec)[1] == [word] * 9


@pytest.mark.parametrize("last", ["", " true ,NA,x\n"])
@pytest.mark.parametrize("header", ["", "a,b,k\n"])
def test_true_and_false_are_features(read, write, header, last):
    rows, labels, _ = read(write(f"{header}True,FALSE,x\nFalse,TRUE,y\n{last}"))
    np.testing.assert_array_equal(rows, [[1, 0], [0, 1], [1, np.nan]][: 2 + bool(last)])
    assert labels[:2] == ["x", "y"]


@pytest.mark.parametrize(
    "text",
    [
        '"width\n(mm)",height,mass,kind\r\n' + BODY.replace("\n", "\r\n"),
        '"Insects\nof 2024"\r\n' + CLEAN.replace("\n", "\r\n"),
        HEADER + BODY.replace("\n", "\r\n"),
        HEADER.replace("\n", "\r\n") + BODY,
    ],
)
def test_first_line_end_of_another_kind_loses_no_row(read, write, text):
    assert read(write(text))[:2] == (ROWS, LABELS)


def test_quotes_escaped_by_a_backslash(read, write):
    assert read(write('a,b,k\n1,2,"the \\"big\\" one"\n'))[1] == ['the "big" one']
    assert read(write('a,b,k\n1,2,"C:\\"\n3,4,"D:\\"\n'))[1] == ["C:\\", "D:\\"]


def test_header_options_overrule(read, write):
    assert read(write("7,2,k\n5,1,a\n3,9,b\n"), header=True)[2] == ("7", "2")
    assert len(read(write("0,1,2,3,4\n5,1,7,2,0\n3,9,4,8,1\n"), header=False)[0]) == 3


def test_repeated_and_empty_names_are_told_apart(read, write):
    assert read(write(",a,a,A,k\n1,5,3,4,x\n"))[2] == ("column 1", "a", "a (2)", "A")


@pytest.mark.parametrize("cell", ["", "?", "NA", " n/a ", "NaN", "NULL", '""', "#DIV/0!", "\\N"])
def test_missing_features(read, write, cell):
    rows, _, _ = read(write(f"{CLEAN}1,{cell},inf,ant\n"))
    np.testing.assert_array_equal(rows, [*ROWS, [1, np.nan, np.inf]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "1,tall,3,ant\n", r"row 4, column 2 \('height'\): 'tall' is not.*--drop 2"),
        ("1,tall,3,ant\n" + BODY, r"row 1, column 2: 'tall' is not a number"),
        (HEADER + ",,,\n\ncm,cm,g,\n" + BODY, r"row 2, column 1 \('width'\): 'cm'"),
        (CLEAN + "1,true,3,ant\n", r"row 4, column 2 \('height'\): 'true' is not a number"),
        (CLEAN + CLEAN, r"row 4, column 1 \('width'\): 'width'"),
        (CLEAN + "1,2,3\n", r"row 4 has 3 cells where the others have 4"),
        ("1,2\n" + BODY, r"row 1 has 2 cells"),
        (CLEAN + "1,NA,3,ant\n1,2,3,4,NA\n", r"row 5 has 5 cells"),
        (CLEAN + "1,2,3,4,ant\n", r"row 4 has 5 cells"),
        (CLEAN + '1,2,3,"ant\n' + BODY, r"unterminated quote"),
        (CLEAN + '1,2,"1,234",ant\n', r"'1,234' is not a number.*--decimal point"),
        (CLEAN + '1,2,"1,234.5",ant\n1,2,"1,23",ant\n', r"row 5.*'1,23' is not a number"),
        (
            "id,a,day,k\nS1,2,Monday,x\nS2,3,Friday,y\n",
            r"--drop 1.*1 more feature: --drop 3\. .*--method ensemble",
        ),
        ("a;b;k\n1,5;2,5;x\n1.234;2,5;y\n", r"'1.234' is not a number.*--decimal point"),
        ("a\tb\tk\n1,234\t2\tx\n", r"'1,234' is not a number.*--decimal comma"),
        ("a,b,c,d,e\n" + BODY, r"5 names, but its rows have 4 cells"),
        ("a:b:k\n1:2:x\n", r"1 column.*--delimiter"),
        (HEADER, r"no rows with a class"),
        ("", r"is empty"),
        ("\n \n", r"is empty"),
        (CLEAN.encode("utf-16")[:-1], r"not utf-16.*--encoding"),
        (CLEAN.encode() + b"1,2,3,\xe9\n", r"is not utf-8 text.*--encoding"),
        (gzip.compress(CLEAN.encode() * 50)[:-30], r"cut short"),
    ],
    ids=range(23),
)
def test_faults_are_named(read, write, text, message):
    with pytest.raises(TableError, match=message):
        read(write(text))


def test_the_options_that_the_messages_name_work(read, write):
    assert read(write(CLEAN.encode("utf-16")), encoding="utf-16")[1] == LABELS
    assert read(write(CLEAN.replace(",", ":")), delimiter=":")[0] == ROWS
    assert read(write("a\tb\tk\n1,234\t2\tx\n"), decimal=",")[0] == [[1.234, 2]]
    assert read(write("a\tb\tk\n1,234\t2\tx\n"), decimal=".")[0] == [[1234, 2]]


MANY = 300_000
LONG = "a,b,k\n" + "".join(f"{row},2,{row % 2}\n" for row in range(MANY))


@pytest.mark.parametrize(
    ("last", "values", "label"),
    [
        ("0.5,?,1", [0.5, np.nan], 1),
        ("1,2,007", [1, 2], "007"),
        ('1,2,"a,""b"""', [1, 2], 'a,"b"'),
        ('1,2,"two\nlines"', [1, 2], "two\nlines"),
        ("1,2,#1\r", [1, 2], "#1"),
    ],
)
def test_odd_last_row_of_a_long_file(read, write, last, values, label):
    rows, labels, _ = read(write(f"{LONG}{last}\n"))
    assert [row[0] for row in rows[:-1]] == list(range(MANY))
    np.testing.assert_array_equal(rows[-1], values)
    assert labels[-1] == label
    assert type(labels[0]) is type(label)


@pytest.mark.parametrize(("last", "message"), [("1,x,1", "column 2"), ("1,2", "has 2 cells")])
def test_bad_last_row_of_a_long_file(read, write, last, message):
    with pytest.raises(TableError, match=f"row {MANY + 1},? {message}"):
        read(write(f"{LONG}{last}\n"))


def test_label_that_looks_missing_beside_missing_features(read, write):
    rows, labels, _ = read(write('a,b,k\n1,NA,NA\n?,2,?\n3,4,"NA"\n'))
    np.testing.assert_array_equal(rows, [[1, np.nan], [np.nan, 2], [3, 4]])
    assert labels == ["NA", "?", "NA"]


@pytest.mark.parametrize("above", ["\n", "Title\n\n", "\r\n\r\n"])
def test_header_of_numbers_below_an_empty_line_is_no_row(read, write, above):
    assert read(write(above + "0,1,2,3,4\n5,1,7,2,0\n3,9,4,8,1\n"))[1] == [0, 1]


def test_late_decimal_comma_among_whole_numbers(read, write):
    assert read(write("a;b;k\n" + "1;2;x\n" * 5000 + "1,5;2;y\n"))[0][-1] == [1.5, 2]


def test_late_value_in_a_column_that_began_empty(read, write):
    with pytest.raises(TableError, match="row 501 has 4 cells"):
        read(write("1,2,3,\n" * 500 + "1,2,3,a\n"))


@pytest.mark.parametrize(
    "name", ["d[1].csv", "d*.csv", "it's.csv", "k=v/d.CSV", "蜂 (2)", "d.gz", "k\\d1.csv"]
)
def test_file_names_mean_nothing(read, write, name):
    write("a,b,k\n0,0,decoy\n", "d1.csv")
    assert read(write(gzip.compress(CLEAN.encode()), name)) == (ROWS, LABELS, NAMES)


AWKWARD_TEXT = st.text("ab \"',;\n#=\\|-", min_size=1, max_size=8).map(lambda text: f"x{text}y")


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.floats(), st.floats(), st.integers(-9, 9), AWKWARD_TEXT), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_reads_what_the_csv_module_wrote(read, write, rows, delimiter, line_end):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows([list("abck"), *rows])
    values, labels, _ = read(write(text.getvalue()))
    np.testing.assert_array_equal(values, [row[:3] for row in rows])
    assert labels == [row[3] for row in rows]


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                *'x1,," \n\r\\',
                '"x"',
                '"x\ny"',
                '1,x,"y\n',
                '1,x,"\\"y',
                '\\"',
                "1,x,y\n",
                '1,"x,y",z\n',
            ]
        ),
        max_size=12,
    )
)
def test_blocks_that_arrow_parses_read_as_they_do_row_by_row(scratch, write, pieces):
    path = write("a,b,c\n1,x,y\n" + "".join(pieces))

    def cells(table):
        try:
            batches = table.batches({}, range(table.data_width))
            return [[text.to_pylist() for text in batch.texts] for batch in batches]
        except TableError as error:
            return str(error)

    try:
        fast, slow = (open_table(path, ReadOptions(",", header=True), scratch) for _ in range(2))
    except TableError:
        assume(False)
    slow._regular = lambda block: None
    assert cells(fast) == cells(slow)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_cells_of_several_lines_never_go_row_by_row(read, write, monkeypatch, line_end):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 100)
    monkeypatch.setattr(delimited.DelimitedTable, "_row_by_row", None)
    notes = ["plain", f"one,{line_end}{line_end}two", f'a "b",{line_end}c{line_end}"d" e'] * 300
    text = io.StringIO()
    rows = [[row, 2, note] for row, note in enumerate(notes)]
    csv.writer(text, lineterminator=line_end).writerows([list("abk"), *rows])
    assert read(write(text.getvalue()))[:2] == ([row[:2] for row in rows], notes)


def test_quotes_after_a_backslash_never_go_row_by_row(read, write, monkeypatch):
    monkeypatch.setattr(delimited.DelimitedTable, "_row_by_row", None)
    labels = read(write("a,b,k\n" + '1,2,"say \\"hi\\", ok"\n3,4,"\\"so\\""\n' * 5))[1]
    assert labels == ['say "hi", ok', '"so"'] * 5


def test_late_quotes_that_swallow_rows_are_refused(read, write):
    with pytest.raises(TableError, match=f"row {MANY + 1}: quotes make one row of 3 lines"):
        read(write(f'{LONG}1,2,"0\n3,4,1\n5,6,0"\n'))
