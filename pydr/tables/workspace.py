"""A DuckDB database and a scratch folder that last for one job."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import duckdb


class Workspace(ExitStack):
    """Leaving the ``with`` block closes the databases and removes the scratch files."""

    def __enter__(self) -> Self:
        self._folder = self.enter_context(tempfile.TemporaryDirectory(prefix="pydr-"))
        self.database = self.connect()
        return self

    @property
    def cpus(self) -> int:
        """How many DuckDB finds, which heeds a container's quota."""
        [(threads,)] = self.database.execute("SELECT current_setting('threads')").fetchall()
        return int(threads)

    def scratch(self) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(dir=self._folder))

    def connect(self, **settings: str) -> duckdb.DuckDBPyConnection:
        """A new database that spills to the scratch folder and downloads no extension."""
        connection = duckdb.connect(
            config={
                "temp_directory": str(self.scratch()),
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "enable_external_file_cache": False,
                **settings,
            }
        )
        connection.execute("SET enable_progress_bar = false")
        return self.enter_context(connection)
