"""How a text file writes its numbers, and the SQL that reads them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pydr.tables.cells import (
    GROUPED,
    MINUS_SIGN,
    bare,
    is_boolean,
    is_number,
    is_plain_number,
)
from pydr.tables.sql import literal, trimmed

_OTHER_MARK = {".": ",", ",": "."}
_FRACTION = re.compile(r".*([.,])\d+(e[-+]?\d+)?", re.I)


@dataclass(frozen=True)
class Notation:
    #: None while the file has shown only whole numbers: then either mark is a decimal one.
    decimal: str | None
    #: The mark between thousands. A lone 1,234 is no proof of one.
    group: str | None
    has_minus_signs: bool
    #: The columns of true and false.
    booleans: frozenset[int]

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], delimiter: str, given: str | None) -> Self:
        """Judge from a file's first rows, and the decimal mark that the user has `given`."""
        cells = set(filter(is_number, {cell for row in rows for cell in row}))
        numbers = sorted(map(bare, cells))
        decimal = given or _decimal_mark(numbers, delimiter)
        groups = (GROUPED.fullmatch(number) for number in numbers if not is_plain_number(number))
        proven = (match["group"] for match in groups if match and match["group"] != decimal)
        return cls(
            decimal,
            next(proven, _OTHER_MARK[given] if given else None),
            any(MINUS_SIGN in cell for cell in cells),
            _boolean_columns(rows, cells),
        )

    def column_type(self, position: int) -> str:
        return "BOOLEAN" if position in self.booleans else "DOUBLE"

    def number(self, position: int) -> str:
        """The value of a column's text, or NULL."""
        cell = f"c{position}"
        if position in self.booleans:
            return f"try_cast({trimmed(cell)} AS BOOLEAN)::DOUBLE"
        if self.has_minus_signs:
            cell = f"replace({cell}, '{MINUS_SIGN}', '-')"
        if self.group:
            grouped = literal(rf"\s*[-+]?[1-9]\d{{0,2}}([{self.group}]\d{{3}})+([.,]\d+)?\s*")
            without = f"replace({cell}, {literal(self.group)}, '')"
            cell = f"if(regexp_full_match({cell}, {grouped}), {without}, {cell})"
        if self.decimal == ",":
            # A point may then group thousands, so it must not pass for a decimal mark.
            cell = f"replace({cell}, '.', '!')"
        if self.decimal != ".":
            cell = f"replace({cell}, ',', '.')"
        return f"try_cast({cell} AS DOUBLE)"


def _boolean_columns(rows: Sequence[Sequence[str]], numbers: set[str]) -> frozenset[int]:
    booleans = set(filter(is_boolean, numbers))

    def holding(cells: set[str]) -> frozenset[int]:
        return frozenset(i for row in rows for i, cell in enumerate(row) if cell in cells)

    return holding(booleans) - holding(numbers - booleans)


def _decimal_mark(numbers: Sequence[str], delimiter: str) -> str | None:
    sure: Counter[str] = Counter()
    doubtful: Counter[str] = Counter()
    for number in numbers:
        if fraction := _FRACTION.fullmatch(number):
            grouped = GROUPED.fullmatch(number)
            if not grouped or grouped["group"] != fraction[1]:
                sure[fraction[1]] += 1
            elif is_plain_number(number):
                doubtful[fraction[1]] += 1
    # 1,234 may be a thousand and more, except where semicolons stand in for commas.
    votes = sure or (doubtful if delimiter == ";" else Counter("."))
    if not votes:
        return None
    return "," if votes[","] > votes["."] else "."
