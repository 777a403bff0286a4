"""Writing files without harming an input or an older file."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO

import click

from pydr.cli.console import log, size_text

STANDARD = "-"

_PLAIN_TABLES = (".csv", ".txt", ".dat", ".data", ".test")
_OTHER_TABLES = (".tsv", ".gz", ".zst", ".zip", ".parquet", ".npy", ".npz", ".xlsx", ".json")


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
    # `train -o *.csv` would put the model in place of the first table.
    named_as_table = Path(output).suffix.lower() in _PLAIN_TABLES + _OTHER_TABLES
    if named_as_table and os.path.exists(output) and not _is_model(output):
        raise click.ClickException(
            f"{output} looks like data, and would be lost. Give -o another name for the model."
        )


def check_predictions_output(output: str, inputs: Iterable[str]) -> None:
    check_output(output, inputs)
    if Path(output).suffix.lower() in _OTHER_TABLES:
        raise click.ClickException(f"Predictions are plain CSV, unlike {output}. Name a .csv file.")
    if output != STANDARD and _is_model(output):
        raise click.ClickException(f"{output} is a model, and would be lost. Name a .csv file.")


def save_model(model: Any, output: str) -> None:
    model.save(output)
    log.info("Wrote %s (%s).", output, size_text(os.path.getsize(output)))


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
    except OSError as error:
        if error.errno is not None and error.filename in (None, str(partial)):
            error.filename = output
        raise
    finally:
        partial.unlink(missing_ok=True)


def _is_model(name: str) -> bool:
    from pydr.tables.sources import MODEL_SIGNATURE

    if not (os.path.isfile(name) and os.access(name, os.R_OK)):
        return False
    with open(name, "rb") as file:
        return file.read(len(MODEL_SIGNATURE)) == MODEL_SIGNATURE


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
