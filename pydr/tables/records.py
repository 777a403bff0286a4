"""What delimited text means: its delimiter, and the cells of each row."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from pydr.tables.kinds import is_value
from pydr.tables.layout import usual_width
from pydr.tables.sources import LONGEST_LINE

_MARKS = ",\t;|"
_NUMBER_AND_MORE = re.compile(r"\d+ ")
_JUDGED_LINES = 30
_MOST_LINES_MOVED = 50
_QUOTED = re.compile(rf'(?<![^{_MARKS}\s])"((?:[^"]++|"")*+)"')
_ANY_MARK = re.compile(f"[{_MARKS}]")


class Lines:
    """The lines of one block, and of the next blocks if a quoted cell runs on into them."""

    def __init__(self, block: bytes, following: Iterator[bytes]):
        self.left, self._following = deque(block.splitlines(keepends=True)), following

    def has_more(self) -> bool:
        if not self.left:
            self.left.extend(next(self._following, b"").splitlines(keepends=True))
        return bool(self.left)

    def take(self, taken: list[bytes]) -> Iterator[str]:
        while self.has_more():
            taken.append(self.left.popleft())
            yield taken[-1].decode()


@dataclass(frozen=True)
class Dialect:
    #: A space stands for any run of spaces and tabs.
    delimiter: str
    quotes: bool

    def split(self, line: str) -> list[str]:
        """With quotes taken for ordinary characters."""
        if self.delimiter == " ":
            return [cell for cell in line.rstrip("\r\n").replace("\t", " ").split(" ") if cell]
        return line.rstrip("\r\n").split(self.delimiter)

    def record(self, lines: Lines) -> tuple[list[str], list[bytes]]:
        """The next row's cells and lines. Raises `csv.Error` for a quote that is out of place."""
        first = lines.left[0]
        if not (self.quotes and b'"' in first):
            return self.split(lines.left.popleft().decode()), [first]
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        for respelling in self._respellings:
            taken: list[bytes] = []
            text = lines.take(taken)
            if self.delimiter == " ":
                text = (line.replace("\t", " ").lstrip(" ") for line in text)
            if respelling:
                text = map(respelling, text)
            spaced = self.delimiter == " " or b' "' in first
            reader = csv.reader(
                text, delimiter=self.delimiter, skipinitialspace=spaced, strict=True
            )
            try:
                cells = next(reader)
                return cells[:-1] if self.delimiter == " " and not cells[-1] else cells, taken
            except csv.Error:
                lines.left.extendleft(reversed(taken))
        raise csv.Error

    @cached_property
    def _respellings(self) -> list[Callable[[str], str] | None]:
        """Spark and R write a quote inside a cell after a backslash. People leave spaces."""
        after_quote = re.compile(rf'" +(?=[{re.escape(self.delimiter)}\r\n])')
        return [None, partial(after_quote.sub, '"'), lambda line: line.replace('\\"', '""')]

    def whole_records(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """The same lines, cut again so that a block seldom ends inside a quoted cell."""
        rest = b""
        for block in blocks:
            block = rest + block
            end = _end_outside_quotes(block) if self.quotes else len(block)
            yield block[:end]
            rest = block[end:]
        if rest:
            yield rest

    def with_doubled_quotes(self, block: bytes) -> bytes | None:
        """Respells quotes after a backslash. None if `record` might take one for a cell's end."""
        data = np.frombuffer(block, np.uint8)
        quotes = np.flatnonzero(data == ord('"'))
        escaped = quotes[data[quotes - 1] == ord("\\")]
        line_ends = np.flatnonzero((data == ord("\n")) | (data == ord("\r")))
        first_of_line = np.unique(np.searchsorted(line_ends, escaped), return_index=True)[1]
        following = data[escaped[first_of_line] + 1]
        if not len(escaped) or np.isin(following, list(f'{self.delimiter}" \t\r\n'.encode())).any():
            return None
        return block.replace(b'\\"', b'""')

    def doubtful_records(self, block: bytes, width: int) -> list[bytes] | None:
        """The records of several lines that have two lines as wide as a row of `width` cells.

        None unless each pair of quotes encloses a whole cell. `block` ends a line.
        """
        data = np.frombuffer(block, np.uint8)
        # One pass finds both quotes and line ends, which come early in ASCII.
        places = np.flatnonzero(data <= ord('"'))
        marks = data[places]
        quotes = places[marks == ord('"')]
        may_border = np.isin(np.arange(256), list(f'{self.delimiter}"\r\n'.encode()))
        before = data[quotes - 1]
        if not (may_border[before] | (before == ord(" "))).any():
            return []  # All are inside cells, as in 5" pipe.
        after = data[quotes[1::2] + 1]
        if len(quotes) % 2 or not (may_border[before[::2]].all() and may_border[after].all()):
            return None
        line_ends = places[(marks == ord("\n")) | (marks == ord("\r"))] + 1
        runs_on = np.searchsorted(quotes, line_ends) % 2 == 1
        if not runs_on.any():
            return []
        if self.delimiter == " ":
            return None
        starts = np.append(0, line_ends[:-1])
        is_first = np.append(True, ~runs_on[:-1])
        record_of_line, bounds = np.cumsum(is_first) - 1, np.append(starts[is_first], len(block))
        lines = np.flatnonzero(runs_on | ~is_first)
        spans = starts[lines].tolist(), line_ends[lines].tolist()
        n_marks = np.array(list(map(partial(block.count, self.delimiter.encode()), *spans)))
        wide_lines = np.bincount(record_of_line[lines[n_marks == width - 1]])
        return [block[bounds[i] : bounds[i + 1]] for i in np.flatnonzero(wide_lines >= 2)]


def _end_outside_quotes(block: bytes) -> int:
    """The last line's end with an even number of quotes before it, if one is near the block's."""
    if b'"' not in block:
        return len(block)
    end = len(block)
    is_inside = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"'))) % 2
    for _ in range(_MOST_LINES_MOVED):
        if not is_inside:
            return end or len(block)
        start = block.rfind(b"\n", 0, block.rfind(b'"', 0, end)) + 1
        end, is_inside = start, 1 - block.count(b'"', start, end) % 2
    return len(block)


def find_delimiter(text: str) -> str:
    """The mark that cuts most lines alike, into cells that make sense. Titles come first, so the
    last lines of `text` decide."""
    unquoted = _QUOTED.sub(lambda cell: "0" if is_value(cell[1]) else "x", text)
    lines = list(filter(str.strip, re.split(r"[\r\n]", unquoted)))[-_JUDGED_LINES:]
    scores = {mark: _score(lines, mark) for mark in _MARKS + " " if mark in unquoted}
    found = {mark: score for mark, score in scores.items() if score is not None}
    return max(found, key=found.__getitem__, default=",")


def _score(lines: list[str], mark: str) -> float | None:
    rows = list(map(Dialect(mark, quotes=False).split, lines))
    width = usual_width(rows)
    if width < 2:
        return None
    # Spaces cut any sentence into words, so those count for little.
    word = 0.01 if mark == " " else 1

    def merit(cell: str) -> float:
        if is_value(cell):
            return 1 + word
        return -2 if _ANY_MARK.search(cell) else 0 if _NUMBER_AND_MORE.match(cell) else word

    return sum(merit(cell) for row in rows if len(row) == width for cell in row)
