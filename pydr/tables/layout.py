"""Where the table sits among the rows of a file or sheet: title rows and the header.

No library's guess is used here. They take a first row with one odd cell for a header, and ragged
first rows for titles, and either would drop data in silence.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite

from pydr._wording import counted, listing
from pydr.tables.cells import clean, folded, is_missing, is_number, is_plain_number, to_number
from pydr.tables.dates import is_date
from pydr.tables.errors import TableError
from pydr.tables.kinds import is_word
from pydr.tables.table import ReadOptions

log = logging.getLogger(__name__)

Row = Sequence[str]
CellTest = Callable[[str], bool]

PREVIEW_ROWS = 300
_USUAL_TARGETS = ("class", "label", "target")
# Fewer numbers than these fall into order, or into even steps, by chance.
_FEWEST_IN_EVEN_STEPS = 4
_FEWEST_IN_ORDER = 8
_JUDGED_ROWS = 40


@dataclass(frozen=True)
class Layout:
    width: int
    padding: int
    header: list[str] | None
    #: The index of the first row after the titles and the header.
    start: int
    #: How many columns hold numbers or dates.
    n_numeric: int


def find_layout(name: str, rows: Sequence[Row], options: ReadOptions) -> Layout:
    """Judge from the first rows of a file."""
    width = usual_width(rows)
    if not width:
        raise TableError(f"{name} is empty.")
    filled = {index: row for index, row in enumerate(rows) if _filled_width(row)}
    body = [row for row in filled.values() if len(row) == width and not _is_comment(row)]
    columns = enumerate(zip(*body[len(body) // 2 :][-_JUDGED_ROWS:], strict=True))
    numeric = {position: test for position, cells in columns if (test := _test_of(cells))}

    def holds_data(row: Row) -> bool:
        values = sum(test(row[column]) for column, test in numeric.items() if column < len(row))
        return 2 * values >= max(len(numeric), 1)

    data = (index for index, row in filled.items() if len(row) >= width and holds_data(row))
    first_data = next(data, len(rows))
    above = {index: row for index, row in filled.items() if index < first_data}
    comments = {i: _uncommented(above[i], width) for i in reversed(above) if _is_comment(above[i])}
    others = {index: row for index, row in filled.items() if index not in comments}
    header_at = None
    if numeric and options.header is not False:
        header_at = _row_of_names({i: above[i] for i in above if i in others}, width, numeric)
        if header_at is None:
            header_at = _row_of_names(comments, width, numeric)
    if header_at is None:
        data = (i for i, row in others.items() if holds_data(row) or not _is_title(row, width))
        first = next(data, len(rows))
        below = [row for index, row in others.items() if index > first and len(row) == width]
        has_header = options.header
        if has_header is None and first < len(rows):
            has_header = _is_header(name, rows[first], below, bool(numeric), options)
        if has_header and first < len(rows):
            header_at = first
            if options.header is None and any(map(is_number, rows[first])):
                log.info("%s: took the first row as the header.", name, extra={"setting": "header"})
        # Rows of empty cells are data, unless they set a title apart.
        start = first if first > min(filled) or first == len(rows) else 0
    if header_at is not None:
        start = header_at + 1

    if titles := [rows[index] for index in filled if index < start and index != header_at]:
        shown = " ".join(titles[0]).strip()[:40]
        log.info("%s: skipped %s, from %r.", name, counted(len(titles), "title row"), shown)
    used = max((min(_filled_width(row), width) for row in rows[start:]), default=0)
    if header_at is None:
        return Layout(width, width - max(used, 1), None, start, len(numeric))
    written = comments.get(header_at, rows[header_at])
    header = list(written[: _filled_width(written)])
    if len(header) > width:
        raise TableError(
            f"The header of {name} has {len(header)} names, but its rows have {width} cells. "
            "Make them agree."
        )
    if len(written) == width - 1 and used == width:
        header.insert(0, "")
    padding = width - max(used, len(header))
    return Layout(width, padding, header + [""] * (width - len(header)), start, len(numeric))


def usual_width(rows: Sequence[Row]) -> int:
    """How many cells most rows have, by preference those with numbers."""
    filled = [row for row in rows if _filled_width(row)]
    filled = [row for row in filled if not _is_comment(row)] or filled
    with_numbers = [row for row in filled if any(map(is_number, row))]
    widths = Counter(map(len, with_numbers if 4 * len(with_numbers) >= len(filled) else filled))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _test_of(cells: Row) -> CellTest | None:
    """The test that most cells of a column of numbers or of dates pass."""
    n_present = len(cells) - sum(map(is_missing, cells))
    return next(
        (test for test in (is_number, is_date) if 2 * sum(map(test, cells)) > n_present), None
    )


def _is_name(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def _filled_width(row: Row) -> int:
    return next((end for end in range(len(row), 0, -1) if clean(row[end - 1])), 0)


def _is_comment(row: Row) -> bool:
    return re.match(r"#( |$)", row[0]) is not None


def _uncommented(row: Row, width: int) -> Row:
    """`numpy.savetxt` writes its header after "# ". A column may also be named "#"."""
    if row[0] != "#":
        return [row[0][2:], *row[1:]]
    return row[1:] if len(row) == width + 1 else row if len(row) == width else row[:1]


def _is_title(row: Row, width: int) -> bool:
    if len(row) < width:
        return not is_missing(row[0])
    return width > 1 and _filled_width(row) == 1 and _is_name(row[0])


def _row_of_names(rows: dict[int, Row], width: int, numeric: dict[int, CellTest]) -> int | None:
    """Of the rows above the data, the one with most names: not a title, groups or units."""
    candidates = [
        index
        for index, row in rows.items()
        if len(row) >= width - 1
        and 2 * sum(map(_is_name, row)) > width
        and (
            len(row) != width
            or any(_is_name(row[p]) and not test(row[p]) for p, test in numeric.items())
        )
    ]
    return max(
        candidates,
        key=lambda i: (_filled_width(rows[i]) <= width, len(set(filter(_is_name, rows[i])))),
        default=None,
    )


def _is_header(
    name: str, row: Row, below: Sequence[Row], has_numbers: bool, options: ReadOptions
) -> bool:
    """Of a first row that looks much like the others. Raises if they leave it in doubt."""
    if options.expected and all(options.expected):
        names = set(map(folded, row))
        if names >= set(map(folded, options.expected)):
            return True
    columns = [set(map(clean, cells)) for cells in zip(*below, strict=True)]
    pairs = list(zip(map(clean, row), columns or [set()] * len(row), strict=False))
    words = [cell for cell, _ in pairs if is_word(cell)]
    n_recurring = sum(cell in column for cell, column in pairs if is_word(cell))
    is_named = {*map(folded, options.named_columns), *_USUAL_TARGETS} & set(map(folded, words))
    if words and is_named and not n_recurring:
        return True
    if has_numbers:
        verdict = False if n_recurring else _is_header_of_numbers(row, below, pairs, options)
    elif len(row) == 1 or not words or 2 * n_recurring >= len(words):
        verdict = False
    else:
        # In a column whose every value repeats, a new word is a name.
        counts = (Counter(cells).values() for cells in zip(*below, strict=True))
        is_new = not n_recurring and sum(min(count) > 1 for count in counts) >= 1
        verdict = True if is_new or not (below or options.expected) else None
    if verdict is None:
        raise TableError(
            f"The first row of {name}, {listing(row)}, may be a header or data.", "header"
        )
    return verdict


def _is_header_of_numbers(
    row: Row, below: Sequence[Row], pairs: list[tuple[str, set[str]]], options: ReadOptions
) -> bool | None:
    """Whether a row such as ``0,1,2,0`` or ``400,410,420,kind`` is a header. None if in doubt."""
    steps = _steps(row)
    if not below or (len(steps) > 1 and all(_even(_steps(other)) for other in [row, *below[:2]])):
        return False
    numbers = [cell for cell, _ in pairs if is_plain_number(cell)]
    is_first_file = options.expected is None
    is_even = len(numbers) >= _FEWEST_IN_EVEN_STEPS and _even(steps)
    has_new_word = is_first_file and any(is_word(cell) for cell, _ in pairs)
    may_be_years = len(numbers) == 3 and _even(steps) and has_new_word
    if not (is_even or may_be_years or _counts_columns(numbers, is_first_file)):
        is_ordered = is_first_file and len(numbers) >= _FEWEST_IN_ORDER and _in_order(steps)
        if not is_ordered or any(_in_order(_steps(other)) for other in below):
            return False
    elif not is_even:
        # A whole number stands out only where none of many rows has one.
        is_odd = len(below) >= 10 and any(
            cell.isdigit() and not any(c.lstrip("-").isdigit() or not c for c in column)
            for cell, column in pairs
        )
        return True if is_odd and not any(options.expected or ()) else None
    n_unseen = sum(cell not in column for cell, column in pairs)
    return True if is_first_file and 2 * n_unseen > len(pairs) else None


def _counts_columns(numbers: list[str], from_one_too: bool) -> bool:
    """pandas numbers columns from 0, and from 0 again for a frame that was joined on."""
    restart = numbers.index("0", 1) if "0" in numbers[1:] else len(numbers)
    counting = [str(number) for number in range(len(numbers) + 1)]
    if numbers == counting[:restart] + counting[: len(numbers) - restart]:
        return restart >= 2
    return from_one_too and len(numbers) >= 3 and numbers == counting[1:]


def _steps(row: Row) -> list[float]:
    return [b - a for a, b in pairwise(map(to_number, filter(is_plain_number, row)))]


def _in_order(steps: Sequence[float]) -> bool:
    return bool(steps) and all(map(isfinite, steps)) and (min(steps) > 0 or max(steps) < 0)


def _even(steps: Sequence[float]) -> bool:
    return _in_order(steps) and max(steps) - min(steps) <= 1e-6 * abs(steps[0])
