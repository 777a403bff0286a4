"""Formats that a library reads for us. Each is imported only when a file needs it."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from pydr._wording import listing
from pydr.tables.arrow import from_texts
from pydr.tables.errors import TableError, unreadable
from pydr.tables.kinds import Kind
from pydr.tables.layout import PREVIEW_ROWS, find_layout
from pydr.tables.numbers import Notation
from pydr.tables.sources import BLOCK_BYTES, Source
from pydr.tables.table import ReadOptions, Table

log = logging.getLogger(__name__)

_SAVE_AGAIN = "Copy or save it again."
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\{.*\})?.*""", re.I | re.M)


class ParquetTable(Table):
    def __init__(self, path: Path, name: str, options: ReadOptions):
        import pyarrow.parquet as pq

        self._path = path
        with unreadable(name, _SAVE_AGAIN), path.open("rb") as file:
            schema = pq.ParquetFile(file).schema_arrow
            index = (schema.pandas_metadata or {}).get("index_columns", [])
        self._stored = schema.names
        is_index = [n in index or bool(_PANDAS_INDEX.fullmatch(n)) for n in self._stored]
        self._order = sorted(range(len(is_index)), key=is_index.__getitem__)
        self.n_index = sum(is_index)
        super().__init__(name, len(is_index), [self._stored[i] for i in self._order], options)

    def _read(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[list[pa.Array]]:
        import pyarrow.parquet as pq

        places = [self._order[position] for position in positions]
        names = [self._stored[place] for place in places]
        by_name = len(set(self._stored)) == self.width
        with unreadable(self.name, _SAVE_AGAIN), self._path.open("rb") as file:
            reader = pq.ParquetFile(
                file, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True
            )
            for batch in reader.iter_batches(self.batch_rows, columns=names if by_name else None):
                if len(batch):
                    yield batch.select(names if by_name else places).columns


class _RowsTable(Table):
    """A table that its library gives whole, as rows of Python's own values."""

    _rows: Sequence[Sequence[object]]

    def _read(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[list[pa.Array]]:
        for start in range(0, len(self._rows), self.batch_rows):
            rows = self._rows[start : start + self.batch_rows]
            yield [from_texts([self._written(row[p]) for row in rows]) for p in positions]

    def _written(self, cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", self.notation.decimal or ".")
        return "" if cell is None else str(cell)


class SheetTable(_RowsTable):
    """One sheet of a workbook: .xlsx, .xlsb, .xls or .ods."""

    def __init__(self, path: Path, name: str, options: ReadOptions):
        from python_calamine import CalamineWorkbook

        fix = "Save it again as a workbook without a password, or as CSV."
        with unreadable(name, fix), path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
            sheets = workbook.sheet_names
            sheet = options.sheet or sheets[0]
            if sheet not in sheets:
                raise TableError(f"{name} has no sheet {sheet!r}, only {listing(sheets)}.", "sheet")
            rows = workbook.get_sheet_by_name(sheet).to_python()
        if options.sheet is None and len(sheets) > 1:
            message = "%s: took the first of the sheets %s."
            log.info(message, name, listing(sheets), extra={"setting": "sheet"})
        # Numbers that were pasted in as text have a notation, and the true ones take it on.
        self.notation = notation = Notation(options.decimal, groups=options.decimal is not None)
        notation.learn([[c for row in rows[:PREVIEW_ROWS] for c in row if isinstance(c, str)]])
        notation.decimal = notation.decimal or "."
        head = [list(map(self._written, row)) for row in rows[:PREVIEW_ROWS]]
        layout = find_layout(name, head, options)
        super().__init__(name, layout.width, layout.header, options)
        self._rows, self.notation = rows[layout.start :], notation
        filled = (p for p in reversed(range(self.width)) if any(r[p] != "" for r in self._rows))
        self.padding = min(layout.padding, self.width - 1 - next(filled, 0))


class ArffTable(_RowsTable):
    def __init__(self, source: Source, options: ReadOptions):
        import arff

        with unreadable(source.name, "Correct the ARFF file."):
            text = b"".join(source.blocks()).decode()
            # The library would cut integers short and knows no dates, so cells stay text.
            text = _ATTRIBUTE.sub(
                lambda found: f"@attribute {found[1]} {found[2] or 'string'}", text
            )
            content = arff.loads(re.sub(r"(?im)^[ \t]*@relation\s.*", "@relation r", text))
        self._rows = content["data"]
        header = [name for name, _ in content["attributes"]]
        super().__init__(source.name, len(header), header, options)
