"""What a column holds."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

import pyarrow as pa

from pydr.tables.arrow import to_texts
from pydr.tables.cells import MISSING, is_missing, is_number
from pydr.tables.dates import is_date

# Ticket codes may be three quarters numbers. Stray words are rarer than this, or few and repeated.
_LARGEST_STRAY_SHARE = 0.1
_MOST_STRAY_WORDS = 3
_MOST_NUMBERED_LEVELS = 10

#: A category's missing cells, in lower case. Among words, "none" is one like any other.
NO_LEVELS = MISSING - {"none"}
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


class Kind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    CATEGORY = "category"


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_missing(cell)


def kind_of_type(stored: pa.DataType) -> Kind | None:
    """None for text, whose cells must tell."""
    types = pa.types
    tests = (types.is_floating, types.is_integer, types.is_boolean, types.is_decimal)
    if any(test(stored) for test in tests):
        return Kind.NUMBER
    if types.is_timestamp(stored) or types.is_date(stored):
        return Kind.DATE
    return Kind.CATEGORY if types.is_dictionary(stored) else None


def kind_of_cells(cells: Iterable[str]) -> Kind | None:
    """None if all are missing. Stray words make no category, so reading them is an error."""
    counts = Counter(cell for cell in cells if not is_missing(cell))
    if not counts:
        return None
    for kind, fits in ((Kind.NUMBER, is_number), (Kind.DATE, is_date)):
        strays = Counter({cell: count for cell, count in counts.items() if not fits(cell)})
        share = strays.total() / counts.total()
        has_many_values = len(counts) - len(strays) > _MOST_NUMBERED_LEVELS
        if share <= _LARGEST_STRAY_SHARE or (
            len(strays) <= _MOST_STRAY_WORDS and (share <= 0.5 or has_many_values)
        ):
            return kind
    return Kind.CATEGORY


def categories(column: pa.Array) -> pa.Array:
    """The cells as text, dictionary-encoded."""
    is_ready = column.type == CODED_TEXT and not (column.null_count or column.dictionary.null_count)
    # A Parquet file repeats the levels of a whole row group with each batch.
    if is_ready and len(column.dictionary) <= len(column):
        return column
    return to_texts(column).dictionary_encode()
