"""Delimited and space-aligned text, plain or compressed."""

import logging
from collections.abc import Sequence
from pathlib import Path

import duckdb

from pydr._wording import counted
from pydr.tables.arrow import QueryError, fetch
from pydr.tables.cells import clean, is_number
from pydr.tables.layout import Row, find_layout, usual_width
from pydr.tables.notation import Notation
from pydr.tables.scan import ScannedTable
from pydr.tables.sql import file_literal, literal, trimmed
from pydr.tables.table import NotANumber, ReadOptions, TableError

log = logging.getLogger(__name__)

MOST_COLUMNS = 70_000
_PREVIEW_ROWS = 300
_PREVIEW_CELLS = 50_000
# Small enough for a batch to stay in the cache, and above DuckDB's longest line.
_BUFFER_BYTES = 1 << 22
# DuckDB's fastest and strictest settings refuse some sound files.
_SERIAL = "parallel = false"  # For line ends inside quotes.
_LOOSE = "strict_mode = false"  # For two kinds of line end.
_LENIENT = (_SERIAL, _LOOSE)
_WORDS_OF_LINE = r"regexp_extract_all(c0, '\S+')"
_UNUSED_DELIMITER = "\x1f"


class DelimitedTable(ScannedTable):
    """Cells are read as text, with NULL for one that a short row lacks."""

    def __init__(
        self,
        database: duckdb.DuckDBPyConnection,
        path: Path,
        name: str,
        compression: str,
        options: ReadOptions,
    ):
        self.database, self.name = database, name
        self._settings: list[str] = []
        self._escape = '"'
        self._file = (
            f"{file_literal(path)}, compression = '{compression}', hive_partitioning = false, "
            f"encoding = {literal(options.encoding)}, comment = '', quote = '\"'"
        )
        try:
            rows = self._first_rows(options.delimiter)
        except QueryError as error:
            raise self._unreadable(error) from error
        if not usual_width(rows):
            raise TableError(f"{name} is empty.")

        if any("\n" in cell for cell in rows[0]):
            # DuckDB takes the first line end for the file's own, even inside quotes.
            self._settings += _LENIENT

        layout = find_layout(name, rows, options)
        super().__init__(name, layout.width, layout.header, layout.padding)
        self.rows_above_data = layout.start
        # One spare column shows the rows that are too long.
        self._n_read = max(map(len, rows)) + 1
        self._first_data = rows[layout.start :]
        self._notation = Notation.of_rows(self._first_data, self._delimiter, options.decimal)
        if layout.titles:
            first = self._delimiter.join(layout.titles[0])[:40]
            log.info(
                "%s: skipped %s, from %r.", name, counted(len(layout.titles), "title row"), first
            )
        if layout.header and options.header is None and any(map(is_number, layout.header)):
            log.info("%s: took the first row as the header; --no-header makes it data.", name)

    def _first_rows(self, delimiter: str | None) -> list[Row]:
        rows = self._split(delimiter)
        if delimiter is not None:
            return rows
        # DuckDB takes decimal commas for delimiters, and looks for no spaces.
        lines = [self._delimiter.join(row) for row in rows]
        rivals = ",;\t| ".replace(self._delimiter, "")
        numbers = {mark: _numbers([line.split(mark) for line in lines]) for mark in rivals}
        rival = max(numbers, key=numbers.__getitem__)
        return self._split(rival) if numbers[rival] > _numbers(rows) else rows

    def _split(self, delimiter: str | None) -> list[Row]:
        """Adopt `delimiter`, or DuckDB's choice, and return the first rows."""
        self._aligned = False
        given = "" if delimiter is None else f", delim = {literal(delimiter)}"
        [(found, width)] = fetch(
            self.database,
            f"SELECT Delimiter, len(Columns) FROM sniff_csv({self._file}{given}, escape = '\"', "
            f"all_varchar = true, null_padding = true, {', '.join(_LENIENT)}, "
            f"sample_size = {_PREVIEW_ROWS})",
        )
        if width > MOST_COLUMNS:
            raise TableError(
                f"{self.name} has {width:,} columns, and the limit is {MOST_COLUMNS:,}. "
                "Each row of the file must be one example."
            )
        if delimiter is None and width == 1 and found != ",":
            # It chose a mark that never occurs. With the usual one, it says what is wrong.
            return self._split(",")
        self._delimiter = found
        limit = min(max(_PREVIEW_CELLS // width, 30), _PREVIEW_ROWS)
        if self._delimiter == " ":
            lines = self._as_text(_UNUSED_DELIMITER, 1, _LENIENT)
            words = fetch(self.database, f"SELECT {_WORDS_OF_LINE} FROM {lines} LIMIT {limit}")
            # With quotes, a space may be inside a cell, and each one outside is a delimiter.
            self._aligned = not any('"' in word for (row,) in words for word in row)
            if self._aligned:
                return [row for (row,) in words]
        return self._preview(width + 1, limit, _LENIENT)

    def _preview(self, width: int, limit: int, settings: Sequence[str]) -> list[Row]:
        cells = self._as_text(self._delimiter, width, settings)
        rows = fetch(self.database, f"SELECT * FROM {cells} LIMIT {limit}")
        return [[cell for cell in row if cell is not None] for row in rows]

    def _csv(self, delimiter: str, types: Sequence[str], settings: Sequence[str]) -> str:
        columns = ", ".join(f"c{position}: '{kind}'" for position, kind in enumerate(types))
        arguments = [
            self._file,
            f"delim = {literal(delimiter)}, escape = {literal(self._escape)}",
            f"auto_detect = false, header = false, columns = {{{columns}}}",
            f"buffer_size = {_BUFFER_BYTES}",
            *settings,
        ]
        return f"read_csv({', '.join(arguments)})"

    def _as_text(self, delimiter: str, width: int, settings: Sequence[str]) -> str:
        # No unquoted cell can be a line end, so an empty cell stays '' and differs from none.
        nulls = "null_padding = true, nullstr = '\n', allow_quoted_nulls = false"
        return self._csv(delimiter, ["VARCHAR"] * width, [nulls, *settings])

    def typed_source(self, features: Sequence[int], texts: Sequence[int]) -> str | None:
        numeric, skip = set(features), self.rows_above_data
        if self._aligned or numeric & set(texts) or not self._skip_lands_on_data():
            return None
        types = [
            self._notation.column_type(p) if p in numeric else "VARCHAR" for p in range(self.width)
        ]
        settings = [f"skip = {skip}", f"decimal_separator = '{self._notation.decimal or '.'}'"]
        source = self._csv(self._delimiter, types, settings)
        if padding := range(self._last_column({*features, *texts}) + 1, self.width):
            source += f" WHERE if({_are_blank(padding)}, true, error('unexpected cell'))"
        return source

    def _skip_lands_on_data(self) -> bool:
        """DuckDB's skip counts empty lines, and runs past a line end of another kind."""
        try:
            rows = self._preview(self._n_read, 3, [_SERIAL, f"skip = {self.rows_above_data}"])
        except QueryError:
            return False
        return rows == self._first_data[:3]

    def source(self) -> str:
        if not self._aligned:
            return self._as_text(self._delimiter, self._n_read, self._settings)
        cells = ", ".join(f"words[{i + 1}] AS c{i}" for i in range(self._n_read))
        lines = self._as_text(_UNUSED_DELIMITER, 1, self._settings)
        return f"(SELECT {cells} FROM (SELECT {_WORDS_OF_LINE} AS words FROM {lines}))"

    def number(self, position: int) -> str:
        return self._notation.number(position)

    def is_empty(self) -> str:
        return _are_blank(range(self._n_read))

    def _last_column(self, used: set[int]) -> int:
        return max([self.width - self.padding - 1, *used])

    def is_misshapen(self, used: set[int]) -> str:
        last = self._last_column(used)
        beyond = range(last + 1, self._n_read)
        return f"c{last} IS NULL OR (c{last + 1} IS NOT NULL AND NOT {_are_blank(beyond)})"

    def recover(self, error: QueryError) -> None:
        about_quotes = "quoted new lines" in str(error) or "unterminated quote" in str(error)
        if about_quotes and _SERIAL not in self._settings:
            self._settings.append(_SERIAL)
        elif about_quotes and self._escape == '"':
            self._escape = "\\"  # As Spark and R's write.table write a quote.
        elif "reached an invalid state" in str(error) and _LOOSE not in self._settings:
            self._settings.append(_LOOSE)
        else:
            raise self._unreadable(error) from error

    def _unreadable(self, error: QueryError) -> TableError:
        cause, fix = error.cause, "Correct the file, or name its delimiter with --delimiter."
        if "not utf-8" in str(error):
            fix = "Save it as UTF-8, or give --encoding latin-1 or --encoding utf-16."
        elif "GZIP" in str(error):
            cause, fix = "the gzip file is damaged or cut short", "Copy or pack it again."
        elif "when sniffing" in str(error):
            cause = "it does not split into rows and cells, as after an unterminated quote"
        return TableError(f"Cannot read {self.name}: {cause}. {fix}")

    def bad_row(self, row: int, cells: Sequence[str | None], position: int | None) -> TableError:
        if position is None:
            present = [cell for cell in cells if cell is not None]
            return TableError(
                f"{self.name}, row {row} has {counted(len(present), 'cell')} where the others have "
                f"{self.width - self.padding}: {self._delimiter.join(present)[:80]!r}. Correct or "
                "remove the row, and put quotes around a cell that holds the delimiter."
            )
        cell = (cells[position] or "").strip(" ")
        advice = ""
        if cell != clean(cell):
            advice = "It holds an invisible character. "
        elif is_number(cell) and {".", ","} & set(cell):
            advice = "Its marks leave room for doubt: give --decimal point or --decimal comma. "
        elif is_number(cell):
            advice = "The first rows write their numbers in another way. "
        elif row == 1 and self.names is None and self._has_number_below(position):
            advice = "If this row names the columns, give --header. "
        return NotANumber(self, row, position, cells, advice)

    def _has_number_below(self, position: int) -> bool:
        return any(is_number(row[position]) for row in self._first_data[1:2] if position < len(row))


def _numbers(rows: Sequence[Row]) -> int:
    return sum(is_number(cell) for row in rows for cell in row)


def _are_blank(positions: range) -> str:
    joined = f"concat({', '.join(f'c{position}' for position in positions)})"
    return f"{trimmed(joined)} = ''"
