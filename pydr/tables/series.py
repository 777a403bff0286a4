"""Files that hold whole series: the .ts format of aeon and sktime, and NumPy arrays."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pydr._wording import listing
from pydr.tables.arrays import ArrayTable
from pydr.tables.arrow import from_texts, to_numbers
from pydr.tables.errors import TableError
from pydr.tables.kinds import Kind
from pydr.tables.sources import Source
from pydr.tables.table import ReadOptions, Table


class SeriesBatch(NamedTuple):
    #: Objects, each an array of channels by time.
    series: NDArray[Any]
    #: Arrow strings, or None if the file has no classes.
    labels: pa.Array | None


def holds_series(table: Table) -> bool:
    """A bare matrix does not count, since one of its columns may be the class."""
    if not isinstance(table, ArrayTable):
        return isinstance(table, TsFile)
    rows = table.arrays[0]
    return rows.dtype.kind in "iuf" and (rows.ndim == 3 or rows.ndim == len(table.arrays) == 2)


def series_batches(table: Table) -> Iterator[SeriesBatch]:
    """For a table that `holds_series`."""
    if isinstance(table, TsFile):
        yield from table.series_batches()
        return
    assert isinstance(table, ArrayTable)
    rows = table.arrays[0] if table.arrays[0].ndim == 3 else table.arrays[0][:, None]
    is_plain = rows.dtype.isnative and rows.dtype.char != "e"
    for number, (_, [cells]) in enumerate(table.batches({}, [table.width - 1])):
        part = rows[number * table.batch_rows :][: len(cells)]
        series = as_objects(part if is_plain else part.astype(np.float64))
        yield SeriesBatch(series, cells if len(table.arrays) == 2 else None)


def as_objects(series: Collection[NDArray[Any]]) -> NDArray[Any]:
    return np.fromiter(series, object, len(series))


class TsFile(Table):
    """After a header of @ lines, each line has a series' channels and class, between colons."""

    def __init__(self, source: Source, options: ReadOptions):
        super().__init__(source.name, 1, None, options)
        self._source = source

    def verify(self) -> None:
        self._source.verify()

    def _read(
        self, positions: Sequence[int], typed: Mapping[int, Kind]
    ) -> Iterator[list[pa.Array]]:
        raise self._no_columns()

    @property
    def data_width(self) -> int:
        raise self._no_columns()

    def _no_columns(self) -> TableError:
        return TableError(f"{self.name} holds whole series, where a table was expected.", "series")

    def series_batches(self) -> Iterator[SeriesBatch]:
        header: dict[str, list[str]] = {}
        first = 1
        for block in self._source.blocks():
            lines = []
            for line in map(
                str.strip, block.decode(errors="replace").replace("\r", "\n").split("\n")
            ):
                if line[:1] in "#%":
                    continue
                if "@data" in header:
                    lines.append(line)
                else:
                    tag, *words = line.split()
                    header[tag.lower()] = words
            if lines:
                yield self._parse(lines, header, first)
                first += len(lines)
        if "@data" not in header:
            raise TableError(f"{self.name} has no @data line. Put one above the first series.")

    def _parse(self, lines: list[str], header: dict[str, list[str]], first: int) -> SeriesBatch:
        switched_on = {tag for tag, words in header.items() if words and words[0].lower() == "true"}
        if "@timestamps" in switched_on:
            raise TableError(
                f"{self.name} has time stamps. Resample it to even steps without them."
            )
        has_labels = bool({"@classlabel", "@targetlabel"} & switched_on)
        declared = header.get("@classlabel", [])[1:]
        known = {label.casefold() for label in declared}
        series, labels = [], []
        for number, line in enumerate(lines, first):
            channels = line.split(":")
            if has_labels:
                labels.append(channels.pop().strip())
                if not channels or (known and labels[-1].casefold() not in known):
                    raise TableError(
                        f"{self.name}, series {number} does not end in a colon and a class "
                        f"({listing(declared) or 'any'}). The file may be cut short."
                    )
            series.append([channel.strip() or "?" for channel in channels])
        return SeriesBatch(
            as_objects(self._values(series, first)), from_texts(labels) if has_labels else None
        )

    def _values(self, series: list[list[str]], first: int) -> list[NDArray[np.float64]]:
        import pyarrow.compute as pc

        text = ",".join(map(",".join, series)).replace("?", "nan")
        cells = pc.ascii_trim_whitespace(pc.split_pattern(from_texts([text]), ",").flatten())
        try:
            flat = to_numbers(cells.cast(pa.float64()))
        except pa.ArrowInvalid as error:
            # Arrow does not say where, so the series are read again one by one.
            for number, channels in enumerate(series if len(series) > 1 else (), first):
                self._values([channels], number)
            raise TableError(
                f"{self.name}, series {first}: {str(error)[:120]}. Write ? for a missing value."
            ) from None
        arrays, start = [], 0
        for channels in series:
            lengths = [channel.count(",") + 1 for channel in channels]
            arrays.append(_padded(flat[start : start + sum(lengths)], lengths))
            start += sum(lengths)
        return arrays


def _padded(flat: NDArray[np.float64], lengths: list[int]) -> NDArray[np.float64]:
    if min(lengths) == max(lengths):
        return flat.reshape(len(lengths), -1)
    values = np.full((len(lengths), max(lengths)), np.nan)
    values[np.arange(max(lengths)) < np.array(lengths)[:, None]] = flat
    return values
