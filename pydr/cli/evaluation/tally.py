"""What an evaluation counts."""

import time
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr.cli.data.labels import Codes
from pydr.cli.data.values import Values
from pydr.cli.evaluation.sample import ProbabilitySample
from pydr.cli.models import Model

#: Past this, a row's probabilities take far longer than its prediction, and are left out.
MOST_CLASSES_WITH_LOSS = 10_000
#: The confusion matrix and the ranking of rows grow with the square of the classes.
MOST_CLASSES_COMPARED = 1_000
# As scikit-learn has it, so that a probability of 0 has a finite loss.
_LEAST_PROBABILITY = np.finfo(float).eps


class Tally:
    """Classes go by their codes, which are places in `labels`."""

    def __init__(self, method: str, protocol: str, labels: list[Any], majority: int):
        self.method, self.protocol = method, protocol
        #: Those that the models may know come first. Test rows can add others.
        self.labels = labels
        #: The largest class of the training rows.
        self.majority = majority
        #: Rows for each pair of a true and a predicted class. Most pairs never occur.
        self.pairs: Counter[tuple[int, int]] = Counter()
        #: Spent on classifying alone.
        self.seconds = 0.0
        #: The sum over rows, or None without probabilities.
        self.loss: float | None = None
        self.sample = ProbabilitySample()
        self._code_of = {label: code for code, label in enumerate(labels)}

    def add(self, model: Model, values: Values, actual: Codes) -> None:
        start = time.perf_counter()
        predicted = model.predict(values)
        self.add_predictions(model, actual, predicted, time.perf_counter() - start)
        n_known = len(self._code_of)
        if n_known > MOST_CLASSES_WITH_LOSS:
            return
        codes = self._codes(model)
        for rows, own in model.predict_proba(values):
            truth = actual[rows]
            # The last column stands for all classes that no model knows.
            probabilities = np.zeros((len(truth), n_known + 1))
            probabilities[:, codes] = own
            right = probabilities[np.arange(len(truth)), np.minimum(truth, n_known)]
            self.loss = (self.loss or 0.0) - float(np.log(right.clip(_LEAST_PROBABILITY)).sum())
            if max(n_known, len(self.labels)) <= MOST_CLASSES_COMPARED:
                self.sample.add(truth, probabilities)

    def add_predictions(
        self, model: Model, actual: Codes, predicted: NDArray[Any], seconds: float
    ) -> None:
        """`predicted` has places in the model's classes."""
        self.seconds += seconds
        self.pairs.update(zip(actual.tolist(), self._codes(model)[predicted].tolist(), strict=True))

    def in_label_order(self, codes: list[int]) -> list[int]:
        return sorted(codes, key=lambda c: (isinstance(self.labels[c], str), self.labels[c]))

    def _codes(self, model: Model) -> NDArray[Any]:
        return np.array([self._code_of[label] for label in model.classes.tolist()])
