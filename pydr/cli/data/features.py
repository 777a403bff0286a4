"""A table's features, in the form that a model takes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pydr.cli.data.levels import KnownLevels, NewLevels
from pydr.cli.data.schema import Schema
from pydr.cli.data.spelling import Spellings
from pydr.cli.data.values import Matrix, Mixed, Values
from pydr.cli.models import Model
from pydr.tables import Kind, Table, TableError

_DENSE_CELLS = 1 << 22


class FeatureBatch(NamedTuple):
    values: Values
    #: Arrow strings, for each column that was asked for as text.
    texts: list[Any]
    weights: Matrix | None = None


class FeatureReader:
    """Reads files for `model`, or if there is none, for a new model of `method`."""

    def __init__(self, schema: Schema, method: str, model: Model | None = None):
        self._kinds = schema.kinds or (Kind.NUMBER,) * schema.n_features
        self._is_mixed = bool(schema.kinds)
        self._takes_sparse = method == "ensemble"
        self.spellings = Spellings(model)
        self._levels = {
            feature: NewLevels() if model is None else KnownLevels(model, feature)
            for feature, kind in enumerate(schema.kinds)
            if kind is Kind.CATEGORY
        }

    def batches(
        self,
        table: Table,
        features: Sequence[int],
        texts: Sequence[int] = (),
        weight: int | None = None,
    ) -> Iterator[FeatureBatch]:
        """A cell that is not of its feature's kind is an error that names its row."""
        wanted = dict(zip(features, self._kinds, strict=True))
        if weight is not None:
            wanted[weight] = Kind.NUMBER
        n_rows = 0
        self.spellings.offer_to(table, features)
        for columns, written in table.batches(wanted, texts):
            weights = None
            if weight is not None:
                if isinstance(columns, list):
                    weights = np.array(columns.pop(), np.float64)
                else:
                    columns, weights = columns[:, :-1], columns[:, -1].toarray().ravel()
                _check_weights(table, weight, weights, written[0], n_rows)
                n_rows += len(weights)
            if isinstance(columns, list):
                yield FeatureBatch(self._joined(table, features, columns), written, weights)
            elif self._takes_sparse:
                yield FeatureBatch(columns, written, weights)
            else:
                yield from _made_dense(FeatureBatch(columns, written, weights))
        self.spellings.learn_from(table, features)
        for feature, levels in self._levels.items():
            levels.conclude(table, features[feature])

    def _joined(self, table: Table, features: Sequence[int], columns: list[Any]) -> Values:
        if not self._is_mixed:
            return np.array(columns, np.float64).T
        numbers = [column for f, column in enumerate(columns) if f not in self._levels]
        return Mixed(
            self._kinds,
            np.array(numbers, np.float64).reshape(-1, len(columns[0])).T,
            [levels.read(table, features[f], columns[f]) for f, levels in self._levels.items()],
        )


def _made_dense(batch: FeatureBatch) -> Iterator[FeatureBatch]:
    n_rows, n_features = batch.values.shape
    step = max(_DENSE_CELLS // n_features, 1)
    for start in range(0, n_rows, step):
        rows = slice(start, start + step)
        yield FeatureBatch(
            batch.values[rows].toarray(),
            [cells[rows] for cells in batch.texts],
            None if batch.weights is None else batch.weights[rows],
        )


def _check_weights(
    table: Table, position: int, weights: Matrix, labels: Any, rows_before: int
) -> None:
    """A row without a class is left out, and needs no weight."""
    for row in np.flatnonzero(~np.isfinite(weights) | (weights < 0)).tolist():
        if labels[row].as_py().strip():
            found = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
            raise TableError(
                f"{table.name}, row {rows_before + row + 1}, {table.describe(position)}: the "
                f"weight is {found}. Give each row a finite weight of 0 or more."
            )
