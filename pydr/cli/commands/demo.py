import pickle
import time
import timeit
from typing import Any

import click

import pydr
from pydr.cli.console import duration_text, print_table, size_text

_TIMED_ROWS = 10_000


@click.command()
def demo() -> None:
    """Classify scikit-learn's handwritten digits, beside kNN."""
    import numpy as np
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split
    from sklearn.neighbors import KNeighborsClassifier

    X, y = load_digits(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, stratify=y, random_state=0
    )
    n_rows, n_features = X_train.shape
    print(
        f"Handwritten digits: {n_rows:,} rows to learn, {len(X_test)} to test, {n_features} "
        f"features.\nEach method may use all cores. pydr's kernel is {pydr.kernel()}.\n"
    )
    contenders = {
        "pydr ensemble": pydr.DREnsembleClassifier(random_state=0, n_jobs=-1),
        "pydr dr (the thesis)": pydr.DRClassifier(n_jobs=-1),
        "scikit-learn kNN": KNeighborsClassifier(n_jobs=-1),
    }
    batch = np.resize(X_test, (_TIMED_ROWS, n_features))
    learning = [_seconds_to_fit(model, X_train, y_train) for model in contenders.values()]
    classifying = [_seconds_a_row(model, batch) for model in contenders.values()]
    print_table(
        ["", "accuracy", "learning", "a row", "vs kNN", "in memory", "saved"],
        [
            [
                name,
                f"{model.score(X_test, y_test):.3f}",
                duration_text(to_fit),
                duration_text(a_row),
                f"{classifying[-1] / a_row:.1f}x",
                size_text(getattr(model, "nbytes_", X_train.nbytes)),
                size_text(len(pickle.dumps(model))),
            ]
            for (name, model), to_fit, a_row in zip(
                contenders.items(), learning, classifying, strict=True
            )
        ],
    )
    print(
        f"\nThe thesis's bound on the memory of dr, (N-1) * rows * 8 bytes, is "
        f"{size_text((n_features - 1) * n_rows * 8)}.\n"
        f"A row's time is the best of five batches of {_TIMED_ROWS:,}, the test rows repeated.\n"
        "kNN's time grows with the rows that it has learnt, and these are few.\n\n"
        "Try your own table: pydr evaluate DATA.csv --cv 5"
    )


def _seconds_to_fit(model: Any, X: Any, y: Any) -> float:
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def _seconds_a_row(model: Any, batch: Any) -> float:
    return min(timeit.repeat(lambda: model.predict(batch), number=1, repeat=5)) / len(batch)
