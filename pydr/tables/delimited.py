"""Delimited and space-aligned text.

`records` defines what a file means. Arrow parses a block of lines several times as fast, on other
threads, and is given only blocks on which the two agree: those with regular rows and quotes.
"""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import pyarrow as pa
import pyarrow.csv

from pydr._core import available_cpus
from pydr._wording import counted
from pydr.tables.arrow import from_texts
from pydr.tables.cells import MISSING, clean, is_number
from pydr.tables.errors import BadCell, CellFault, TableError
from pydr.tables.kinds import CODED_TEXT, Kind, is_word
from pydr.tables.layout import PREVIEW_ROWS, find_layout
from pydr.tables.records import Dialect, Lines, find_delimiter
from pydr.tables.sources import BLOCK_BYTES, Source
from pydr.tables.table import ReadOptions, Table

log = logging.getLogger(__name__)

MOST_COLUMNS = 70_000
_PREVIEW_BYTES = 1 << 17
_FEWEST_PREVIEW_ROWS = 30
_MOST_THREADS = 8
# Each column of a block has a cost of its own, so wide files take larger blocks.
_BLOCK_BYTES_A_COLUMN = 1 << 13
_NULLS = sorted({s for cell in MISSING for s in (cell, cell.upper(), cell.title())} | {"NaN"})
_UNEVEN_SPACES = (b"  ", b"\t", b"\n ", b" \n", b" \r", b"\r ")

Columns = list[pa.Array]


