"""Parquet files."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from pydr.tables.arrow import QueryError, fetch
from pydr.tables.scan import ScannedTable
from pydr.tables.sql import file_literal

# pandas stores a filtered frame's row labels after the last column, where the class should be.
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


class ParquetTable(ScannedTable):
    def __init__(self, database: duckdb.DuckDBPyConnection, path: Path, name: str):
        self.database, self.name = database, name
        self._file = f"read_parquet({file_literal(path)}, hive_partitioning = false)"
        try:
            described = fetch(database, f"DESCRIBE SELECT * FROM {self._file}")
        except QueryError as error:
            self.recover(error)
        while described and _PANDAS_INDEX.fullmatch(described[-1][0]):
            described.pop()
        self._types = [column[1] for column in described]
        super().__init__(name, len(described), [column[0] for column in described])

    def source(self) -> str:
        columns = ", ".join(f"#{position + 1} AS c{position}" for position in range(self.width))
        return f"(SELECT {columns} FROM {self._file})"

    def typed_source(self, features: Sequence[int], texts: Sequence[int]) -> str:
        return self.source()

    def text(self, position: int) -> str:
        written = f"coalesce(c{position}::VARCHAR, '')"
        if self._types[position] not in ("FLOAT", "DOUBLE"):
            return written
        # Whole classes are stored as floats wherever one of them is missing.
        return rf"if(isnan(c{position}), '', regexp_replace({written}, '\.0$', ''))"
