"""The parts of a report. A plain string among them is a paragraph or a heading, in Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from bench.results import Results

MISSING = "\N{EN DASH}"


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # Cells are Markdown.
    text_columns: Sequence[int] = (0,)  # The others hold figures, and align right.

    def markdown(self) -> str:
        rule = ["---" if i in self.text_columns else "--:" for i in range(len(self.header))]
        lines = [f"| {' | '.join(cells)} |" for cells in (self.header, rule, *self.rows)]
        return "\n".join([f"**{self.title}**", "", *lines] if self.title else lines)


@dataclass(frozen=True)
class Plot:
    name: str
    description: str
    draw: Callable[[Figure], None]
    height: float = 3.6  # Inches.


Block = str | Table | Plot


@dataclass(frozen=True)
class Section:
    heading: str
    cases: tuple[str, ...]  # It appears once any of these is measured.
    blocks: Callable[[Results], Iterator[Block]]


def text(value: object) -> str:
    """Markdown that shows a user's label or a library's message as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~!])", r"\\\1", " ".join(str(value).splitlines()))
