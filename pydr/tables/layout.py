"""Where the table sits in a text file: title rows and the header.

DuckDB's own guess is not used here. It takes a first row with one odd cell for a header, and
ragged first rows for titles, and either would drop data in silence.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite

from pydr.tables.cells import (
    clean,
    folded,
    is_missing,
    is_number,
    is_plain_number,
    is_text,
    to_number,
)
from pydr.tables.table import ReadOptions, TableError

Row = Sequence[str]

_USUAL_TARGETS = ("class", "label", "target")
# Fewer numbers than these fall into order, or into even steps, by chance.
_FEWEST_IN_EVEN_STEPS = 4
_FEWEST_IN_ORDER = 8


@dataclass(frozen=True)
class Layout:
    width: int
    padding: int
    titles: list[Row]
    header: list[str] | None
    #: The index of the first row after the titles and the header.
    start: int


def find_layout(name: str, rows: Sequence[Row], options: ReadOptions) -> Layout:
    """Judge from the first rows of a file, of which at least one is not blank."""
    filled = {index: row for index, row in enumerate(rows) if _filled_width(row)}
    width = usual_width(rows)
    body = [row for row in filled.values() if len(row) == width]
    numeric = _numeric_columns(body[len(body) // 2 :])

    def holds_data(row: Row) -> bool:
        numbers = sum(is_number(row[column]) for column in numeric if column < len(row))
        return 2 * numbers >= max(len(numeric), 1)

    first_data = next(
        (index for index, row in filled.items() if len(row) >= width and holds_data(row)), None
    )
    above = {i: row for i, row in filled.items() if first_data is None or i < first_data}
    header_at = None if options.header is False else _row_of_names(above, width)
    if header_at is not None:
        start = header_at + 1
    else:
        start = next(
            (i for i, row in filled.items() if holds_data(row) or not _is_title(row, width)),
            len(rows),
        )
        below = [row for index, row in filled.items() if index > start and len(row) == width]
        guessed = start < len(rows) and _is_header_of_numbers(rows[start], below, options)
        if start < len(rows) and (guessed if options.header is None else options.header):
            header_at, start = start, start + 1

    titles = [row for index, row in filled.items() if index < start and index != header_at]
    used = max((min(_filled_width(row), width) for row in rows[start:]), default=0)
    if header_at is None:
        return Layout(width, width - max(used, 1), titles, None, start)
    header = list(rows[header_at][: _filled_width(rows[header_at])])
    if len(header) > width:
        raise TableError(
            f"The header of {name} has {len(header)} names, but its rows have {width} cells. "
            "Make them agree."
        )
    if len(rows[header_at]) == width - 1 and used == width:
        header.insert(0, "")
    padding = width - max(used, len(header))
    return Layout(width, padding, titles, header + [""] * (width - len(header)), start)


def usual_width(rows: Sequence[Row]) -> int:
    """How many cells most rows of numbers have."""
    filled = [row for row in rows if _filled_width(row)]
    widths = Counter(map(len, [row for row in filled if any(map(is_number, row))] or filled))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _filled_width(row: Row) -> int:
    return next((end for end in range(len(row), 0, -1) if clean(row[end - 1])), 0)


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    return [
        position
        for position, cells in enumerate(zip(*rows, strict=True))
        if sum(map(is_number, cells)) > sum(map(is_text, cells))
    ]


def _row_of_names(rows: dict[int, Row], width: int) -> int | None:
    """Of the rows above the data, the one with most names: not a title, groups or units."""
    names = {index: len(set(filter(is_text, row))) for index, row in rows.items()}
    candidates = [
        index
        for index, row in rows.items()
        if len(row) >= width - 1 and 2 * sum(map(is_text, row)) > width
    ]
    return max(
        candidates,
        key=lambda index: (_filled_width(rows[index]) <= width, names[index]),
        default=None,
    )


def _is_title(row: Row, width: int) -> bool:
    return (len(row) < width or _filled_width(row) == 1) and not is_missing(row[0])


def _is_header_of_numbers(row: Row, below: Sequence[Row], options: ReadOptions) -> bool:
    """Whether a row such as ``0,1,2,3`` or ``400,410,420,class`` names the columns."""
    if options.model_features and set(options.model_features) <= set(map(clean, row)):
        return True
    words = {position: clean(cell) for position, cell in enumerate(row) if is_text(cell)}
    columns = dict(enumerate(zip(*below, strict=True)))
    if any(word in map(clean, columns.get(position, ())) for position, word in words.items()):
        return False
    known = {*map(folded, options.named_columns), *_USUAL_TARGETS}
    if known & set(map(folded, words.values())):
        return True
    if options.model_features is not None or not below:
        return False
    if all(cell in columns[position] for position, cell in enumerate(row[: len(columns)])):
        return False  # As with 1,2,3,4,5 among answers on a scale of five.
    steps = _steps(row)
    if not _in_order(steps):
        return False
    n_numbers = len(steps) + 1
    if n_numbers >= _FEWEST_IN_EVEN_STEPS and _even(steps):
        return not any(_even(_steps(other)) for other in below[:2])
    return n_numbers >= _FEWEST_IN_ORDER and not any(_in_order(_steps(other)) for other in below)


def _steps(row: Row) -> list[float]:
    return [b - a for a, b in pairwise(map(to_number, filter(is_plain_number, row)))]


def _in_order(steps: Sequence[float]) -> bool:
    return bool(steps) and all(map(isfinite, steps)) and (min(steps) > 0 or max(steps) < 0)


def _even(steps: Sequence[float]) -> bool:
    return _in_order(steps) and max(steps) - min(steps) <= 1e-6 * abs(steps[0])
