"""From a path, or ``-`` for standard input, to the table that reads it."""

import lzma
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from pydr._wording import listing
from pydr.tables.arrays import ArrayTable
from pydr.tables.delimited import DelimitedTable
from pydr.tables.errors import TableError, unreadable
from pydr.tables.foreign import ArffTable, ParquetTable, SheetTable
from pydr.tables.libsvm import LibsvmTable
from pydr.tables.series import TsFile
from pydr.tables.sources import BLOCK_BYTES, Source
from pydr.tables.table import ReadOptions, Table

STANDARD_INPUT = "-"
_MOST_LAYERS = 3


def _open_xz(file: IO[bytes]) -> Any:
    unpacked: Any = lzma.LZMAFile(file)  # noqa: SIM115
    # By default a damaged second stream passes for trailing garbage, and its rows are dropped.
    unpacked._buffer.raw._trailing_error = ()
    return unpacked


_COMPRESSIONS = {
    rb"\x1f\x8b": partial(pa.CompressedInputStream, compression="gzip"),
    rb"BZh\d(1AY|\x17rE)": partial(pa.CompressedInputStream, compression="bz2"),
    rb"\x28\xb5\x2f\xfd|P\*M\x18": partial(pa.CompressedInputStream, compression="zstd"),
    rb"\xfd7zXZ": _open_xz,
}
_BINARY_TABLES = {
    rb"PAR1\x15": ParquetTable,
    rb"\x93NUMPY": ArrayTable,
    rb"\xd0\xcf\x11": SheetTable,
}
_BYTE_ORDER_MARKS = {rb"\xff\xfe\0\0|\0\0\xfe\xff": "utf-32", rb"\xff\xfe|\xfe\xff": "utf-16"}
_NOT_READ = {
    rb"\x89PYDR": "a model",
    rb"(?s).{257}ustar[\0 ]": "a tar archive",
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"Rar!\x1a": "a RAR archive",
    rb'\x04"M\x18': "an LZ4 file",
    rb"\x1f\x9d": "a .Z file",
    rb"ARROW1|FEA1|\xff\xff\xff\xff": "an Arrow or Feather file",
    rb"ORC[\0-\x1f]{2}": "an ORC file",
    rb"Obj\x01": "an Avro file",
    rb"\x89HDF": "an HDF5 file",
    rb"CDF[\x01\x02]": "a NetCDF file",
    rb"MATLAB \d": "a MATLAB file",
    rb"SQLite format": "an SQLite database",
    rb"(?s).{8}DUCK[\0-\x7f]\0": "a DuckDB database",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"RD[XA]\d\n|X\n\0\0": "an R data file",
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01": "a Stata file",
    rb"\0{12}\xc2\xea|HEADER RECORD\*": "a SAS file",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    rb'(\xef\xbb\xbf)?\s*((\[\s*)?\{\s*"|\[\s*\[)': "JSON",
}
_ARFF = re.compile(rb"(\s*+%.*+)*+\s*@relation\s", re.I)
_TS = re.compile(rb"(\s*+[#%].*+)*+\s*@(problemname|timestamps|univariate|classlabel)\s", re.I)
_LIBSVM = re.compile(
    rb"(\s*+(#.*+|[-+.\de]++\s*\n))*+"  # Comments, and rows of zeros.
    rb"\s*[-+]?\d*\.?\d+(e[-+]?\d+)?(,\d+)*([ \t]+(\d+|qid):[-+.\w]+)++\s*?[#\r\n]"
)
_BESIDE_A_TABLE = re.compile(r"__MACOSX/|(^|/)(\.|readme|licen[cs]e)|(/|\.names|\.md|\.pdf)$", re.I)


def open_table(path: str | Table, options: ReadOptions, scratch: ExitStack) -> Table:
    """The first bytes tell the format, whatever the name. `scratch` holds any temporary copy."""
    if isinstance(path, Table):
        return path
    source = Source(Path(path), path, options.encoding)
    # A table is read more than once, which a pipe does not allow.
    if path == STANDARD_INPUT:
        piped = iter(partial(sys.stdin.buffer.read, BLOCK_BYTES), b"")
        source.name, source.path = "standard input", _copy(piped, scratch)
    elif not source.path.is_file():
        source.path = _copy(source.chunks(), scratch)

    def unpacked() -> Path:
        return _copy(source.chunks(), scratch) if source.layers else source.path

    for _ in range(_MOST_LAYERS + 1):
        start = next(source.chunks(512), b"")
        if layer := _by_signature(_COMPRESSIONS, start):
            source.layers.append(layer)
        elif start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            source.path, source.layers = unpacked(), []
            if package := _enter_zip(source):
                return package(source.path, source.name, options)
        elif binary := _by_signature(_BINARY_TABLES, start):
            table: Table = binary(unpacked(), source.name, options)
            return table
        else:
            return _text_table(source, start, options)
    raise TableError(f"{source.name} is packed many times over. Unpack it.")


def _text_table(source: Source, start: bytes, options: ReadOptions) -> Table:
    if other := _by_signature(_NOT_READ, start):
        raise TableError(
            f"{source.name} is {other}, where a table was expected. "
            "Give a file that holds one table, such as CSV or Parquet."
        )
    source.encoding = source.encoding or _by_signature(_BYTE_ORDER_MARKS, start)
    if source.encoding is None and re.match(rb"\0?([^\0]\0){3}", start):
        codec = "utf-16-le" if start[0] else "utf-16-be"
        raise TableError(f"{source.name} seems to be {codec}, but lacks its mark.", "encoding")
    head = next(source.blocks(), b"")
    if _TS.match(head):
        return TsFile(source, options)
    if _ARFF.match(head):
        return ArffTable(source, options)
    if options.delimiter is None and _LIBSVM.match(head):
        return LibsvmTable(source, options)
    return DelimitedTable(source, options)


def _enter_zip(source: Source) -> type[ArrayTable | SheetTable] | None:
    """The format that the whole archive is, or else None, with `source` set to its one table."""
    fix = "The zip file is damaged or cut short. Copy or pack it again."
    with unreadable(source.name, fix), zipfile.ZipFile(source.path) as archive:
        members = [m for m in archive.infolist() if not _BESIDE_A_TABLE.search(m.filename)]
        names = [member.filename for member in members]
        if any(member.flag_bits & 1 for member in members):
            raise TableError(f"{source.name} is encrypted. Unpack it with its password.")
        if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(names):
            # The workbook's reader stops before the checksums.
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} fails its checksum")
            return SheetTable
    if names and all(name.endswith(".npy") for name in names):
        return ArrayTable
    if len(names) != 1:
        raise TableError(
            f"{source.name} is an archive of {listing(names) or 'no table'}. "
            "Unpack it, and name the table to read."
        )
    source.layers.append(lambda file: zipfile.ZipFile(file).open(members[0]))  # noqa: SIM115
    return None


def _by_signature(choices: dict[bytes, Any], start: bytes) -> Any:
    return next((choice for mark, choice in choices.items() if re.match(mark, start)), None)


def _copy(chunks: Iterable[bytes], scratch: ExitStack) -> Path:
    path = Path(scratch.enter_context(tempfile.TemporaryDirectory(prefix="pydr-")), "input")
    with path.open("wb") as file:
        file.writelines(chunks)
    return path
