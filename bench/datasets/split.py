"""Labelled rows, divided into a training and a test part."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split
from sklearn.utils import gen_batches

from bench.case import SEED

Array = NDArray[Any]


def blocks(rows: int) -> Iterator[slice]:
    """Making data in blocks keeps its scratch from dwarfing the model in a flame graph."""
    yield from gen_batches(rows, 2_000)


@dataclass(frozen=True)
class Split:
    X_train: Array
    y_train: Array
    X_test: Array
    y_test: Array

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as file:
            return cls(file["X_train"], file["y_train"], file["X_test"], file["y_test"])

    @classmethod
    def at_random(cls, X: Array, y: Array) -> Self:
        """70% of the rows for training, stratified where every class is large enough."""
        counts = np.unique(y, return_counts=True)[1]
        X_train, X_test, y_train, y_test = train_test_split(
            X, y, test_size=0.3, random_state=SEED, stratify=y if counts.min() >= 4 else None
        )
        return cls(X_train, y_train, X_test, y_test)

    def as_doubles(self) -> Self:
        X_train, X_test = (np.ascontiguousarray(X, float) for X in (self.X_train, self.X_test))
        return replace(self, X_train=X_train, X_test=X_test)

    def first(self, rows: int) -> Self:
        return replace(self, X_train=self.X_train[:rows], y_train=self.y_train[:rows])

    def sample(self, rows: int) -> Self:
        """At most `rows` rows of each part, drawn at random since files may be sorted by class."""
        rng = np.random.default_rng(SEED)
        train, test = (np.sort(rng.permutation(len(y))[:rows]) for y in (self.y_train, self.y_test))
        X_train, X_test = self.X_train.take(train, axis=0), self.X_test.take(test, axis=0)
        return type(self)(X_train, self.y_train[train], X_test, self.y_test[test])

    def shape(self) -> dict[str, int]:
        return {
            "rows": len(self.y_train),
            "test_rows": len(self.y_test),
            "features": self.X_train.shape[1],
            "classes": len(np.unique(self.y_train)),
        }
