"""Test rows' probabilities in bounded memory, for the figures that must sort them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pydr.cli.data.labels import Codes
from pydr.cli.data.values import Matrix

#: Up to this many probabilities, every row is kept.
MOST_CELLS = 1 << 23


class Scored(NamedTuple):
    actual: Codes
    probabilities: Matrix
    #: How many rows each stands for.
    weights: Matrix


class ProbabilitySample:
    """When it is full, it thins out the largest classes, so that a rare one keeps all its rows."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        #: A row stays while its random draw is below its class's rate.
        self._rates = np.ones(0)
        self._parts: list[tuple[NDArray[Any], ...]] = []
        self._n_cells = 0

    def add(self, actual: Codes, probabilities: Matrix) -> None:
        n_new = max(int(actual.max()) + 1 - len(self._rates), 0)
        self._rates = np.append(self._rates, np.ones(n_new))
        self._keep(actual, probabilities, self._random.random(len(actual)))
        while self._n_cells > MOST_CELLS:
            actual, probabilities, draws = self._joined()
            counts = np.bincount(actual, minlength=len(self._rates))
            self._rates[2 * counts > counts.max()] /= 2
            self._parts, self._n_cells = [], 0
            self._keep(actual, probabilities, draws)

    def scored(self) -> Scored | None:
        if not self._parts:
            return None
        actual, probabilities, _ = self._joined()
        return Scored(actual, probabilities, 1 / self._rates[actual])

    def _keep(self, actual: Codes, probabilities: Matrix, draws: Matrix) -> None:
        kept = draws < self._rates[actual]
        self._parts.append((actual[kept], probabilities[kept], draws[kept]))
        self._n_cells += int(kept.sum()) * probabilities.shape[1]

    def _joined(self) -> list[NDArray[Any]]:
        return [np.concatenate(parts) for parts in zip(*self._parts, strict=True)]
