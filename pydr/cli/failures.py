"""How a command ends when it cannot finish: one message and a status, never a traceback."""

import math
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import click

from pydr._wording import printable
from pydr.cli.console import advised, messages

_M_ARENA_MAX = -8
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# With less, libraries abort or spin as they load.
_LEAST_ADDRESS_SPACE = 480 << 20
_OUT_OF_MEMORY = "Out of memory. Use fewer rows or columns, or allow more memory (see ulimit -v)."


class PlainFailures(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            if _address_space() < _LEAST_ADDRESS_SPACE:
                raise MemoryError
            with _stoppable(), messages():
                result = super().invoke(ctx)
                sys.stdout.flush()
                return result
        except BrokenPipeError:
            # The reader has all it wants, as in `pydr predict ... | head`.
            _abandon_standard_output()
            ctx.exit(0)
        except MemoryError as error:
            raise click.ClickException(_OUT_OF_MEMORY) from error
        except (click.exceptions.Exit, click.Abort):
            raise
        except (ImportError, RuntimeError) as error:
            # This is how a library that cannot be mapped, or a thread that cannot start, fails.
            if _address_space() == math.inf:
                raise
            raise click.ClickException(printable(f"{error}. {_OUT_OF_MEMORY}")) from error
        except OSError as error:
            _abandon_standard_output()
            cause = f"{error.strerror.rstrip('.')}." if error.strerror else str(error)
            if error.filename is not None:
                cause = f"{error.filename}: {cause}"
            raise click.ClickException(printable(cause)) from error
        except ValueError as error:
            raise click.ClickException(advised(" ".join(str(error).splitlines()), error)) from error


def spare_address_space() -> None:
    """OpenBLAS, Arrow and glibc reserve far more than they use, and `ulimit -v` counts it."""
    if _address_space() < math.inf:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        import ctypes

        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _address_space() -> float:
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return math.inf if limit == resource.RLIM_INFINITY else limit


@contextmanager
def _stoppable() -> Iterator[None]:
    """Unwind on Ctrl-C or a polite kill, so that scratch files are removed."""
    received: list[int] = []

    def stop(number: int, _: FrameType | None) -> None:
        received.append(number)
        raise KeyboardInterrupt

    # nohup and background jobs ignore some of these on purpose.
    heeded = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    except BaseException:
        # Arrow and imports report an interruption as an error of their own.
        if not received:
            raise
        click.echo("Interrupted.", err=True)
        raise click.exceptions.Exit(128 + received[0]) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _abandon_standard_output() -> None:
    """Python flushes it once more on the way out, and would print that failure too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
