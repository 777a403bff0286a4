"""Results go to standard output; messages and progress to standard error."""

import io
import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydr._wording import printable
from pydr.cli.options import ADVICE

log = logging.getLogger("pydr")


def advised(message: str, cause: object) -> str:
    """With the option that settles the matter, if `cause` names a setting of `pydr.tables`."""
    advice = ADVICE.get(getattr(cause, "setting", ""))
    return printable(f"{message} {advice}" if advice else message)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + advised(record.getMessage(), record), file=sys.stderr, flush=True)


@contextmanager
def messages() -> Iterator[None]:
    """Show what the package logs."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handler, level = _StandardError(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress(doing: str, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """A count of rows, on a terminal only. Call the result with each number that is done."""
    if not (shown and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.progress import TimeElapsedColumn

    with _bar(doing, "{task.completed:,.0f} rows", TimeElapsedColumn()) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def share_done(doing: str) -> Iterator[Callable[[float], None]]:
    """A bar with the time left, on a terminal only. Call the result with the share, up to 1."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.progress import TimeRemainingColumn

    with _bar(doing, "{task.percentage:.0f}%", TimeRemainingColumn(), "left") as bar:
        task = bar.add_task(doing, total=1)
        yield lambda share: bar.update(task, completed=share)


def _bar(doing: str, *columns: Any) -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    return Progress(
        doing,
        BarColumn(),
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=3600,  # A round of a large file reports only when it ends.
    )


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Names in the first column, figures in the others. No cell is cut or read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(Text(printable(title)), justify="right" if index else "left")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=10_000)
    with console.capture() as captured:
        console.print(table)
    print(captured.get(), end="")


def size_text(n_bytes: float) -> str:
    from rich.filesize import decimal

    return decimal(int(n_bytes))


def duration_text(seconds: float) -> str:
    """
    >>> duration_text(0.00000123), duration_text(0.25), duration_text(1234)
    ('1.23 us', '250 ms', '1,234 s')
    """
    scale, unit = (1e6, "us") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    amount = seconds * scale
    return f"{amount:.3g} {unit}" if amount < 100 else f"{amount:,.0f} {unit}"
