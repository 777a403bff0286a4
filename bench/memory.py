"""The memory that a piece of work takes, by psutil and by memray, at its peak and at rest."""

import ctypes
import gc
import multiprocessing
import tempfile
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

import psutil

from bench.case import Json

T = TypeVar("T")
SAMPLING_INTERVAL = 0.001


def resident(work: Callable[[], T]) -> tuple[T, Json]:
    """The work's result, and how far the process's RSS rose while it ran and while it is held."""
    gc.collect()
    # Free pages that glibc has kept would otherwise hold part of the result uncounted.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    process, done = psutil.Process(), threading.Event()
    readings = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(SAMPLING_INTERVAL):
            readings.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        result = work()
    finally:
        done.set()
        watcher.join()
    gc.collect()
    rest = process.memory_info().rss
    return result, {"peak": max(*readings, rest) - readings[0], "rest": rest - readings[0]}


def _track(work: Callable[[], object], outcome: Connection) -> None:
    import memray

    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "heap.bin"
        with memray.Tracker(capture):
            result = work()
        del result
        reader = memray.FileReader(capture)
        rest = sum(record.size for record in reader.get_leaked_allocation_records())
        outcome.send({"peak": reader.metadata.peak_memory, "rest": rest})


def heap(work: Callable[[], object]) -> Json:
    """The bytes that the work asks of malloc and mmap, in a child process that memray watches."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_track, args=(work, sender))
    child.start()
    sender.close()
    child.join()
    if child.exitcode:
        raise RuntimeError(f"the process under memray ended with status {child.exitcode}")
    measured: Json = receiver.recv()
    return measured
