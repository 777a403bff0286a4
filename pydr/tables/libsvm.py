"""LIBSVM files, whose rows are sparse and may have millions of columns."""

import io
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from pydr.tables.arrow import from_numbers, to_texts
from pydr.tables.errors import TableError
from pydr.tables.kinds import Kind
from pydr.tables.sources import Source
from pydr.tables.table import Batch, ReadOptions, Table

log = logging.getLogger(__name__)

MOST_COLUMNS = 5_000_000
_BATCH_ROWS = 1 << 14
_LABEL = "label"
_FEATURE = re.compile(r"feature (\d+)", re.I | re.A)


@dataclass(frozen=True)
class IndexNames(Sequence[str]):
    """The names "feature 1", "feature 2" and so on, made when asked for: millions take seconds."""

    indices: range
    with_label: bool = False

    def __len__(self) -> int:
        return len(self.indices) + self.with_label

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return [self[each] for each in range(len(self))[position]]
        position = range(len(self))[position]
        return _LABEL if position == len(self.indices) else f"feature {self.indices[position]}"


class LibsvmTable(Table):
    """Columns are named by their indices, since two files need not use the same ones."""

    def __init__(self, source: Source, options: ReadOptions):
        matrix, self._labels = _load(source)
        expected = options.expected or ()
        known = _index_range(expected)
        first = min(int(matrix.indices.min(initial=1)), known.start if known else 1)
        end = max(matrix.shape[1], known.stop if known else first + len(expected))
        if end > MOST_COLUMNS:
            raise TableError(
                f"{source.name} has the index {end - 1:,}, and the limit is "
                f"{MOST_COLUMNS:,}. Number the features that occur from 1."
            )
        if expected and not known and first and matrix.shape[1] < end:
            log.info("%s: took the index 1 for the first feature.", source.name)
        matrix.resize(matrix.shape[0], end)
        self._matrix, self._indices = matrix[:, first:], range(first, end)
        super().__init__(source.name, end - first + 1, None, options)
        if known or not expected:
            self.names = IndexNames(self._indices, with_label=True)

    def positions_of(self, names: Sequence[str]) -> list[int | None]:
        if self.names is None:
            return [None] * len(names)
        if isinstance(names, IndexNames) and names == self.options.expected:
            start = self._indices.index(names.indices.start)
            return list(range(start, start + len(names)))
        return list(map(self._position_of, names))

    def _position_of(self, name: str) -> int | None:
        if (found := _FEATURE.fullmatch(name)) and int(found[1]) in self._indices:
            return self._indices.index(int(found[1]))
        return self.width - 1 if name.casefold() == _LABEL else None

    def _read(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[list[pa.Array]]:
        for start in range(0, len(self._labels), self.batch_rows):
            rows = slice(start, start + self.batch_rows)
            yield [self._column(rows, position) for position in positions]

    def _column(self, rows: slice, position: int) -> pa.Array:
        if position == self.width - 1:
            return from_numbers(self._labels[rows])
        return from_numbers(self._matrix[rows, position].toarray().ravel())

    def kinds(self, positions: Sequence[int]) -> dict[int, Kind]:
        return dict.fromkeys(positions, Kind.NUMBER)

    def batches(self, features: Mapping[int, Kind], texts: Sequence[int] = ()) -> Iterator[Batch]:
        if self.width - 1 in features or set(features.values()) != {Kind.NUMBER}:
            yield from super().batches(features, texts)
            return
        matrix = self._matrix[:, list(features)]
        for start in range(0, len(self._labels), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            yield Batch(matrix[rows], [to_texts(self._column(rows, p)) for p in texts])


def _load(source: Source) -> tuple[Any, Any]:
    from sklearn.datasets import load_svmlight_file

    text = b"".join(source.blocks())
    file = io.BytesIO(text)
    try:
        matrix, labels = load_svmlight_file(file, zero_based=True)
    except (ValueError, OverflowError) as error:
        line = text.count(b"\n", 0, file.tell())
        raise TableError(
            f"{source.name}, line {line}: {str(error)[:200].rstrip('.')}. Write each row of a "
            "LIBSVM file as one number for its class, and index:value pairs in rising order."
        ) from error
    return matrix, labels


def _index_range(names: Sequence[str]) -> range:
    """From the least index that the names have to the greatest. Empty if they have none."""
    if isinstance(names, IndexNames):
        return names.indices
    indices = [int(found[1]) for found in map(_FEATURE.fullmatch, filter(None, names)) if found]
    return range(min(indices), max(indices) + 1) if indices else range(0)
