"""From a category's cells to its levels. Columns come and go dictionary-encoded."""

import logging
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.cli.models import Model
from pydr.tables import Table, TableError
from pydr.tables.arrow import from_numbers, from_texts, to_numbers
from pydr.tables.cells import STRAY, identity, is_missing, is_number
from pydr.tables.kinds import NO_LEVELS, is_value

log = logging.getLogger(__name__)

_JUDGED_CELLS = 1000
_ASCII_STRAY = "".join(filter(str.isascii, STRAY))


class NewLevels:
    """For a model that has yet to learn: a level is a cell without its stray spaces."""

    _are_numbers: bool | None = None

    def read(self, table: Table, position: int, column: pa.Array) -> pa.Array:
        cells: list[str] = column.dictionary.to_pylist()
        if self._are_numbers is None:
            self._are_numbers = _all_numbers(cells)
        decimal = table.notation.decimal
        levels = from_texts([_level(cell, self._are_numbers, decimal) for cell in cells])
        return pa.DictionaryArray.from_arrays(column.indices, levels, safe=False)

    def conclude(self, table: Table, position: int) -> None:
        pass


@dataclass
class _FileCounts:
    values: int = 0
    unseen: int = 0
    examples: list[str] = field(default_factory=list)


class KnownLevels:
    """For a model's category. A cell that it does not know may be a level spelt in another way."""

    def __init__(self, model: Model, feature: int):
        self._model, self._feature = model, feature
        self._counts = _FileCounts()

    def read(self, table: Table, position: int, column: pa.Array) -> pa.Array:
        levels, counts = column.dictionary, self._counts
        known = self._model.core.knows(self._feature, levels)
        if not counts.values and not known.any():
            self._check_kind(table, position, levels[:_JUDGED_CELLS].to_pylist())
        counts.values += len(column)
        if known.all():
            return column
        codes = to_numbers(column.indices)
        if len(suspects := self._worth_respelling(levels, np.flatnonzero(~known))):
            cells = levels.take(from_numbers(suspects)).to_pylist()
            respelt = [self._respelt(cell, table.notation.decimal) for cell in cells]
            places = np.arange(len(levels), dtype=np.int32)
            places[suspects] = len(levels) + np.arange(len(suspects))
            added, is_absent = from_texts(respelt), np.array([level is None for level in respelt])
            codes, levels = places[codes], pa.concat_arrays([levels, added])
            counts.values -= int(np.append(np.zeros_like(known), is_absent)[codes].sum())
            known = np.append(known, is_absent | self._model.core.knows(self._feature, added))
        unseen = codes[~known[codes]]
        counts.unseen += len(unseen)
        if not counts.examples:
            counts.examples = levels.take(from_numbers(np.unique(unseen)[:3])).to_pylist()
        return pa.DictionaryArray.from_arrays(from_numbers(codes), levels, safe=False)

    def conclude(self, table: Table, position: int) -> None:
        counts, self._counts = self._counts, _FileCounts()
        # Names and ids seldom repeated in training either.
        if 2 * counts.unseen > counts.values and self._levels_repeat():
            log.warning(
                "%s: %s has values that the model never saw in %s of %s rows, such as %s. "
                "Its commonest were %s.",
                table.name,
                table.describe(position),
                f"{counts.unseen:,}",
                f"{counts.values:,}",
                listing(counts.examples),
                listing(self._texts[:3]),
            )

    def _worth_respelling(self, levels: pa.Array, unknown: NDArray[Any]) -> Any:
        """Every id is unknown, and Arrow rules most of them out far faster than Python."""
        if len(unknown) < max(len(self._texts) // 20, _JUDGED_CELLS) or self._are_numbers:
            return unknown
        import pyarrow.compute as pc

        cells = levels if len(unknown) == len(levels) else levels.take(from_numbers(unknown))
        is_plain = pc.and_(
            pc.string_is_ascii(cells), pc.equal(cells, pc.ascii_trim(cells, _ASCII_STRAY))
        )
        is_spelling = pc.is_in(pc.ascii_lower(cells), self._spellings)
        return unknown[~to_numbers(pc.and_not(is_plain, is_spelling).cast(pa.uint8())).view(bool)]

    def _respelt(self, cell: str, decimal: str | None) -> str | None:
        level = _level(cell, self._are_numbers, decimal)
        if level is None:
            return None
        key = _spelling(level)
        if key not in self._by_spelling and self._are_numbers:
            key = key.lstrip("0")  # A data frame has read 007 as 7.
        return self._by_spelling.get(key, level)

    def _check_kind(self, table: Table, position: int, cells: list[str]) -> None:
        cells = [cell for cell in cells if not is_missing(cell)]
        if not (cells and all(map(is_value, cells)) and self._levels_repeat()):
            return
        if not any(map(is_value, self._texts)):
            raise TableError(
                f"{table.name}: {table.describe(position)} holds values such as "
                f"{listing(cells[:3])}, but the model learnt it as a category of words, such as "
                f"{listing(self._texts[:3])}. Give the column as it was in training."
            )

    def _levels_repeat(self) -> bool:
        named = sum(rows for text, rows in self._levels if text is not None)
        return 2 * named > sum(rows for _, rows in self._levels)

    @cached_property
    def _levels(self) -> list[tuple[str | None, int]]:
        return list(self._model.core.levels(self._feature))

    @cached_property
    def _texts(self) -> list[str]:
        """The commonest first."""
        return [text for text, _ in self._levels if text is not None]

    @cached_property
    def _are_numbers(self) -> bool:
        return bool(_all_numbers(self._texts))

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        spelt = identity if self._are_numbers else str
        return {_spelling(spelt(text)): text for text in reversed(self._texts)}

    @cached_property
    def _spellings(self) -> pa.Array:
        return from_texts([*self._by_spelling, *NO_LEVELS])


def _all_numbers(cells: list[str]) -> bool | None:
    present = [cell for cell in cells[:_JUDGED_CELLS] if not is_missing(cell)]
    return all(map(is_number, present)) if present else None


def _level(cell: str, are_numbers: bool | None, decimal: str | None) -> str | None:
    """As codes, 1 and 1.0 are one level, as they are in a data frame."""
    text = cell.strip(STRAY)
    if text.lower() in NO_LEVELS:
        return None
    return identity(text, decimal) if are_numbers else text


def _spelling(level: str) -> str:
    """Also with an ordinary space for a no-break one."""
    return unicodedata.normalize("NFKC", level.strip(STRAY)).casefold()
