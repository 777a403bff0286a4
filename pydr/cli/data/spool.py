"""Rows that do not fit in memory, kept on disk and given back well mixed."""

import tempfile
from contextlib import ExitStack
from itertools import pairwise

import numpy as np

from pydr.cli.data.chunks import Chunk

_CELLS_A_WRITE = 1 << 18


class Spool:
    """Each chunk is stored shuffled, and each part that is read takes a slice of every chunk.

    So a part is a fair sample of the whole, whatever the file's order, without a sort.
    """

    def __init__(self, scratch: ExitStack, n_features: int, seed: int):
        # A file without a name leaves nothing behind, even after a kill.
        self._file = scratch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self.features = n_features
        self._width = n_features + 1  # A row's code is its last cell.
        self._random = np.random.default_rng(seed)
        self._sizes: list[int] = []

    def add(self, chunk: Chunk) -> None:
        order = self._random.permutation(len(chunk.codes))
        step = max(_CELLS_A_WRITE // self._width, 1)
        try:
            for start in range(0, len(order), step):
                rows = order[start : start + step]
                self._file.write(np.column_stack([chunk.values[rows], chunk.codes[rows]]).data)
            self._file.flush()
        except OSError as error:
            raise OSError(
                f"Cannot keep the rows in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        self._sizes.append(len(order))

    def read(self, start: float, stop: float) -> Chunk:
        """The rows from one share of the whole to another, each from 0 to 1."""
        sizes = np.array(self._sizes)
        firsts, ends = (np.floor(sizes * share).astype(np.int64) for share in (start, stop))
        rows = np.empty(((ends - firsts).sum(), self._width))
        slices = np.split(rows, np.cumsum(ends - firsts)[:-1])
        for first, part in zip(np.cumsum(sizes) - sizes + firsts, slices, strict=True):
            self._file.seek(first * self._width * rows.itemsize)
            self._file.readinto(part.reshape(-1).view(np.uint8).data)
        return Chunk(rows[:, :-1], rows[:, -1].astype(np.int32))

    def parts(self, stop: float = 1.0) -> list[tuple[float, float]]:
        """Shares for `read` that cover the rows up to `stop`, each about the size of a chunk."""
        return list(pairwise(np.linspace(0, stop, len(self._sizes) + 1).tolist()))
