"""What every kind of input file looks like to its reader."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pydr.tables.arrow import distinct, from_numbers, mapped, to_numbers, to_texts
from pydr.tables.cells import clean, folded, is_missing, is_plain_number
from pydr.tables.dates import DateColumn
from pydr.tables.errors import BadCell, CellFault
from pydr.tables.kinds import Kind, categories, kind_of_cells, kind_of_type
from pydr.tables.numbers import Notation

_BATCH_CELLS = 1 << 20
_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class ReadOptions:
    """What the reader already knows about a file. None means: find out."""

    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None
    #: Whether double quotes enclose cells. If not, they are ordinary characters.
    quotes: bool | None = None
    sheet: str | None = None
    #: The most threads that parse text.
    threads: int | None = None
    #: "dmy", "mdy" or "ymd", for dates such as 01/02/03.
    date_order: str | None = None
    #: Which half to take from an .npz file that holds a split.
    part: str = "train"
    #: Columns that were asked for by name. Finding one in a row marks it as the header.
    named_columns: tuple[str, ...] = ()
    #: The features of an earlier file that this one should have, with "" for one without a name.
    expected: Sequence[str] | None = None


class Batch(NamedTuple):
    """Consecutive rows.

    `features` is a SciPy CSR matrix for a sparse file, and otherwise a list of columns. Numbers are
    contiguous NumPy arrays of any numeric type, and dates float64 seconds since 1970, both with NaN
    for a missing value. Categories and `texts` are Arrow strings as the file has them, never null,
    and categories are dictionary-encoded.
    """

    features: Any
    texts: list[pa.Array]


class Table(ABC):
    """One file. Positions count from 0 here, and from 1 in all that users see."""

    #: How many of the last columns look like nothing but separators at the end of each row.
    padding = 0
    #: How many of the last columns label the rows. They can be asked for, but are no data.
    n_index = 0

    def __init__(self, name: str, width: int, header: Sequence[str] | None, options: ReadOptions):
        self.name, self.width, self.options = name, width, options
        self.names: Sequence[str] | None = None if header is None else _distinct_names(header)
        #: By position, the order for dates whose own column leaves it in doubt.
        self.earlier_date_orders: Mapping[int, str] = {}
        self._dates: dict[int, DateColumn] = {}
        self.notation = Notation(options.decimal or ".", groups=options.decimal is not None)

    @abstractmethod
    def _read(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[list[pa.Array]]:
        """Batches of at least one row. Text in the `typed` columns may come parsed or encoded."""

    def verify(self) -> None:  # noqa: B027
        """Check a compressed file to its end. Reading all of its rows does that too."""

    @property
    def data_width(self) -> int:
        return self.width - self.padding - self.n_index

    @property
    def batch_rows(self) -> int:
        return max(_BATCH_CELLS // max(self.width, 1), 256)

    @property
    def date_orders(self) -> dict[int, str]:
        """By position, the orders of day, month and year that reading has settled."""
        return {position: dates.order for position, dates in self._dates.items() if dates.order}

    def kinds(self, positions: Sequence[int]) -> dict[int, Kind]:
        """Judged by each column's first values. A column without any counts as numbers."""
        found: dict[int, Kind | None] = dict.fromkeys(positions)
        for columns in self._read(positions, {}):
            for position, column in zip(positions, columns, strict=True):
                found[position] = found[position] or _kind(column)
            if all(found.values()):
                break
        return {position: kind or Kind.NUMBER for position, kind in found.items()}

    def first_columns(self, positions: Sequence[int]) -> list[list[str]]:
        """The first cells of each, as text."""
        for columns in self._read(positions, {}) if positions else ():
            return [to_texts(column[:_SAMPLE_ROWS]).to_pylist() for column in columns]
        return [[] for _ in positions]

    def batches(self, features: Mapping[int, Kind], texts: Sequence[int] = ()) -> Iterator[Batch]:
        """Stream every row in the file's order."""
        positions = list(dict.fromkeys([*features, *texts]))
        numeric = [position for position, kind in features.items() if kind is Kind.NUMBER]
        readers: dict[int, Any] = {}
        n_rows = 0
        for columns in self._read(positions, {p: k for p, k in features.items() if p not in texts}):
            column_at = dict(zip(positions, columns, strict=True))
            if self.notation.decimal is None:
                written = [column_at[p] for p in numeric if column_at[p].type == pa.string()]
                self.notation.learn(distinct(column)[0] for column in written)
            typed = []
            for position, kind in features.items():
                column = column_at[position]
                if kind is Kind.NUMBER and column.type == pa.float64():
                    typed.append(to_numbers(column))
                    continue
                if position not in readers:
                    readers[position] = self._reader(position, kind, column)
                try:
                    typed.append(readers[position](column))
                except CellFault as fault:
                    cell = to_texts(column[fault.index : fault.index + 1])[0].as_py()
                    raise self._bad_cell(n_rows + fault.index + 1, position, cell, fault) from None
            yield Batch(typed, [to_texts(column_at[position]) for position in texts])
            n_rows += len(columns[0])

    def _reader(self, position: int, kind: Kind, first: pa.Array) -> Any:
        if kind is Kind.CATEGORY:
            return categories
        if kind is Kind.DATE:
            self._dates[position] = DateColumn(
                self.options.date_order,
                self.earlier_date_orders.get(position),
                lambda: (cells for [cells] in self._read([position], {})),
            )
            return self._dates[position].read
        if kind_of_type(first.type) is Kind.NUMBER:
            return _stored_numbers
        cells = distinct(to_texts(first[:_SAMPLE_ROWS]))[0]
        booleans = not any(is_plain_number(cell) and cell not in "01" for cell in cells)
        read = partial(self.notation.read, booleans=booleans)
        return lambda column: read(to_texts(column))

    def _bad_cell(self, row: int, position: int, cell: str, fault: CellFault) -> BadCell:
        self.verify()
        where = f"{self.name}, row {row}, {self.describe(position)}"
        return BadCell(
            f"{where}: {cell.strip(' ')[:80]!r} {fault.problem}", fault.setting, position
        )

    def column_name(self, position: int) -> str:
        return self.names[position] if self.names else positional_name(position)

    def describe(self, position: int) -> str:
        """A column as messages name it."""
        name, numbered = self.column_name(position), positional_name(position)
        return numbered if name == numbered else f"{numbered} ({name!r})"

    def positions_of(self, names: Sequence[str]) -> list[int | None]:
        """Where each name is. Letter case and stray spaces matter only if they must."""
        own = self.names or []
        exact = {name: position for position, name in enumerate(own)}
        if all(name in exact for name in names):
            return [exact[name] for name in names]
        spellings = Counter(map(folded, own))
        taken = set(names)
        loose = {
            folded(name): position
            for name, position in exact.items()
            if spellings[folded(name)] == 1 and name not in taken
        }
        return [exact.get(name, loose.get(folded(name))) for name in names]


def positional_name(position: int) -> str:
    return f"column {position + 1}"


def _kind(column: pa.Array) -> Kind | None:
    if stored := kind_of_type(column.type):
        return stored
    texts = to_texts(column)
    with suppress(pa.ArrowInvalid):
        texts[:8].cast(pa.float64())  # A cast is slow to fail on every cell.
        if not np.isnan(to_numbers(texts[:_SAMPLE_ROWS].cast(pa.float64()))).any():
            return Kind.NUMBER
    present = np.flatnonzero(~mapped(texts, is_missing, bool))[:_SAMPLE_ROWS]
    return kind_of_cells(texts.take(from_numbers(present)).to_pylist())


def _stored_numbers(column: pa.Array) -> Any:
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string())  # Arrow's direct cast does not round correctly.
    is_native = pa.types.is_integer(column.type) or column.type == pa.float32()
    return to_numbers(column if is_native else column.cast(pa.float64()))


def _distinct_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(header):
        name = written = clean(cell) or positional_name(position)
        while name in names:
            repeats[written] += 1
            name = f"{written} ({repeats[written] + 1})"
        names[name] = None
    return list(names)
