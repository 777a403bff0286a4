"""Values as SQL text. Columns go by position, so no name or label ever enters a query."""

import glob
from collections.abc import Iterable
from pathlib import Path

from pydr.tables.cells import STRAY


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """Exactly this local file: DuckDB would take ``*``, ``[``, ``~`` or ``s3:`` for more."""
    return literal(glob.escape(str(path.absolute())))


def list_of(expressions: Iterable[str]) -> str:
    return f"[{', '.join(expressions)}]"


def trimmed(expression: str) -> str:
    return f"trim({expression}, {' || '.join(f'chr({ord(mark)})' for mark in STRAY)})"
