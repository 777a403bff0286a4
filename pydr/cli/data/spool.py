"""Rows that do not fit in memory, kept on disk and given back well mixed."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from math import floor
from typing import NamedTuple

import numpy as np

from pydr.cli.data.chunks import Chunk, gather

_BLOCKS_A_CHUNK = 128


class _Stored(NamedTuple):
    n_rows: int
    block_rows: int
    #: Where each block starts in the file.
    offsets: list[int]


class Spool:
    """Each chunk is stored shuffled, and each part that is read takes a slice of every chunk.

    So a part is a fair sample of the whole, whatever the file's order, without a sort.
    """

    def __init__(self, scratch: ExitStack, seed: int):
        # A file without a name leaves nothing behind, even after a kill, and has no other writer.
        self._file = scratch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._random = np.random.default_rng(seed)
        self._chunks: list[_Stored] = []

    def add(self, chunk: Chunk) -> None:
        order = self._random.permutation(len(chunk.codes))
        stored = _Stored(len(order), max(len(order) // _BLOCKS_A_CHUNK, 256), [])
        try:
            for start in range(0, len(order), stored.block_rows):
                stored.offsets.append(self._file.tell())
                block = chunk.take(order[start : start + stored.block_rows])
                pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise OSError(
                f"Cannot keep the rows in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        self._chunks.append(stored)

    def read(self, start: float, stop: float) -> Chunk:
        """The rows from one share of the whole to another, each from 0 to 1."""
        return gather(block for chunk in self._chunks for block in self._blocks(chunk, start, stop))

    def parts(self) -> list[tuple[float, float]]:
        """Shares for `read` that cover the rows, each about the size of a chunk."""
        return list(pairwise(np.linspace(0, 1, len(self._chunks) + 1).tolist()))

    def _blocks(self, chunk: _Stored, start: float, stop: float) -> Iterator[Chunk]:
        first, end = floor(chunk.n_rows * start), floor(chunk.n_rows * stop)
        step = chunk.block_rows
        first_block = min(first // step, len(chunk.offsets) - 1)
        self._file.seek(chunk.offsets[first_block])
        for row in range(first_block * step, max(end, first_block * step + 1), step):
            block: Chunk = pickle.load(self._file)
            yield block.take(slice(max(first - row, 0), end - row))
