"""How a file writes its numbers, and text read as numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pydr.tables.arrow import distinct, to_numbers
from pydr.tables.cells import BOOLEANS, GROUPED, bare, clean, is_missing, is_number, is_plain_number
from pydr.tables.errors import CellFault

_OTHER_MARK = {".": ",", ",": "."}
_LAST_MARK = re.compile(r".*([.,])")


@dataclass
class Notation:
    #: None until a number shows it.
    decimal: str | None = None
    #: Whether the other mark is known to stand between thousands. A lone 1,234 is no proof.
    groups: bool = False
    #: None unless the file is delimited text.
    delimiter: str | None = None
    #: That of the file that a model learnt from. It settles doubts in a file with its delimiter.
    earlier: "Notation | None" = None

    def learn(self, columns: Iterable[Collection[str]]) -> None:
        """Settle what the cells of some numeric columns show beyond doubt."""
        sure: Counter[str] = Counter()
        doubtful: dict[str, bool] = {}
        for cells in columns:
            numbers = [bare(cell) for cell in set(cells) if is_number(cell)]
            has_whole = any(number.lstrip("-+").isdigit() for number in numbers)
            for number in numbers:
                if not (last := _LAST_MARK.match(number)):
                    continue
                mark, grouped = last[1], GROUPED.fullmatch(number)
                if grouped and grouped["group"] == mark and is_plain_number(number):
                    likely = self._is_likely_decimal(mark, has_whole, number.endswith("0"))
                    doubtful[mark] = doubtful.get(mark, True) and likely
                    continue
                sure[_OTHER_MARK[mark] if grouped and grouped["group"] == mark else mark] += 1
                self.groups |= bool(grouped and grouped["group"] in _OTHER_MARK)
        earlier = (
            self.earlier if self.earlier and self.earlier.delimiter == self.delimiter else None
        )
        if self.decimal is None and sure:
            self.decimal = max(_OTHER_MARK, key=sure.__getitem__)
        elif self.decimal is None and doubtful and earlier:
            self.decimal = earlier.decimal
        elif self.decimal is None and list(doubtful.values()) == [True]:
            [self.decimal] = doubtful
        if earlier and earlier.decimal == self.decimal:
            self.groups |= earlier.groups

    def _is_likely_decimal(self, mark: str, beside_whole: bool, ends_in_zero: bool) -> bool:
        """Of the mark in 12.500. No program writes that and 950 as plain numbers of one column."""
        usual = "," if self.delimiter == ";" else "."
        is_odd = ends_in_zero or self.delimiter not in (",", None)
        return mark == usual and not (beside_whole and is_odd)

    def read(self, texts: pa.Array, booleans: bool) -> NDArray[Any]:
        """With `booleans`, true and false are 1 and 0."""
        import pyarrow.compute as pc

        if self.decimal == ".":
            with suppress(pa.ArrowInvalid):
                texts[:8].cast(pa.float64())  # A cast is slow to fail on every cell.
                return to_numbers(texts.cast(pa.float64()))
        fraction = rf"([{self.decimal}]\d+)?" if self.decimal else ""
        plain = pc.match_substring_regex(texts, rf"^ *-?\d+{fraction}([eE][-+]?\d+)? *$")
        is_plain = to_numbers(plain.cast(pa.uint8())).view(bool)
        values = np.empty(len(texts))
        digits = pc.replace_substring(pc.ascii_trim_whitespace(texts.filter(plain)), ",", ".")
        values[is_plain] = to_numbers(digits.cast(pa.float64()))
        cells, codes = distinct(texts.filter(pc.invert(plain)))
        others = [self._value(cell, booleans) for cell in cells]
        if None in others:
            code = others.index(None)
            index = np.flatnonzero(~is_plain)[np.argmax(codes == code)]
            raise CellFault(int(index), *self._problem(cells[code]))
        values[~is_plain] = np.array(others, float)[codes]
        return values

    def _value(self, cell: str, booleans: bool) -> float | None:
        text = bare(cell).lower()
        if is_missing(text):
            return np.nan
        if text in BOOLEANS:
            return BOOLEANS[text] if booleans else None
        grouped = GROUPED.fullmatch(text)
        if grouped and grouped["group"] != self.decimal:
            if is_plain_number(text) and not (self.decimal and self.groups):
                return None
            text = text.replace(grouped["group"], "")
        if not is_plain_number(text) or set(text) & set(_OTHER_MARK) - {self.decimal}:
            return None
        return float(text.replace(",", "."))

    def _problem(self, cell: str) -> tuple[str, str | None]:
        if GROUPED.fullmatch(bare(cell)) and is_plain_number(cell):
            return "is not a number beyond doubt: its mark may stand between thousands.", "decimal"
        cause = ""
        if cell.strip(" ") != clean(cell):
            cause = "It holds an invisible character. "
        elif is_number(cell):
            cause = "The other rows write their numbers in another way. "
        return f"is not a number. {cause}Correct the cell or empty it.", None
