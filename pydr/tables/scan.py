"""Streaming a table through DuckDB so that no odd cell or row passes unseen.

DuckDB is fastest when it parses numbers as it scans, but then a missing value and a word both
become NULL. So a scan runs that way up to the first NULL, and goes on with a slower query that
keeps each cell's text. A clean file never pays for the checks.
"""

import logging
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import duckdb
import numpy as np

from pydr.tables.arrow import Column, QueryError, fetch, stream
from pydr.tables.cells import MISSING
from pydr.tables.sql import list_of, literal, trimmed
from pydr.tables.table import Batch, Matrix, Table, TableError
from pydr.tables.wording import counted

log = logging.getLogger(__name__)


class Verdict(IntEnum):
    """What a query finds in a row. A verdict from 0 up is the index of a feature with text."""

    SOUND = -1
    EMPTY = -2
    MISSHAPEN = -3


@dataclass
class _Scan:
    features: Sequence[int]
    texts: Sequence[int]
    passed: int  # Rows of the source behind us, titles and empty rows included.
    careful: bool = False
    delivered: int = 0
    empty: int = 0


class ScannedTable(Table):
    """A table whose subclass gives a SQL source with the columns ``c0``, ``c1``, ..."""

    database: duckdb.DuckDBPyConnection
    rows_above_data = 0

    @abstractmethod
    def source(self) -> str: ...

    def number(self, position: int) -> str:
        return f"try_cast(c{position} AS DOUBLE)"

    def text(self, position: int) -> str:
        return f"c{position}"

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
        return self.not_a_number(row, position, str(cells[position]))

    def batches(self, features: Sequence[int], texts: Sequence[int]) -> Iterator[Batch]:
        scan = _Scan(features, texts, self.rows_above_data)
        while True:
            try:
                yield from self._resume(scan)
            except QueryError as error:
                self.recover(error)
            except _NeedsCareError:
                scan.careful = True
            else:
                break
        if scan.empty:
            log.info("%s: skipped %s.", self.name, counted(scan.empty, "empty row"))

    def _resume(self, scan: _Scan) -> Iterator[Batch]:
        query = self._careful_query(scan) if scan.careful else self._quick_query(scan)
        to_skip = scan.passed
        for verdicts, *columns in stream(self.database, query):
            start = min(to_skip, len(verdicts))
            to_skip -= start
            if start == len(verdicts):
                continue
            verdict = verdicts.numbers(np.int32)[start:]
            texts = [column.objects()[start:] for column in columns[: len(scan.texts)]]
            numbers = columns[len(scan.texts) :]
            if scan.careful:
                values = numbers[0].lists_as_rows(len(scan.features))[start:]
                batch = self._sound_rows(scan, Batch(values, texts), verdict)
            elif (verdict != Verdict.SOUND).any():
                raise _NeedsCareError
            else:
                batch = Batch(_complete_matrix(numbers, start, len(verdict)), texts)
            scan.passed += len(verdict)
            scan.delivered += len(batch.values)
            if len(batch.values):
                yield batch

    def _select(self, scan: _Scan, verdict: str, numbers: Sequence[str], source: str) -> str:
        texts = [f"coalesce({self.text(position)}, '')" for position in scan.texts]
        return f"SELECT {', '.join([f'({verdict})::INTEGER', *texts, *numbers])} FROM {source}"

    def _quick_query(self, scan: _Scan) -> str:
        misshapen = self.is_misshapen({*scan.features, *scan.texts})
        verdict = f"if({misshapen}, {Verdict.MISSHAPEN}, {Verdict.SOUND})"
        return self._select(scan, verdict, list(map(self.number, scan.features)), self.source())

    def _careful_query(self, scan: _Scan) -> str:
        misshapen = self.is_misshapen({*scan.features, *scan.texts})
        written = list_of(map(self.text, scan.features)) + "::VARCHAR[]"
        missing = ", ".join(map(literal, MISSING))
        is_word = (
            f"lambda cell, i: CASE WHEN numbers[i] IS NOT NULL OR cell IN ({missing}) THEN false "
            f"ELSE lower({trimmed('cell')}) NOT IN ({missing}) END"
        )
        verdict = f"""CASE
            WHEN list_count(numbers) = {len(scan.features)} AND NOT ({misshapen})
                THEN {Verdict.SOUND}
            WHEN CASE WHEN list_count(numbers) = 0 THEN {self.is_empty()} END THEN {Verdict.EMPTY}
            WHEN {misshapen} THEN {Verdict.MISSHAPEN}
            ELSE coalesce(
                list_position(list_transform({written}, {is_word}), true) - 1, {Verdict.SOUND})
            END"""
        numbers = list_of(map(self.number, scan.features))
        source = f"(SELECT *, {numbers}::DOUBLE[] AS numbers FROM {self.source()})"
        return self._select(scan, verdict, ["numbers"], source)

    def _sound_rows(self, scan: _Scan, batch: Batch, verdict: np.ndarray) -> Batch:
        sound = verdict == Verdict.SOUND
        if sound.all():
            return batch
        faults = np.flatnonzero(~sound & (verdict != Verdict.EMPTY))
        if faults.size:
            at = int(faults[0])
            row = scan.delivered + int(sound[:at].sum()) + 1
            position = scan.features[verdict[at]] if verdict[at] >= 0 else None
            query = f"SELECT COLUMNS(*)::VARCHAR FROM {self.source()} LIMIT 1 OFFSET "
            [cells] = fetch(self.database, query + str(scan.passed + at))
            raise self.bad_row(row, cells, position)
        kept = np.flatnonzero(sound).tolist()
        scan.empty += len(sound) - len(kept)
        return Batch(batch.values[sound], [[texts[row] for row in kept] for texts in batch.texts])


class _NeedsCareError(Exception):
    """The quick query met something that it cannot judge."""


def _complete_matrix(columns: Sequence[Column], start: int, n_rows: int) -> Matrix:
    # Column order, so that each column is one plain copy.
    values = np.empty((n_rows, len(columns)), order="F")
    for index, column in enumerate(columns):
        if (column.nulls() >= start).any():
            raise _NeedsCareError
        values[:, index] = column.numbers()[start:]
    return values
