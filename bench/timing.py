"""Repeated, interleaved timing."""

import gc
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from bench.case import Json, Settings

SHORTEST_SAMPLE = 0.002
LONGEST_WARM_UP = 0.25


@dataclass(frozen=True)
class Job:
    run: Callable[[], float]  # Does the work once, and returns its seconds.
    rows: int


def call(work: Callable[[], object], rows: int) -> Job:
    """A job that times `work`, without the freeing of its result."""

    def run() -> float:
        start = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - start
        del result
        return seconds

    return Job(run, rows)


def each(work: Callable[..., object], *arrays: Any) -> Job:
    """A job that calls `work` with one row of the arrays at a time."""
    rows = [[array[i : i + 1] for array in arrays] for i in range(len(arrays[0]))]

    def loop() -> None:
        for row in rows:
            work(*row)

    return call(loop, len(rows))


def within(job: Job, before: Job | None = None, after: Job | None = None) -> Job:
    """The job between two uncounted ones, which make each of its runs start from the same state."""

    def run() -> float:
        if before:
            before.run()
        seconds = job.run()
        if after:
            after.run()
        return seconds

    return Job(run, job.rows)


def sample(job: Job) -> float:
    """One run, or the mean of as many as it takes for the clock's grain not to matter."""
    deadline = time.perf_counter() + SHORTEST_SAMPLE
    runs = [job.run()]
    while time.perf_counter() < deadline:
        runs.append(job.run())
    return sum(runs) / len(runs)


def interleave(
    settings: Settings, jobs: Mapping[str, Job], patience: float = 2.0, least: int = 3
) -> Json:
    """Time the jobs in turn, round after round, so that a slow spell hits them all.

    The first round only warms a job up, unless the job is slow. A job that has used `patience`
    seconds leaves once it has `least` samples.
    """
    rounds, least, patience = settings.pick((9, least, patience), (3, 1, 0.2))
    samples: dict[str, list[float]] = {name: [] for name in jobs}
    spent = dict.fromkeys(jobs, 0.0)

    def waiting() -> Iterable[str]:
        for name, taken in samples.items():
            if len(taken) < least or spent[name] < patience:
                yield name

    gc.collect()
    for warming in [True] + [False] * rounds:
        for name in waiting():
            start = time.perf_counter()
            seconds = sample(jobs[name])
            spent[name] += time.perf_counter() - start
            if not warming or seconds > LONGEST_WARM_UP:
                samples[name].append(seconds)
    return {name: {"rows": jobs[name].rows, "seconds": samples[name]} for name in jobs}
