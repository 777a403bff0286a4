"""A DuckDB database and a scratch folder that last for one job."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import duckdb

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
}


class Workspace(ExitStack):
    """Leaving the ``with`` block closes the database and removes the scratch files."""

    def __enter__(self) -> Self:
        self._folder = self.enter_context(tempfile.TemporaryDirectory(prefix="pydr-"))
        config = {**_SETTINGS, "temp_directory": str(self.scratch())}
        self.database = self.enter_context(duckdb.connect(config=config))
        self.database.execute("SET enable_progress_bar = false")
        return self

    @property
    def cpus(self) -> int:
        """How many DuckDB finds, which heeds a container's quota."""
        [(threads,)] = self.database.execute("SELECT current_setting('threads')").fetchall()
        return int(threads)

    def scratch(self) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(dir=self._folder))
