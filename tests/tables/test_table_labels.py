import numpy as np
import pytest

from pydr.cli.data.labels import Labels
from pydr.tables import TableError
from pydr.tables.arrow import from_texts


def table_of(labels):
    return "a,b,k\n" + "".join(f"1.5,2.5,{label}\n" for label in labels)


def test_plain_integers_are_integers(read, write):
    assert read(write(table_of(["-1", "0", " 12"])))[1] == [-1, 0, 12]


@pytest.mark.parametrize("label", ["007", "1.5", "1_0", "NA", "?", "čebela", "9" * 19, "true"])
def test_any_other_label_makes_all_text(read, write, label):
    assert read(write(table_of(["1", label])))[1] == ["1", label]


@pytest.mark.parametrize(
    ("known", "cells", "classes"),
    [
        ([1, 2], ["2.0", "3", "1"], [2, 3, 1]),
        ([1.0, 2.0], ["2", "3.0"], [2.0, 3.0]),
        ([False], ["TRUE", "False"], [True, False]),
        (["0.0", "1e+06"], ["0", "1000000.0"], ["0.0", "1e+06"]),
        (["false", "true"], ["True", "FALSE"], ["true", "false"]),
        (["1", "1.0"], ["1.0", "1", "2"], ["1.0", "1", "2"]),
    ],
)
def test_labels_take_the_type_of_a_models_classes(known, cells, classes):
    labels = Labels(np.array(known))
    codes = labels.encode(from_texts(cells))
    assert repr(labels.classes()[codes].tolist()) == repr(classes)


def test_text_cannot_join_integer_classes():
    labels = Labels(np.array([1, 7]))
    labels.encode(from_texts(["007"]))
    with pytest.raises(TableError, match="integers, so it cannot learn '007'"):
        labels.classes()


@pytest.mark.parametrize(
    "labels",
    [np.arange(8) / 7, np.tile(np.arange(30) / 4, 10), np.arange(50) ** 2 + 1000],
    ids=["few rows", "repeated", "whole"],
)
def test_continuous_target_is_refused(read, write, labels):
    with pytest.raises(TableError, match=r"column 3 \('k'\), looks continuous.*--target"):
        read(write(table_of(labels)))


@pytest.mark.parametrize("labels", [np.tile(np.arange(10) / 2, 3), np.arange(500)])
def test_half_steps_and_many_numbered_classes_are_classes(read, write, labels):
    assert len(set(read(write(table_of(labels)))[1])) == len(set(labels))


@pytest.mark.parametrize(
    ("labels", "remark"),
    [
        ("aa", "the one class 'a'"),
        (["Ant", "ant"], "letter case"),
        (range(40), "two rows a class"),
        ([*range(30)] * 3 + [*range(30, 40)], "may be continuous"),
    ],
)
def test_odd_classes_are_pointed_out(read, write, caplog, labels, remark):
    read(write(table_of(labels)))
    assert remark in caplog.text


def test_row_id_is_pointed_out_and_a_count_is_not(read, write, caplog):
    counts = np.random.default_rng(0).integers(0, 10**6, (50, 2))
    path = write("".join(f"{a},{row},{b},{row // 25}\n" for row, (a, b) in enumerate(counts)))
    read(path)
    assert caplog.text.count("row id") == 1
    assert "column 2 looks like a row id" in caplog.text


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["1", "1.0", "1.00e+00", "+1", "-0", "0.0"], [1, 1, 1, 1, 0, 0]),
        (["True", "true", "FALSE"], [True, True, False]),
        (["0.10", "1.000000000000000056e-01", "2.0"], ["0.1", "0.1", "2"]),
        (["007", "7", "7.0"], ["007", "7", "7"]),
        (["9007199254740993", "9007199254740992.0"], [2**53 + 1, 2**53]),
        (["1", "#N/A", "\\N", "2"], [1, 2]),
    ],
)
def test_one_value_is_one_class(read, write, cells, classes):
    assert repr(read(write(table_of(cells * 3)))[1]) == repr(classes * 3)


def test_labels_with_decimal_commas(read, write):
    assert read(write("a;k\n1,5;1,0\n2,5;1\n0,5;2,00\n"))[1] == [1, 1, 2]
