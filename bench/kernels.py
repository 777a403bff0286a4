"""Work on another of pydr's kernels. A process chooses its kernel once, so each gets a worker."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

import pydr


def _choose(kernel: str | None) -> list[str]:
    if kernel:
        os.environ["PYDR_KERNEL"] = kernel
        if pydr.kernel() != kernel:
            raise RuntimeError(f"asked for the {kernel} kernel, but got {pydr.kernel()}")
    return list(pydr.kernels())


def names() -> list[str]:
    """Asked in a worker, lest this process choose a kernel that later workers would inherit."""
    with worker(None) as pool:
        return pool.submit(_choose, None).result()


@contextmanager
def worker(kernel: str | None) -> Iterator[ProcessPoolExecutor]:
    """Enter it before this process has used pydr."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        pool.submit(_choose, kernel).result()
        yield pool
