import pytest

from pydr.cli.data.features import FeatureReader
from pydr.cli.data.matching import match_features
from pydr.cli.data.schema import Choice, Schema
from pydr.tables import ReadOptions, TableError, open_table

NAMED = "id,a,b,k\n10,1.5,2.5,0\n"
BARE = "10,1.5,2.5,0\n"


@pytest.fixture
def features(scratch, write):
    """The first row of `text`, for a model of classes 0 and 1 that dropped its first column."""

    def features(trained_on, text, trained_drop=("1",), **choice):
        training = open_table(write(trained_on, "train.csv"), ReadOptions(), scratch)
        schema = Schema.of_table(training, Choice(drop=trained_drop))
        table = open_table(write(text), schema.inform(ReadOptions()), scratch)
        positions = match_features(schema, table, Choice(**choice), {"0", "1"})
        return next(FeatureReader(schema, "dr").batches(table, positions)).values[0].tolist()

    return features


@pytest.mark.parametrize(
    "text",
    [NAMED, "b,a\n2.5,1.5\n", "K,note,B ,A\n?,hello,2.5,1.5\n", ",b,a\n0,2.5,1.5\n", BARE],
)
def test_by_name(features, text):
    assert features(NAMED, text) == [1.5, 2.5]


def test_names_that_are_numbers(features):
    assert features("id,400,410,class\n10,1.5,2.5,0\n", "410,400\n2.5,1.5\n") == [1.5, 2.5]


def test_missing_columns_are_named(features):
    with pytest.raises(TableError, match="lacks 2 columns that the model needs: 'a', 'b'"):
        features(NAMED, "id,c\n1,2\n")


@pytest.mark.parametrize(
    "text", [BARE, "10,1.5,2.5\n", "1.5,2.5\n", "10,1.5,2.5,\n", "1.5,2.5,x\n"]
)
def test_by_position(features, text):
    assert features(BARE, text) == [1.5, 2.5]


def test_two_readings_are_refused_until_the_user_chooses(features):
    with pytest.raises(TableError, match="more than one way"):
        features(BARE, "5,7,1\n")
    assert features(BARE, "5,7,1\n", target="3") == [5, 7]
    assert features(BARE, "5,7,1\n", drop=["1"]) == [7, 1]


def test_a_new_id_column_is_not_taken_for_a_feature(features):
    with pytest.raises(TableError, match="column 3 does not hold its classes"):
        features("1.5,2.5,0\n", "10,1.5,2.5\n", trained_drop=())


def test_wrong_width(features):
    with pytest.raises(TableError, match="has 6 columns, but the model has 2 features"):
        features(BARE, "6,1,5,2,4,3\n")


def test_a_name_comes_before_a_position(read, write):
    path = write("a,b,1,class\n7,5,x,9\n")
    assert read(path, target="1", drop=["2"]) == ([[7, 9]], ["x"], ("a", "class"))


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"target": "kind"}, "no column 'kind'.*'id', 'a', 'b', 'k'.*1 to 4"),
        ({"drop": ["0"]}, "no column '0'"),
        ({"target": "k", "drop": ["4"]}, "both --target and --drop"),
        ({"drop": ["1", "2", "3"]}, "1 column with values after --drop"),
    ],
)
def test_bad_choices(read, write, choice, message):
    with pytest.raises(TableError, match=message):
        read(write(NAMED), **choice)


def test_several_files_follow_the_first(read, write):
    paths = write(NAMED, "1"), write("k;b;a;id\nx;4;3;11\n", "2"), write("12,6,5,1\n", "3")
    assert read(*paths, drop=["1"]) == ([[1.5, 2.5], [3, 4], [6, 5]], ["0", "x", "1"], ("a", "b"))
