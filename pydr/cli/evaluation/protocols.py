"""Ways to get a prediction for each row from a model that has not learnt that row."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.cli.console import log, progress
from pydr.cli.data.chunks import gather
from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.numeric import Matrix
from pydr.cli.evaluation.tally import Tally
from pydr.cli.learning import counting
from pydr.cli.models import SEED, checked_input, is_ensemble, method_of

#: --cv and --loo hold the rows in memory, and a copy for the fold that is being learnt.
MOST_BYTES_IN_MEMORY = 4 << 30
MOST_REFITS = 5_000


def held_out(model: Any, rows: LabelledRows) -> Tally:
    """Stream `rows`, which were matched to the fitted `model`."""
    known = model.classes_.tolist()
    tally = Tally(method_of(model), "held-out rows", known[np.argmax(model.class_count_)])
    labels = np.array(known, object)
    with checked_input():
        for values, codes in counting(rows, "Classifying"):
            with _timed(tally):
                predicted = model.predict(values)
            if len(labels) < len(rows.labels.texts):
                labels = np.array(rows.labels.values(), object)
            tally.add(labels[codes], predicted)
    if unknown := rows.labels.texts[len(known) :]:
        log.warning(
            "The model has never learnt %s, so those rows count as wrong.", listing(unknown)
        )
    return tally


def folds(model: Any, rows: LabelledRows, n_folds: int) -> Tally:
    X, y = _in_memory(rows)
    if n_folds > len(y):
        raise ValueError(f"{len(y):,} rows cannot fill {n_folds:,} folds. Give a smaller --cv.")
    # Dealing each class out in turn also serves classes with fewer rows than there are folds.
    shuffled = np.random.default_rng(SEED).permutation(len(y))
    fold = np.empty(len(y), np.intp)
    fold[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(len(y)) % n_folds
    return _refit(model, X, y, fold, f"{n_folds}-fold cross-validation")


def leave_one_out(model: Any, rows: LabelledRows) -> Tally:
    X, y = _in_memory(rows)
    if is_ensemble(model):
        return _refit(model, X, y, np.arange(len(y)), "leave-one-out")
    tally = Tally(method_of(model), "leave-one-out", _majority(y))
    with checked_input(), progress("Leaving each row out", unit=""):
        model.fit(X, y)
        with _timed(tally):
            predicted = model.leave_one_out(X, y)
    tally.add(y, predicted)
    return tally


def _refit(model: Any, X: Matrix, y: NDArray[Any], fold: NDArray[np.intp], protocol: str) -> Tally:
    n_folds = int(fold.max()) + 1
    if n_folds > MOST_REFITS:
        raise ValueError(
            f"That would train {n_folds:,} models, and the limit is {MOST_REFITS:,}. "
            "Use --cv 10, or --loo with --method dr."
        )
    tally = Tally(method_of(model), protocol, _majority(y))
    with checked_input(), progress("Evaluating", "folds", n_folds) as advance:
        for index in range(n_folds):
            tested = fold == index
            model.fit(X[~tested], y[~tested])
            X_test = X[tested]
            with _timed(tally):
                predicted = model.predict(X_test)
            tally.add(y[tested], predicted)
            advance(1)
    return tally


def _in_memory(rows: LabelledRows) -> tuple[Matrix, NDArray[Any]]:
    chunks = []
    # Series are held in memory by every command.
    row_bytes = 8 * rows.schema.n_features if isinstance(rows, LabelledRows) else 0
    for chunk in counting(rows):
        chunks.append(chunk)
        if rows.n_rows * row_bytes > MOST_BYTES_IN_MEMORY:
            raise ValueError(
                f"--cv and --loo hold up to {MOST_BYTES_IN_MEMORY >> 30} GiB of numbers, and this "
                "is more. Set some rows aside and use --test, which streams."
            )
    if rows.n_rows < 2:
        raise ValueError("With one row there is none left to learn from. Give more rows.")
    values, codes = gather(chunks)
    return values, rows.labels.classes()[codes]


def _majority(y: NDArray[Any]) -> Any:
    counts = Counter(y.tolist())
    return max(sorted(counts), key=counts.__getitem__)


@contextmanager
def _timed(tally: Tally) -> Iterator[None]:
    start = time.perf_counter()
    yield
    tally.seconds += time.perf_counter() - start
