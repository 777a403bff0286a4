"""Runs cases, each in a fresh process, so that a crash costs one case and no heap is inherited."""

import logging
import math
import multiprocessing
import os
import subprocess
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import psutil

from bench import machine
from bench.case import Absent, Case, Json, Settings

# Processes fork from a server that has imported these once and has done nothing else.
PRELOADED = ["bench.catalogue", "bench.runner", "catboost"]
ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL")]
    + ["VECLIB_MAXIMUM_THREADS", "POLARS_MAX_THREADS"],
    "1",
)


def _measure(case: Case, settings: Settings, outcome: Connection) -> None:
    # Peers at their defaults warn of slow convergence, merged bins and rare classes.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)  # The run has already said what it read from a table.
    try:
        values = case.measure(settings, *case.arguments)
        outcome.send({"values": values, "cpu_seconds": sum(os.times()[:4])})
    except Absent as reason:
        outcome.send({"absent": str(reason)})
    except Exception as error:
        summary = f"{type(error).__name__}: {error}".partition("\n")[0]
        outcome.send({"failed": summary, "traceback": traceback.format_exc()})
    except KeyboardInterrupt:
        pass  # The run's own process reports it.


def _stamp() -> Json:
    date = f"{datetime.now(UTC):%Y-%m-%d}"
    return {"commit": machine.commit(), "product": machine.product(), "date": date}


def _end(pid: int) -> None:
    """Ends a case's process, and the commands and workers that it has started."""
    with suppress(psutil.NoSuchProcess):
        for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _run(
    cases: Sequence[Case], settings: Settings, at_once: int, deadline: float
) -> Iterator[tuple[Case, Json]]:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    waiting = list(reversed(cases))
    running: dict[Any, tuple[Case, Any, float, Json]] = {}
    try:
        while (waiting or running) and time.monotonic() < deadline:
            while waiting and len(running) < at_once:
                case = waiting.pop()
                stamp = _stamp()
                receiver, sender = context.Pipe(duplex=False)
                process = context.Process(target=_measure, args=(case, settings, sender))
                process.start()
                sender.close()
                running[receiver] = case, process, time.perf_counter(), stamp
            finished: list[Any] = wait(list(running), min(deadline - time.monotonic(), 3600))
            for receiver in finished:
                case, process, start, stamp = running.pop(receiver)
                try:
                    outcome = receiver.recv()
                except EOFError:
                    outcome = None
                process.join()
                died = {"failed": f"its process ended with status {process.exitcode}"}
                yield case, (outcome or died) | stamp | {"seconds": time.perf_counter() - start}
    finally:
        for _, process, _, _ in running.values():
            _end(process.pid)


def run(
    cases: Sequence[Case], settings: Settings, deadline: float = math.inf
) -> Iterator[tuple[Case, Json]]:
    """Yield each case with its record as it ends, until `time.monotonic()` passes the deadline.

    A timed case runs alone, and untimed ones that follow each other share the cores.
    """
    os.environ.update(ONE_THREAD)
    # The largest untimed cases need up to 3 GB each.
    at_once = settings.workers or max(1, min(machine.cores(), machine.memory() // 3_000_000_000))
    for timed, stretch in groupby(cases, lambda case: case.timed):
        yield from _run(list(stretch), settings, 1 if timed else at_once, deadline)


def _tracked(settings: Settings, capture: Path, measure: Callable[..., Json], *rest: Any) -> Json:
    import memray

    with memray.Tracker(capture, native_traces=True):
        values = measure(settings, *rest)
    return values


def flame_graph(case: Case, settings: Settings, page: Path) -> Json:
    """Run the case under memray and write its flame graph. The record's timings are void."""
    capture = settings.cache / "flamegraph.bin"
    capture.unlink(missing_ok=True)
    tracked = Case(case.name, _tracked, (capture, case.measure, *case.arguments))
    [(_, record)] = run([tracked], replace(settings, traced=True))
    if "values" in record:
        # A small case peaks while it makes its data, so the page lets the reader choose the span.
        draw = [sys.executable, "-m", "memray", "flamegraph", "--temporal", "--no-web", "--force"]
        subprocess.run([*draw, "--output", page, capture], check=True, stdout=subprocess.DEVNULL)
        capture.unlink()
    return record