class DelimitedTable(Table):
    _has_gaps = False

    def __init__(self, source: Source, options: ReadOptions):
        self._source, self.name = source, source.name
        head = _head(source)
        delimiter = options.delimiter or find_delimiter(b"".join(head).decode(errors="replace"))
        self._dialect = Dialect(delimiter, options.quotes is not False)
        records = self._first_records(len(head))
        rows = [cells for cells, _ in records]
        if (widest := max(map(len, rows), default=0)) > MOST_COLUMNS:
            raise TableError(
                f"{self.name} has {widest:,} columns, and the limit is {MOST_COLUMNS:,}. "
                "Each row of the file must be one example."
            )
        layout = find_layout(self.name, rows, options)
        super().__init__(self.name, layout.width, layout.header, options)
        self.padding, self._n_numeric = layout.padding, layout.n_numeric
        self.notation.decimal, self.notation.delimiter = options.decimal, delimiter
        self._first_rows = [row for row in rows[layout.start :] if len(row) >= self.data_width]
        for _, lines in records[: layout.start]:
            self._refuse_swallowed_rows(lines, "above the first row")
        self._data_offset = sum(len(line) for _, lines in records[: layout.start] for line in lines)

    def verify(self) -> None:
        self._source.verify()

    def _first_records(self, count: int) -> list[tuple[list[str], list[bytes]]]:
        lines, records = Lines(b"", self._source.blocks()), list[tuple[list[str], list[bytes]]]()
        number = 1
        while len(records) < count and lines.has_more():
            records.append(self._record(lines, f"line {number}"))
            number += len(records[-1][1])
        return records

    def _read(self, positions: Sequence[int], typed: Mapping[int, Kind]) -> Iterator[Columns]:
        numeric = [position for position, kind in typed.items() if kind is Kind.NUMBER]
        self.notation.learn([row[p] for row in self._first_rows if p < len(row)] for p in numeric)
        parsed = self._parsed_ahead(positions, typed)
        n_rows = self._n_comments = 0
        for block, future in parsed:
            if (columns := future.result()) is None:
                lines = Lines(block, (block for block, _ in parsed))
                batches = self._row_by_row(lines, positions, n_rows)
            else:
                batches = iter([columns] if columns else [])
            for columns in batches:
                n_rows += len(columns[0])
                yield columns
        if self._n_comments:
            log.info("%s: skipped %s.", self.name, counted(self._n_comments, "comment line"))

    def _parsed_ahead(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[tuple[bytes, Future[Columns | None]]]:
        size = min(max(BLOCK_BYTES, self.width * _BLOCK_BYTES_A_COLUMN), 8 * BLOCK_BYTES)
        threads = min(self.options.threads or available_cpus(), _MOST_THREADS)
        pending: deque[tuple[bytes, Future[Columns | None]]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for block in self._dialect.whole_records(self._data_blocks(size)):
                pending.append((block, pool.submit(self._parse, block, positions, typed)))
                if len(pending) > threads + 1:
                    yield pending.popleft()
            while pending:
                yield pending.popleft()

    def _data_blocks(self, size: int) -> Iterator[bytes]:
        to_skip = self._data_offset
        for whole in self._source.blocks(size):
            block, to_skip = whole[to_skip:], max(to_skip - len(whole), 0)
            if block:
                yield block

    def _parse(
        self, block: bytes, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Columns | None:
        """None for a block that is not regular, and no columns for one without rows."""
        if (regular := self._regular(block)) is None:
            return None
        names = list(map(str, range(self.width)))
        blank = {names[p]: pa.null() for p in range(self.data_width, self.width)}
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=len(regular) + 1, column_names=names
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self._dialect.delimiter,
            quote_char=self._dialect.quotes and '"',
            newlines_in_values=True,
            ignore_empty_lines=self.width > 1,
        )
        # Looking for missing values takes a sixth of the time, so it begins with the first one.
        # If a cell is neither that nor a plain number, the text of all is needed.
        coded = {p: CODED_TEXT for p, kind in typed.items() if kind is Kind.CATEGORY}
        numeric = coded | {p: pa.float64() for p, kind in typed.items() if kind is Kind.NUMBER}
        attempts = [(numeric, []), (numeric, _NULLS), (coded, _NULLS)]
        for parsed, nulls in attempts[self._has_gaps :]:
            wanted = {names[p]: parsed.get(p, pa.string()) for p in positions}
            types = wanted | {name: null for name, null in blank.items() if name not in wanted}
            converting = pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=types,
                include_columns=list(types),
                null_values=nulls,
                # While the mark is unknown, no number with either may pass.
                decimal_point=self.notation.decimal or "\n",
            )
            with suppress(pa.ArrowInvalid):
                table = pyarrow.csv.read_csv(pa.BufferReader(regular), reading, parsing, converting)
                batches = table.combine_chunks().to_batches() if len(table) else []
                return batches[0].columns[: len(positions)] if batches else []
            self._has_gaps = True
        return None

    def _regular(self, block: bytes) -> bytes | None:
        has_quotes = self._dialect.quotes and b'"' in block
        if not self._dialect.delimiter.isascii():
            return None
        try:
            block.isascii() or block.decode()
        except UnicodeDecodeError:
            return None
        if self._dialect.delimiter == " " and (
            block.startswith(b" ") or any(spaces in block for spaces in _UNEVEN_SPACES)
        ):
            lines = (b" ".join(line.split()) + b"\n" for line in block.splitlines())
            return None if has_quotes else b"".join(lines)
        doubtful = self._dialect.doubtful_records(block, self.width) if has_quotes else []
        if doubtful is None and (doubled := self._dialect.with_doubled_quotes(block)):
            block, doubtful = doubled, self._dialect.doubtful_records(doubled, self.width)
        if doubtful is None or any(self._swallows_rows(r.splitlines()) for r in doubtful):
            return None
        return block

    def _row_by_row(self, lines: Lines, positions: Sequence[int], n_rows: int) -> Iterator[Columns]:
        needed = max(self.data_width, max(positions) + 1)
        ignored = [p for p in range(self.data_width, self.width) if p not in positions]
        while lines.left:
            rows: list[list[str]] = []
            while lines.left and len(rows) < self.batch_rows:
                where = f"row {n_rows + len(rows) + 1}"
                cells, taken = self._record(lines, where)
                self._refuse_swallowed_rows(taken, where)
                if len(cells) != self.width or ignored:
                    beyond = cells[self.width :] + [cells[p] for p in ignored if p < len(cells)]
                    is_blank = not any(map(clean, cells))
                    if is_blank and self.width == 1:
                        cells = [""]
                    elif len(cells) < needed or any(map(clean, beyond)):
                        if is_blank or re.match(rb"#\s", taken[0]):
                            self._n_comments += not is_blank
                            continue
                        raise self._misshapen(cells, taken[0].decode(), where)
                rows.append(cells)
            n_rows += len(rows)
            if rows:
                yield [from_texts([row[position] for row in rows]) for position in positions]

    def _record(self, lines: Lines, where: str) -> tuple[list[str], list[bytes]]:
        try:
            return self._dialect.record(lines)
        except csv.Error:
            start = lines.left[0].decode().rstrip()[:80]
            problem = f"has an unterminated quote, or text after a closing one: {start!r}"
            raise self._fault(f"{where} {problem}. Correct the row.", "quotes") from None
        except UnicodeDecodeError as error:
            shown = error.object[max(error.start - 20, 0) : error.end + 20]
            problem = f"is not {self._source.encoding} text, at {shown!r}"
            raise self._fault(f"{where} {problem}.", "encoding") from None

    def _swallows_rows(self, lines: list[bytes]) -> bool:
        """Two lone quotes make one sound cell of all the rows between them."""
        if len(lines) == 1 or self.options.quotes or self.width == 1:
            return False
        rows = [self._dialect.split(line.decode().replace('"', "")) for line in lines]
        n_rows = sum(
            len(row) == self.width and len(row) - sum(map(is_word, row)) >= self._n_numeric
            for row in rows[:PREVIEW_ROWS]
        )
        return n_rows >= 2

    def _refuse_swallowed_rows(self, lines: list[bytes], where: str) -> None:
        if self._swallows_rows(lines):
            raise self._fault(
                f"{where}: quotes make one row of {len(lines):,} lines that look like rows of "
                f"their own, from {lines[0].decode().rstrip()[:80]!r}.",
                "quotes",
            )

    def _misshapen(self, cells: list[str], line: str, where: str) -> TableError:
        is_aligned = len(line.split()) == self.data_width
        return self._fault(
            f"{where} has {counted(len(cells), 'cell')} where the others have {self.data_width}: "
            f"{line.rstrip()[:80]!r}. Correct or remove the row, and put quotes around a cell "
            "that holds the delimiter.",
            "delimiter" if is_aligned and self.width > 1 else None,
        )

    def _fault(self, problem: str, setting: str | None) -> TableError:
        self.verify()  # Damage to a compressed file first shows as a bad row.
        return TableError(f"{self.name}, {problem}", setting)

    def _bad_cell(self, row: int, position: int, cell: str, fault: CellFault) -> BadCell:
        below = [cells[position] for cells in self._first_rows[1:2] if position < len(cells)]
        if row == 1 and self.names is None and any(map(is_number, below)):
            fault.setting = fault.setting or "header"
        return super()._bad_cell(row, position, cell, fault)


def _head(source: Source) -> list[bytes]:
    """Enough lines to judge a file by."""
    lines, head, size = Lines(b"", source.blocks()), list[bytes](), 0
    while len(head) < (PREVIEW_ROWS if size < _PREVIEW_BYTES else _FEWEST_PREVIEW_ROWS):
        if not lines.has_more():
            break
        head.append(lines.left.popleft())
        size += len(head[-1])
    return head
