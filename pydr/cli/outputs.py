"""Writing files without harming an input or an older file."""

import fcntl
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

import click

from pydr.cli.console import log, size_text

STANDARD = "-"

Version = tuple[int, int, int]

_MODEL_SIGNATURE = b"\x89PYDR"
_OTHER_FORMATS = (
    *(".tsv", ".gz", ".zst", ".zip", ".bz2", ".xz", ".parquet"),
    *(".npy", ".npz", ".xlsx", ".xls", ".ods", ".arff", ".json"),
)
_CELL = rb'(?:(?:"[^"]*")++|[^",\r\n]*+)'
_PREDICTIONS_HEADER = re.compile(
    rb'(?P<kept>(?:%b,)*)prediction(?:,(?="?proba_)%b)*\n' % (_CELL, _CELL)
)
# Nothing, as mktemp leaves it, or a single word.
_PLACEHOLDER = re.compile(rb"\w{0,40}\s*")


def check_output(output: str, inputs: Iterable[str]) -> None:
    """Refuse, before any work, an output that is an input by any name or cannot be written."""
    written = _regular_file(output, sys.stdout)
    for source in inputs:
        if written is not None and written == _regular_file(source, sys.stdin):
            shown = "Standard output" if output == STANDARD else f"The output {output}"
            raise click.ClickException(
                f"{shown} is also an input, and would be lost. Write to another file."
            )
    if output == STANDARD or _is_device(Path(output)):
        return
    path = Path(output).resolve()
    if not output or path.is_dir() or not path.parent.is_dir():
        raise click.ClickException(
            f"Cannot write {output!r}: it is not a file name in a folder that exists."
        )
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise click.ClickException(f"Cannot write {output}: it or its folder is read-only.")


def check_model_output(output: str, inputs: Iterable[str]) -> None:
    if output == STANDARD or _is_device(Path(output)):
        raise click.ClickException("A model is saved as a file. Give -o a file name.")
    check_output(output, inputs)
    refuse_to_replace_data(output, "a model", lambda start: start.startswith(_MODEL_SIGNATURE))


def check_predictions_output(output: str, n_features: int, n_kept: int) -> None:
    if Path(output).suffix.lower() in _OTHER_FORMATS:
        raise click.ClickException(f"Predictions are plain CSV, unlike {output}. Name a .csv file.")

    def holds_predictions(start: bytes) -> bool:
        """A table whose class is named "prediction" differs in having all the features."""
        header = _PREDICTIONS_HEADER.match(start)
        n_columns = len(re.findall(_CELL + b",", header["kept"])) if header else -1
        return 0 <= n_columns < n_features or n_columns == n_kept

    refuse_to_replace_data(output, "predictions", holds_predictions)


def refuse_to_replace_data(output: str, kind: str, is_of_kind: Callable[[bytes], bool]) -> None:
    """`-o *.csv` makes the first table the output, so a file may replace only its own kind."""
    if output == STANDARD or _is_device(Path(output)) or not os.path.exists(output):
        return
    with open(output, "rb") as file:
        start = file.read(1 << 20)
    if not (is_of_kind(start) or _PLACEHOLDER.fullmatch(start)):
        seems = "is a model" if start.startswith(_MODEL_SIGNATURE) else "looks like data"
        raise click.ClickException(
            f"{output} {seems}, and would be lost. Write {kind} elsewhere, or remove it first."
        )


def version_of(path: str) -> Version | None:
    if not os.path.exists(path):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_mtime_ns, status.st_size


def save_model(
    model: Any, output: str, continued: Version | None = None, predict_only: bool = False
) -> None:
    """`continued` is the version of `output` that an update began with."""
    with _turn_to_replace(output):
        if continued is not None and version_of(output) != continued:
            raise click.ClickException(
                f"Something else changed {output} meanwhile, and that would be lost. "
                "Run this update again."
            )
        model.save(output, predict_only)
    log.info("Wrote %s (%s).", output, size_text(os.path.getsize(output)))


@contextmanager
def _turn_to_replace(path: str) -> Iterator[None]:
    """The lock is on the model itself, so no lock file is left, and a kill releases it."""
    while os.path.exists(path):
        with open(path, "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # Whoever held the lock may have put another file in this one's place.
            if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                yield
                return
    yield


@contextmanager
def writing(output: str) -> Iterator[BinaryIO]:
    """A file takes the name `output` only when it is complete."""
    if output == STANDARD:
        yield sys.stdout.buffer
        return
    if _is_device(Path(output)):
        with open(output, "ab") as device:
            yield device
        return
    path = Path(output).resolve()
    partial = path.with_name(f".pydr-{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        _sync_folder(path.parent)
    except OSError as error:
        if error.errno is not None and error.filename in (None, str(partial)):
            error.filename = output
        raise
    finally:
        partial.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """So that a new name outlasts a power cut. Some folders cannot be read or synced."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _is_device(path: Path) -> bool:
    """A terminal, a pipe or the like, which must be written to and not replaced."""
    names_a_descriptor = str(path).startswith(("/dev/std", "/dev/fd/"))
    return names_a_descriptor or (path.exists() and not path.is_file() and not path.is_dir())


def _regular_file(name: str, standard: IO[str]) -> tuple[int, int] | None:
    try:
        status = os.fstat(standard.fileno()) if name == STANDARD else os.stat(name)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
