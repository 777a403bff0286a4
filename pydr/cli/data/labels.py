"""From the target's cells to classes."""

import logging
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.tables import TableError
from pydr.tables.arrow import mapped
from pydr.tables.cells import clean, identity, is_missing

log = logging.getLogger(__name__)

Codes = NDArray[np.int32]

NO_CLASS = -1
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_FRACTION = re.compile(r"-?\d+(\.\d+|(\.\d+)?e-\d+)")
_BOOLEANS = {"False": False, "True": True}


class Labels:
    """Numbers each label as it first appears, after the classes of a model if there is one.

    The labels' type is known only after the last row, so rows carry these codes.
    """

    def __init__(self, known: NDArray[Any] | None = None):
        self._known = known
        self._kind = "U" if known is None else np.array(known.tolist()).dtype.kind
        #: Each label as it was first written.
        self.texts: list[str] = [] if known is None else list(map(str, known.tolist()))
        self._identities = list(map(identity, self.texts))
        self._code_of_identity = {text: code for code, text in enumerate(self._identities)}
        # A model may hold 1 and 1.0 as two texts, and each then keeps its own rows.
        self._code_of_text = {text: code for code, text in enumerate(self.texts)}

    def encode(self, cells: Any, decimal: str | None = ".") -> Codes:
        """`cells` are Arrow strings, from a file with this decimal mark."""
        return mapped(cells, lambda cell: self._code(clean(cell), decimal), np.int32)

    def _code(self, text: str, decimal: str | None) -> int:
        if text and text in self._code_of_text:
            return self._code_of_text[text]
        # NA, ? and None may be classes. A spreadsheet's error or a database's null is none.
        if is_missing(text) and text[:1] in "#\\":
            return NO_CLASS
        key = identity(text, decimal)
        if key not in self._code_of_identity:
            self._code_of_identity[key] = len(self.texts)
            self.texts.append(text)
            self._identities.append(key)
        elif _FRACTION.fullmatch(key):
            # As codes, 1.1 and 1.10 would differ.
            log.info("Took %r and %r for one class.", self.texts[self._code_of_identity[key]], text)
        self._code_of_text[text] = self._code_of_identity[key]
        return self._code_of_text[text]

    def values(self) -> list[Any]:
        """The label of each code. One that cannot take the type of a model's classes stays text."""
        if self._known is not None:
            new = range(len(self._known), len(self.texts))
            return [*self._known.tolist(), *(self._typed(code, self._kind) for code in new)]
        for kind in "ib":
            typed = [self._typed(code, kind) for code in range(len(self.texts))]
            if not any(isinstance(label, str) for label in typed):
                return typed
        are_numbers = all(_is_integer(key) or _FRACTION.fullmatch(key) for key in self._identities)
        return list(self._identities if are_numbers else self.texts)

    def _typed(self, code: int, kind: str) -> Any:
        key, text = self._identities[code], self.texts[code]
        if kind == "b":
            return _BOOLEANS.get(key, text)
        return int(key) if kind in "iuf" and _is_integer(key) else text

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


def _is_integer(text: str) -> bool:
    return _INTEGER.fullmatch(text) is not None and -(2**63) <= int(text) < 2**63
