"""Streaming a table through DuckDB so that no odd cell or row passes unseen.

DuckDB is fastest when it parses numbers as it scans, but then it can only give up at the first
surprise. So a scan runs that way while it can, and goes on with a slower query that keeps each
cell's text and gives a verdict on each row. A clean file never pays for the checks.
"""

import logging
from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from enum import IntEnum

import duckdb
import numpy as np
from numpy.typing import NDArray

from pydr._wording import counted
from pydr.tables.arrow import QueryError, as_matrix, fetch, stream
from pydr.tables.cells import MISSING
from pydr.tables.sql import list_of, literal, trimmed
from pydr.tables.table import Batch, NotANumber, Table, TableError

log = logging.getLogger(__name__)


class Verdict(IntEnum):
    """What the careful query finds in a row. From 0 up, it is the index of a feature with text."""

    SOUND = -1
    EMPTY = -2
    MISSHAPEN = -3


class ScannedTable(Table):
    """A table whose subclass gives SQL sources with the columns ``c0``, ``c1``, ..."""

    database: duckdb.DuckDBPyConnection
    rows_above_data = 0

    @abstractmethod
    def source(self) -> str:
        """Every row, those above the data too."""

    @abstractmethod
    def typed_source(self, features: Sequence[int], texts: Sequence[int]) -> str | None:
        """The data rows with numeric features, from a source that fails at anything odd."""

    def number(self, position: int) -> str:
        return f"try_cast(c{position} AS DOUBLE)"

    def text(self, position: int) -> str:
        return f"coalesce(c{position}, '')"

    def is_empty(self) -> str:
        """A condition on a row."""
        return "false"

    def is_misshapen(self, used: set[int]) -> str:
        """A condition on a row."""
        return "false"

    def recover(self, error: QueryError) -> None:
        """Change `source` so that the scan can go on, or raise."""
        raise TableError(f"Cannot read {self.name}: {error.cause}.") from error

    def bad_row(self, row: int, cells: Sequence[str | None], position: int | None) -> TableError:
        """The error for text at `position`, or for the row's shape."""
        assert position is not None
        return NotANumber(self, row, position, cells)

    def batches(self, features: Sequence[int], texts: Sequence[int]) -> Iterator[Batch]:
        delivered = yield from self._quickly(features, texts)
        if delivered is not None:
            yield from self._carefully(features, texts, delivered)

    def _quickly(
        self, features: Sequence[int], texts: Sequence[int]
    ) -> Generator[Batch, None, int | None]:
        """Returns how many rows it delivered before it gave up, or None if it did not."""
        source = self.typed_source(features, texts) if features else None
        if source is None:
            return 0
        selected = [*map(self.text, texts), *(f"c{position}::DOUBLE" for position in features)]
        delivered = 0
        try:
            for columns in stream(self.database, f"SELECT {', '.join(selected)} FROM {source}"):
                values = as_matrix(columns[len(texts) :])
                if np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any():
                    return delivered  # That may be an empty row.
                yield Batch(values, [column.objects() for column in columns[: len(texts)]])
                delivered += len(values)
        except QueryError as error:
            if error.is_interruption:
                raise
            return delivered
        return None

    def _carefully(
        self, features: Sequence[int], texts: Sequence[int], delivered: int
    ) -> Iterator[Batch]:
        passed, n_empty = self.rows_above_data + delivered, 0
        while True:
            try:
                for batch, verdicts in self._judged(features, texts, passed):
                    self._refuse_faults(verdicts, features, passed, n_empty)
                    sound = np.flatnonzero(verdicts == Verdict.SOUND)
                    passed += len(verdicts)
                    n_empty += len(verdicts) - len(sound)
                    if len(sound):
                        yield batch if len(sound) == len(verdicts) else _taken(batch, sound)
                break
            except QueryError as error:
                self.recover(error)
        if n_empty:
            log.info("%s: skipped %s.", self.name, counted(n_empty, "empty row"))

    def _judged(
        self, features: Sequence[int], texts: Sequence[int], to_skip: int
    ) -> Iterator[tuple[Batch, NDArray[np.int32]]]:
        query = self._careful_query(features, texts)
        for verdicts, numbers, *written in stream(self.database, query):
            start, to_skip = to_skip, max(to_skip - len(verdicts), 0)
            if start < len(verdicts):
                values = numbers.lists_as_rows(len(features))[start:]
                batch = Batch(values, [column.objects()[start:] for column in written])
                yield batch, verdicts.numbers(np.int32)[start:]

    def _careful_query(self, features: Sequence[int], texts: Sequence[int]) -> str:
        misshapen = self.is_misshapen({*features, *texts})
        written = list_of(f"c{position}::VARCHAR" for position in features) + "::VARCHAR[]"
        missing = ", ".join(map(literal, MISSING))
        is_word = (
            f"lambda cell, i: CASE WHEN numbers[i] IS NOT NULL OR cell IN ({missing}) THEN false "
            f"ELSE lower({trimmed('cell')}) NOT IN ({missing}) END"
        )
        verdict = f"""CASE
            WHEN list_count(numbers) = {max(len(features), 1)} AND NOT ({misshapen})
                THEN {Verdict.SOUND}
            WHEN CASE WHEN list_count(numbers) = 0 THEN {self.is_empty()} END THEN {Verdict.EMPTY}
            WHEN {misshapen} THEN {Verdict.MISSHAPEN}
            ELSE coalesce(
                list_position(list_transform({written}, {is_word}), true) - 1, {Verdict.SOUND})
            END::INTEGER"""
        numbers = list_of(map(self.number, features))
        return (
            f"SELECT {', '.join([verdict, 'numbers', *map(self.text, texts)])} "
            f"FROM (SELECT *, {numbers}::DOUBLE[] AS numbers FROM {self.source()})"
        )

    def _refuse_faults(
        self, verdicts: NDArray[np.int32], features: Sequence[int], passed: int, n_empty: int
    ) -> None:
        faults = np.flatnonzero((verdicts != Verdict.SOUND) & (verdicts != Verdict.EMPTY))
        if not faults.size:
            return
        at = int(faults[0])
        query = f"SELECT COLUMNS(*)::VARCHAR FROM {self.source()} LIMIT 1 OFFSET {passed + at}"
        [cells] = fetch(self.database, query)
        uncounted = self.rows_above_data + n_empty + int((verdicts[:at] == Verdict.EMPTY).sum())
        position = features[verdicts[at]] if verdicts[at] >= 0 else None
        raise self.bad_row(passed + at - uncounted + 1, cells, position)


def _taken(batch: Batch, rows: NDArray[np.intp]) -> Batch:
    return Batch(batch.values[rows], [[cells[row] for row in rows] for cells in batch.texts])
