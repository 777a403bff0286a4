"""Learners of streams. Each predicts a row of two classes and then learns it, row after row."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

import pydr
from bench.datasets.split import Array

OURS, FOREST, WABBIT = "Ensemble", "Adaptive random forest", "Vowpal Wabbit"
Run = tuple[float, float]  # The accuracy, and the seconds.


def _test_then_train(
    predict: Callable[[Any], Any],
    questions: list[Any],
    learn: Callable[..., Any],
    lessons: list[tuple[Any, ...]],
) -> tuple[list[Any], float]:
    """The answers to all rows but the first, which nothing can predict, and the seconds."""
    answers = []
    start = time.perf_counter()
    learn(*lessons[0])
    for row in range(1, len(lessons)):
        answers.append(predict(questions[row]))
        learn(*lessons[row])
    return answers, time.perf_counter() - start


def ensemble(X: Array, y: Array, seed: int) -> Run:
    model, rows = pydr.DREnsembleClassifier(random_state=seed), list(X[:, None])
    lessons = list(zip(rows, y[:, None], strict=True))
    answers, seconds = _test_then_train(model.predict, rows, model.partial_fit, lessons)
    return float(np.mean(np.concatenate(answers) == y[1:])), seconds


def forest(X: Array, y: Array, seed: int) -> Run:
    from river.forest import ARFClassifier

    model: Any = ARFClassifier(seed=seed)
    rows = [dict(enumerate(row)) for row in X.tolist()]
    lessons = list(zip(rows, y.tolist(), strict=True))
    answers, seconds = _test_then_train(model.predict_one, rows, model.learn_one, lessons)
    return float(np.mean(np.array(answers) == y[1:])), seconds


def wabbit(X: Array, y: Array, loss: str) -> Run:
    from vowpalwabbit import Workspace

    model = Workspace(quiet=True, loss_function=loss)
    rows = ["| " + " ".join(f"x{i}:{v:.7g}" for i, v in enumerate(row)) for row in X.tolist()]
    lessons = [(f"{2 * label - 1} {row}",) for label, row in zip(y.tolist(), rows, strict=True)]
    answers, seconds = _test_then_train(model.predict, rows, model.learn, lessons)
    model.finish()
    return float(np.mean((np.array(answers) > 0) == y[1:])), seconds
