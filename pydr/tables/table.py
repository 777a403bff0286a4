"""What every kind of input file looks like to the rest of the package."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pydr._wording import LISTED, counted, listing
from pydr.tables.cells import clean, folded, is_text

Matrix = NDArray[np.float64]


class TableError(ValueError):
    """A file cannot be read as asked. The message names the cause and the fix."""


@dataclass(frozen=True)
class ReadOptions:
    """What the user, or a model, already knows about a file. None means: find out."""

    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str = "utf-8"
    #: Columns that were asked for by name. Finding one in a row marks it as the header.
    named_columns: tuple[str, ...] = ()
    #: A model's feature names, empty if it has none. None while there is no model.
    model_features: tuple[str, ...] | None = None
    #: Which half to take from an .npz file that holds a split.
    part: str = "train"


class Batch(NamedTuple):
    """Consecutive rows: the features, and each column that was asked for as text."""

    values: Matrix
    texts: list[list[str]]


class Table(ABC):
    """One file. Positions count from 0 here, and from 1 in all that users see."""

    def __init__(self, name: str, width: int, header: Sequence[str] | None, padding: int = 0):
        self.name = name
        self.width = width
        self.names = None if header is None else _distinct_names(header)
        #: How many of the last columns look like nothing but separators at the end of each row.
        self.padding = padding

    @abstractmethod
    def batches(self, features: Sequence[int], texts: Sequence[int]) -> Iterator[Batch]:
        """Stream every row in the file's order, with NaN for a missing value."""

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
        spellings = Counter(map(folded, own))
        taken = set(names)
        loose = {
            folded(name): position
            for name, position in exact.items()
            if spellings[folded(name)] == 1 and name not in taken
        }
        return [exact.get(name, loose.get(folded(name))) for name in names]

    def find(self, column: str, option: str) -> int:
        """The column that the user gave to `option`: a name, or else a position."""
        [position] = self.positions_of([column])
        if position is not None:
            return position
        if column.isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        choices = f"one of {listing(self.names)}, or " if self.names else ""
        raise TableError(
            f"{self.name} has no column {column!r}{'' if self.names else ' and no header'}. "
            f"Give {option} {choices}a position from 1 to {self.width - self.padding}."
        )


class NotANumber(TableError):
    """Text in a feature. `row` counts from 1, and `cells` are all of that row's."""

    def __init__(
        self, table: Table, row: int, position: int, cells: Sequence[str | None], advice: str = ""
    ):
        cell = cells[position] or ""
        super().__init__(
            f"{table.name}, row {row}, {table.describe(position)}: {cell[:80]!r} "
            f"is not a number. {advice}Correct the cell or empty it."
        )
        self._texts = {position} | {p for p, cell in enumerate(cells) if is_text(cell or "")}
        self._position = position

    def with_ways_out(self, features: Sequence[int]) -> TableError:
        """For a new model, whose columns are still to choose. It names all that hold text."""
        column = self._position + 1
        message = (
            f"{self} If the column is no feature, leave it out with --drop {column}, or make it "
            f"the class with --target {column}."
        )
        if others := [p + 1 for p in features if p in self._texts and p != self._position]:
            drops = " ".join(f"--drop {other}" for other in others[:LISTED])
            message += f" The row has text in {counted(len(others), 'more feature')}: {drops}"
            message += "." if len(others) <= LISTED else " and so on."
        return TableError(message)


def positional_name(position: int) -> str:
    return f"column {position + 1}"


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
