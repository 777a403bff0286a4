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

    def has_regular_quotes(self, block: bytes) -> bool:
        """Whether each pair of quotes encloses a whole cell, on one line. `block` ends a line."""
        data = np.frombuffer(block, np.uint8)
        # One pass finds both quotes and line ends, which come early in ASCII.
        places = np.flatnonzero(data <= ord('"'))
        marks = data[places]
        quotes = places[marks == ord('"')]
        may_border = np.isin(np.arange(256), list(f'{self.delimiter}"\r\n'.encode()))
        before = data[quotes - 1]
        if not (may_border[before] | (before == ord(" "))).any():
            return True  # All are inside cells, as in 5" pipe.
        line_ends = places[(marks == ord("\n")) | (marks == ord("\r"))]
        return bool(
            not (np.searchsorted(quotes, line_ends) % 2).any()
            and may_border[before[::2]].all()
            and may_border[data[quotes[1::2] + 1]].all()
        )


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
