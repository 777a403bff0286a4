"""The examples that the thesis works by hand."""

import naive
import numpy as np
import pytest
from sklearn.datasets import load_iris

from pydr import DRClassifier, encoding
from pydr.reference import BitvectorClassifier

C1 = [
    (103, 55, 27, 304, 3),
    (13, 17, 2, 51, 1),
    (372, 327, 62, 50, 542),
    (5, 3, 2, 4, 1),
    (28, 21, 19, 16, 25),
]
C2 = [
    (213, 167, 26, 55, 214),
    (211, 123, 16, 153, 333),
    (311, 321, 62, 77, 8354),
    (5, 23, 83, 4, 93),
    (196, 83, 214, 58, 29),
]
LABELS = ["C1"] * 5 + ["C2"] * 5


def digits(bits):
    return "".join(map(str, bits))


def test_one_row_is_ranked_indexed_and_spread_over_bits():
    row = [[302, 111, 92, 1093, 28]]
    assert encoding.rank(row).tolist() == [[2, 0, -2, 4, -4]]
    assert encoding.indices(row).tolist() == [[4, 4, 2, 1]]
    (vector,) = BitvectorClassifier().fit(row, [0]).class_vectors_
    assert digits(vector) == "00010 0001000000 0100000000 10000".replace(" ", "")


def test_the_sets_of_three_out_of_five():
    sets = [digits(encoding.combination_at(5, 3, index)) for index in range(1, 11)]
    assert " ".join(sets) == "11100 11010 10110 01110 11001 10101 01101 10011 01011 00111"
    assert [encoding.combination_index(map(int, bits)) for bits in sets] == list(range(1, 11))


def test_two_class_vectors():
    vectors = BitvectorClassifier().fit(C1 + C2, LABELS).class_vectors_
    assert digits(vectors[0]) == "100110001101000010010000011000"
    assert digits(vectors[1]) == "001010100001110100010110011100"


@pytest.mark.parametrize("estimator", [DRClassifier, BitvectorClassifier])
def test_two_classes_score_a_row(estimator):
    row = [[5, 3, 4, 1, 2]]
    model = estimator().fit(C1 + C2, LABELS)
    assert encoding.indices(row).tolist() == [[1, 2, 1, 2]]
    assert model.class_scores(row).tolist() == [[2, 3]]
    assert model.predict(row).tolist() == ["C2"]


def test_the_weightings_on_given_indices():
    first = [[1, 2, 8, 4], [1, 10, 6, 1], [1, 10, 8, 4], [3, 3, 4, 2], [2, 7, 10, 2]]
    second = [[1, 3, 5, 1], [5, 9, 5, 3]]
    model = naive.Model(first + second, [1] * 5 + [2] * 2, encode=list)
    assert model.scores([2, 3, 5, 4], "presence") == [3, 2]
    assert model.scores([2, 3, 5, 4], "count") == [4, 3]
    assert [float(score) for score in model.scores([2, 3, 5, 4], "frequency")] == [0.8, 1.5]


def test_the_iris_model():
    model = DRClassifier().fit(*load_iris(return_X_y=True))
    assert model.class_indices(0) == [[1], [1], [1]]
    assert model.class_indices(1) == model.class_indices(2) == [[1], [2], [1]]


def test_the_rules_for_ties_and_missing_values():
    row = [[0.0, np.nan, -0.0, -np.inf, np.nan, np.inf]]
    assert encoding.rank(row).tolist() == [[1, -5, 3, -1, -3, 5]]


def test_a_row_without_hits_gets_the_largest_class_and_the_priors():
    model = DRClassifier().fit([[1, 2, 3]] * 5, list("abbcc"))
    assert model.predict([[3, 2, 1]]).tolist() == ["b"]
    proba = model.predict_proba([[3, 2, 1]])[0]
    assert proba == pytest.approx([0.2, 0.4, 0.4])
    assert proba[1] > proba[2]
