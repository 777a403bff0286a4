"""That an update teaches what it brings, and keeps what the model knew."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss

from pydr import DREnsembleClassifier

DIGITS, LABELS = load_digits(return_X_y=True)
X, Y, X_TEST, Y_TEST = DIGITS[::2], LABELS[::2], DIGITS[1::2], LABELS[1::2]


def new(**parameters):
    return DREnsembleClassifier(random_state=0, **parameters)


def gaussian(rows, seed, columns=5):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def stream(model, rows, labels, batch, saved=False):
    for first in range(0, len(labels), batch):
        model.partial_fit(rows[first : first + batch], labels[first : first + batch])
        model = pickle.loads(pickle.dumps(model)) if saved else model
    return model


@pytest.fixture(scope="module")
def without_sevens():
    return pickle.dumps(new().fit(X[Y != 7], Y[Y != 7]))


@pytest.mark.parametrize("batch", [1, 20, 1000])
def test_a_new_class_alone_is_learnt_and_the_others_kept(without_sevens, batch):
    model = stream(pickle.loads(without_sevens), X[Y == 7], Y[Y == 7], batch, saved=batch > 1)
    right = model.predict(X_TEST) == Y_TEST
    assert right[Y_TEST == 7].mean() > 0.9
    assert right[Y_TEST != 7].mean() > 0.95


def test_a_new_class_among_many_that_overlap_gets_its_own_rows():
    labels = np.arange(12_000) % 24
    clusters = gaussian(24 * 6, 0, 8)[np.arange(12_000) % (24 * 6)]
    rows = clusters + 0.35 * gaussian(12_000, 1, 8)
    old, fresh = (np.flatnonzero((labels[:8000] == 5) == is_new) for is_new in (False, True))
    model = new().fit(rows[old], labels[old])
    before = model.predict(rows[8000:]) == labels[8000:]
    after = model.partial_fit(rows[fresh], labels[fresh]).predict(rows[8000:]) == labels[8000:]
    is_new = labels[8000:] == 5
    assert after[is_new].mean() > 0.93
    assert after[~is_new].mean() > before[~is_new].mean() - 0.02


def test_one_row_teaches_its_class(without_sevens):
    model = pickle.loads(without_sevens).partial_fit(X[Y == 7][:1], [7])
    assert model.predict(X[Y == 7][:1]) == [7]
    assert model.score(X_TEST[Y_TEST != 7], Y_TEST[Y_TEST != 7]) > 0.96


@pytest.mark.parametrize("batch", [1, 10, 80])
def test_confirmed_positives_alone_move_the_odds_by_their_share(batch):
    rows = gaussian(30_000, 0)
    rare = rows[:, 0] - rows[:, 1] + gaussian(30_000, 1)[:, 0] > 3.5
    model = new().fit(rows[:10_000], rare[:10_000])
    before = log_loss(rare[20_000:], model.predict_proba(rows[20_000:]))
    found = rows[10_000:][rare[10_000:]][:80]
    after = stream(model, found, np.ones(80, bool), batch).predict_proba(rows[20_000:])
    assert log_loss(rare[20_000:], after) < 1.1 * before
    assert after[:, 1].mean() == pytest.approx(model.class_count_[1] / 10_080, rel=0.3)


def test_a_stream_sorted_by_class_keeps_every_class():
    order = np.argsort(Y, kind="stable")
    assert stream(new(), X[order], Y[order], 60).score(X_TEST, Y_TEST) > 0.9


@pytest.mark.parametrize("begin", ["fit", "partial_fit"])
def test_a_rule_that_reverses_is_followed(begin):
    rows = gaussian(11_000, 0)
    labels = rows[:, 0] + rows[:, 1] > 0
    model = getattr(new(), begin)(rows[:4000], labels[:4000])
    stream(model, rows[4000:10_000], ~labels[4000:10_000], 50)
    assert model.score(rows[10_000:], ~labels[10_000:]) > 0.93


@pytest.mark.parametrize("batch", [5, 500])
@pytest.mark.parametrize("at_first", ["far away", "constant", "missing"])
def test_a_column_is_learnt_wherever_it_goes(at_first, batch):
    rows = gaussian(12_000, 0)
    labels = rows[:, 0] > 0
    rows[:1000, 0] = {"far away": rows[:1000, 0], "constant": 3, "missing": np.nan}[at_first]
    rows[1000:, 0] += 5e4
    model = new().fit(rows[:1000], labels[:1000])
    model = stream(model, rows[1000:11_000], labels[1000:11_000], batch, saved=batch > 5)
    assert model.score(rows[11_000:], labels[11_000:]) > 0.97


@pytest.mark.parametrize("first_rows", [1, 600])
def test_a_first_batch_of_one_class_is_outgrown(first_rows):
    rows = gaussian(24_000, 0) * [1, 1, 100, 1, 1] + 50
    labels = np.hypot(rows[:, 0] - 50, rows[:, 1] - 50) < 1.2
    first = np.flatnonzero(labels)[:first_rows]
    model = stream(
        new().partial_fit(rows[first], labels[first]), rows[:20_000], labels[:20_000], 100
    )
    whole = new().fit(rows[:20_000], labels[:20_000])
    assert model.n_samples_seen_ == 20_000 + first_rows
    test = rows[20_000:], labels[20_000:]
    assert model.score(*test) > whole.score(*test) - 0.01


def test_classes_that_come_one_by_one_take_memory_in_proportion():
    labels = np.arange(120).repeat(40)
    rows = 1.2 * gaussian(120, 0, 20)[labels] + gaussian(4800, 1, 20)
    model = stream(new(), rows[:2400:2], labels[:2400:2], 20)
    halfway = model.nbytes_
    stream(model, rows[2400::2], labels[2400::2], 20)
    assert model.nbytes_ < 2.5 * halfway
    assert model.score(rows[1::2], labels[1::2]) > 0.93


def test_a_new_class_of_a_new_level_keeps_the_others():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=2000)
    frame = pd.DataFrame({"shop": np.array(list("nsew"))[labels], "spent": rng.normal(size=2000)})
    model = new().fit(frame[labels < 3], labels[labels < 3])
    model = stream(model, frame[labels == 3], labels[labels == 3], 200, saved=True)
    assert model.score(frame, labels) > 0.99


@pytest.mark.parametrize("rows", [3, 40, 700])
def test_a_saved_stream_holds_none_of_its_rows(rows):
    values = gaussian(rows, 0)
    saved = pickle.dumps(stream(new(), values, np.arange(rows) % 3, 1))
    for kind in (np.float64, np.float32):
        assert not any(row[:2].tobytes() in saved for row in values.astype(kind))


def test_a_new_class_of_sparse_rows_keeps_the_others():
    rng = np.random.default_rng(0)
    topics = 0.2 * rng.dirichlet(np.full(3000, 0.05), 4) + 0.8 * rng.dirichlet(np.full(3000, 0.5))
    labels = rng.integers(4, size=2400)
    words = csr_array([rng.multinomial(40, topics[label]) for label in labels])
    old, fresh = (np.flatnonzero((labels[:1600] == 3) == is_new) for is_new in (False, True))
    model = pickle.loads(pickle.dumps(new().fit(words[old], labels[old])))
    before = model.predict(words[1600:]) == labels[1600:]
    after = model.partial_fit(words[fresh], labels[fresh]).predict(words[1600:]) == labels[1600:]
    assert after[labels[1600:] < 3].mean() > before[labels[1600:] < 3].mean() - 0.04
    assert after[labels[1600:] == 3].mean() > 0.75
