"""Why a file cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager


class TableError(ValueError):
    """`setting` is the field of `ReadOptions` that may settle the matter."""

    def __init__(self, message: str, setting: str | None = None):
        super().__init__(message)
        self.setting = setting


class BadCell(TableError):
    """A cell that is not of its column's kind."""

    def __init__(self, message: str, setting: str | None, position: int):
        super().__init__(message, setting)
        self.position = position


class CellFault(Exception):
    """Raised by a column's converter, which knows neither the file nor the row."""

    def __init__(self, index: int, problem: str, setting: str | None = None):
        self.index, self.problem, self.setting = index, problem, setting


@contextmanager
def unreadable(name: str, fix: str) -> Iterator[None]:
    """For a call to a format's library. Each has exceptions of its own for a damaged file."""
    try:
        yield
    except (TableError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise TableError(f"Cannot read {name}: {str(error)[:300].rstrip('. ')}. {fix}") from error
