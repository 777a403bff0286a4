"""Series from files: from .ts files, from NumPy arrays, or one from each row of a table."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pydr import _core
from pydr._wording import counted, listing
from pydr.cli.data.chunks import Chunk
from pydr.cli.data.features import FeatureBatch
from pydr.cli.data.labelled import LabelledRows
from pydr.cli.data.labels import NO_CLASS, Labels
from pydr.cli.data.schema import Choice, Schema
from pydr.cli.data.unlabelled import UnlabelledRows
from pydr.cli.models import Model
from pydr.tables import ReadOptions, Table, TableError, open_table
from pydr.tables.series import as_objects, holds_series, series_batches

log = logging.getLogger(__name__)


class _Checker:
    """Refuses a series that the model cannot take, by its file and its number from 1."""

    def __init__(self, model: Model | None):
        self.channels: int | None = None if model is None else model.core.features
        self._is_new = model is None
        self._seen: dict[object, int] = {}

    def __call__(self, name: str, source: object, series: NDArray[Any]) -> NDArray[Any]:
        self.channels = self.channels or len(series[0])
        seen = self._seen.get(source, 0)
        try:
            _core.check_series(series, self.channels, seen + 1, to_learn=self._is_new)
        except _core.Error as error:
            raise TableError(f"{name}: {error}") from None
        self._seen[source] = seen + len(series)
        return series


class _Sources:
    """Opens the first file, which tells whether all hold whole series or all are tables."""

    def __init__(
        self,
        scratch: ExitStack,
        sources: Sequence[str],
        options: ReadOptions,
        choice: Choice,
        model: Model | None,
    ):
        informed = options if model is None else Schema.of_model(model).inform(options)
        first = open_table(sources[0], choice.inform(informed), scratch)
        self.name = first.name if len(sources) == 1 else listing(list(sources))
        self.tables: list[Table | str] = [first, *sources[1:]]
        self.series_files: list[Table] = []
        if not holds_series(first):
            if model is not None and model.core.features > 1:
                raise TableError(
                    f"The model takes {model.core.features} channels, and a row of {first.name} "
                    "is one. Give a .ts file or an array of series by channels by time."
                )
            return
        if choice.named or options.named_columns:
            raise TableError(
                f"{first.name} holds whole series, and no columns. "
                "Leave out the options that name one, such as --target, --drop and --keep."
            )
        self.series_files = [first, *(open_table(other, options, scratch) for other in sources[1:])]
        for table in self.series_files:
            if not holds_series(table):
                raise TableError(
                    f"{table.name} is a table, and {first.name} holds whole series. "
                    "Give files of one kind."
                )


class LabelledSeries:
    """Like LabelledRows. A chunk's values are objects, each an array of channels by time."""

    def __init__(
        self,
        scratch: ExitStack,
        sources: Sequence[str],
        options: ReadOptions,
        choice: Choice,
        method: str,
        model: Model | None = None,
    ):
        self._sources = _Sources(scratch, sources, options, choice, model)
        self._check = _Checker(model)
        self._rows = None
        if not self._sources.series_files:
            self._rows = LabelledRows(scratch, self._sources.tables, options, choice, method, model)
        known = None if model is None else model.classes
        self.labels = self._rows.labels if self._rows else Labels(known)
        self.n_rows = 0

    def __iter__(self) -> Iterator[Chunk]:
        for chunk in self._table_chunks(self._rows) if self._rows else self._file_chunks():
            self.n_rows += len(chunk.codes)
            yield chunk

    def _table_chunks(self, rows: LabelledRows) -> Iterator[Chunk]:
        for chunk in rows:
            series = as_objects(np.ascontiguousarray(chunk.values)[:, None])
            yield chunk._replace(values=self._check(self._sources.name, rows, series))

    def _file_chunks(self) -> Iterator[Chunk]:
        for table in self._sources.series_files:
            for series, cells in series_batches(table):
                if cells is None:
                    raise TableError(
                        f"{table.name} has no classes. Give a .ts file with @classLabel true, or "
                        "an .npz file with the arrays X and y."
                    )
                codes = self.labels.encode(cells)
                labelled = codes != NO_CLASS
                self._check(table.name, table, series)
                if n_left := int((~labelled).sum()):
                    log.warning("%s: left out %d series without a class.", table.name, n_left)
                if labelled.any():
                    yield Chunk(series[labelled], codes[labelled])
        if not self.n_rows:
            raise TableError(f"There are no series with a class in {self._sources.name}.")
        log.info(
            "Read %s series of %s from %s.",
            f"{self.n_rows:,}",
            counted(self._check.channels or 0, "channel"),
            self._sources.name,
        )

    def store_columns_in(self, model: Model) -> None:
        if self._rows:
            self._rows.store_columns_in(model)


class UnlabelledSeries:
    """Like UnlabelledRows, with values as LabelledSeries has them."""

    def __init__(
        self,
        scratch: ExitStack,
        sources: Sequence[str],
        options: ReadOptions,
        choice: Choice,
        model: Model,
        keep: Sequence[str] = (),
    ):
        options = replace(options, part="test", named_columns=tuple(keep))
        self._sources = _Sources(scratch, sources, options, choice, model)
        self._check = _Checker(model)
        self._rows = None
        if not self._sources.series_files:
            self._rows = UnlabelledRows(scratch, self._sources.tables, options, choice, model, keep)
        self.kept_names = self._rows.kept_names if self._rows else []

    def __iter__(self) -> Iterator[FeatureBatch]:
        for values, kept, _ in self._rows or ():
            series = as_objects(np.ascontiguousarray(values)[:, None])
            yield FeatureBatch(self._check(self._sources.name, self._rows, series), kept)
        for table in self._sources.series_files:
            for series, _ in series_batches(table):
                yield FeatureBatch(self._check(table.name, table, series), [])

    def verify(self) -> None:
        for source in [self._rows] if self._rows else self._sources.series_files:
            source.verify()
