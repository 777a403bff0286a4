"""From the target's cells to classes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.tables.cells import clean
from pydr.tables.table import TableError

Codes = NDArray[np.int32]

NO_CLASS = -1
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_ZERO_FRACTION = re.compile(r"(?<=[0-9])\.0+$")


class Labels:
    """Numbers each label as it first appears, after the classes of a model if there is one.

    Whether labels are integers is known only after the last row, so rows carry these codes.
    """

    def __init__(self, known: NDArray[Any] | None = None):
        self._known = known
        self._kind = "U" if known is None else np.array(known.tolist()).dtype.kind
        self.texts: list[str] = [] if known is None else list(map(str, known.tolist()))
        self._code_of_key = {self._key(text): code for code, text in enumerate(self.texts)}
        self._code_of_key[""] = NO_CLASS
        self._code_of_cell = {text: code for code, text in enumerate(self.texts) if text}

    def _key(self, cell: str) -> str:
        """To a model of numbers 1.0 is 1, and to a model of booleans TRUE is True."""
        text = clean(cell)
        if self._kind == "b":
            return text.lower()
        return _ZERO_FRACTION.sub("", text) if self._kind in "iuf" else text

    def encode(self, cells: Sequence[str]) -> Codes:
        for cell in dict.fromkeys(cells):
            if cell not in self._code_of_cell:
                key = self._key(cell)
                if key not in self._code_of_key:
                    self._code_of_key[key] = len(self.texts)
                    self.texts.append(key)
                self._code_of_cell[cell] = self._code_of_key[key]
        return np.fromiter(map(self._code_of_cell.__getitem__, cells), np.int32, len(cells))

    def values(self) -> list[Any]:
        """The label of each code. One that cannot take the type of a model's classes stays text."""
        if self._known is None:
            integers = all(map(_is_plain_integer, self.texts))
            return list(map(int, self.texts)) if integers else list(self.texts)
        return [*self._known.tolist(), *map(self._typed, self.texts[len(self._known) :])]

    def _typed(self, text: str) -> Any:
        if self._kind == "b":
            return {"true": True, "false": False}.get(text, text)
        return int(text) if self._kind in "iuf" and _is_plain_integer(text) else text

    def classes(self) -> NDArray[Any]:
        """The label of each code, all of one type, for learning."""
        values = self.values()
        texts = [value for value in values if isinstance(value, str)]
        if 0 < len(texts) < len(values):
            raise TableError(
                f"The model's classes are {'booleans' if self._kind == 'b' else 'integers'}, so it "
                f"cannot learn {listing(texts)}. Correct the labels, or train a new model on all "
                "the files together."
            )
        # An array of NumPy's own strings gives every row the room of the longest.
        return np.array(values, object if texts else None)


def _is_plain_integer(text: str) -> bool:
    return _PLAIN_INTEGER.fullmatch(text) is not None and -(2**63) <= int(text) < 2**63
