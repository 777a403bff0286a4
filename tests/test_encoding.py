import math

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pydr import encoding

BOUNDARIES = [2, 3, 16, 17, 64, 65, 67, 68, 128, 129, 131, 132, 257]


@pytest.mark.parametrize("dtype", "dfgeqQiIhHbB?")
@given(data=st.data())
def test_any_values_rank_as_plain_sorting_does(dtype, data):
    shape = st.tuples(st.integers(1, 10), st.integers(2, 40))
    X = data.draw(arrays({"g": "d", "e": "H"}.get(dtype, dtype), shape))
    X = X.view(dtype) if dtype == "e" else X.astype(dtype)
    assert encoding.rank(X).tolist() == [naive.rank(row) for row in X]


@pytest.mark.parametrize("features", [3, 48, 1000])
@pytest.mark.parametrize(
    ("dtype", "base"),
    [
        ("d", 1.0),
        ("d", -1e300),
        ("d", 0.0),
        ("g", 1.0),
        ("q", 2**62),
        ("q", -(2**53)),
        ("Q", 2**63),
    ],
)
def test_values_that_differ_in_their_last_bit_rank_apart(dtype, base, features):
    steps = np.random.default_rng(0).integers(0, 9, (11, features)).astype(dtype)
    base = np.dtype(dtype).type(base)
    X = base + steps * (np.spacing(base) if dtype in "dg" else 1)
    if dtype in "dg":
        X[::2, 1] = np.nan
    assert len(np.unique(X)) > 4
    assert encoding.rank(X).tolist() == [naive.rank(row) for row in X]


@pytest.mark.parametrize("features", BOUNDARIES)
def test_indices_are_exact_at_each_width(features):
    X = naive.related_rows(np.random.default_rng(features), 4, features)
    # An ascending row has the largest index of every level.
    X[0] = np.arange(features)
    found = encoding.indices(X)
    assert found.dtype == (np.uint64 if features <= 67 else object)
    assert found.tolist() == [naive.indices(row) for row in X]
    assert found[0].tolist() == [math.comb(features, k) for k in range(1, features)]


@pytest.mark.parametrize("features", [*BOUNDARIES, 2000])
@given(seed=st.integers(0, 2**32), density=st.floats(0, 1))
def test_a_set_comes_back_from_its_index(features, seed, density):
    bits = (np.random.default_rng(seed).random(features) < density).astype(int).tolist()
    index = encoding.combination_index(bits)
    assert index == naive.index(sum(bit << feature for feature, bit in enumerate(bits)))
    assert encoding.combination_at(features, sum(bits), index) == bits


@pytest.mark.parametrize("index", [-1, 0, 11, 2**64 + 1, 2**128 + 1])
def test_an_index_out_of_range_is_refused(index):
    with pytest.raises(ValueError, match=r"from 1 to C\(5, 3\)"):
        encoding.combination_at(5, 3, index)


def test_bad_bits_and_single_features_are_refused():
    with pytest.raises(ValueError, match="0 and 1"):
        encoding.combination_index([1, 2])
    with pytest.raises(ValueError, match="at least 2"):
        encoding.rank([[1.0]])
