"""Between Arrow, NumPy and Python. Arrow's own constructors import pandas, which takes long."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def from_texts(texts: Sequence[str | None]) -> pa.Array:
    present = None
    if None in texts:
        is_text = [text is not None for text in texts]
        present = pa.py_buffer(np.packbits(is_text, bitorder="little"))
    encoded = [text.encode() if text else b"" for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [present, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def from_numbers(values: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numbers(column: pa.Array) -> NDArray[Any]:
    """With NaN for null, and otherwise without a copy."""
    if not column.null_count:
        return np.from_dlpack(column)
    tensor = pa.RecordBatch.from_arrays([column], [""]).to_tensor(null_to_nan=True)
    return np.ravel(tensor.to_numpy())


def to_texts(column: pa.Array) -> pa.Array:
    """Cells of any type as text, which is empty for null and NaN."""
    if column.type == pa.string() and not column.null_count:
        return column
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        return to_texts(column.dictionary_decode())
    try:
        texts, empty = column.cast(pa.string()), from_texts([""])[0]
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        texts = None
    # Arrow would write a duration as a count, whose unit is lost.
    if texts is None or pa.types.is_duration(column.type):
        return from_texts(["" if cell is None else str(cell) for cell in column.to_pylist()])
    if pa.types.is_floating(column.type):
        texts = pc.if_else(pc.is_nan(column), empty, texts)
    return pc.coalesce(texts, empty)


def distinct(texts: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """The different texts in the order of their first rows, and which of them each row has."""
    encoded = texts.dictionary_encode()
    return encoded.dictionary.to_pylist(), to_numbers(encoded.indices)


def mapped(texts: pa.Array, function: Callable[[str], Any], dtype: Any = float) -> NDArray[Any]:
    """`function` of each cell, at the cost of one call for each different text."""
    cells, codes = distinct(texts)
    return np.array(list(map(function, cells)), dtype)[codes]
