"""The command line, as fresh processes on CSV files, beside DuckDB reading the same file."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from bench.case import SEED, Case, Json, Settings
from bench.datasets import collections, digits
from bench.datasets.split import Array
from bench.measure import common
from bench.peers.today import METHODS
from bench.timing import Job, call, interleave, within

# Summing makes DuckDB parse every cell, which counting would not.
READ = (
    "import duckdb, sys; "
    "duckdb.execute('select sum(columns(*)) from read_csv(?)', [sys.argv[1]]).fetchall()"
)
# Text and dates have no sum, and their count needs every cell too.
READ_MIXED = READ.replace("sum(", "count(")


@dataclass
class Command:
    arguments: list[str]
    peaks: list[int] = field(default_factory=list)  # Each run's highest RSS.

    def run(self) -> float:
        # The run holds libraries to one thread, but a command may use all cores.
        free = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
        with tempfile.TemporaryFile("w+") as messages:
            start, peak = time.perf_counter(), 0
            process = psutil.Popen(
                self.arguments, stdout=subprocess.DEVNULL, stderr=messages, env=free
            )
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, process.memory_info().rss)
                time.sleep(0.005)
            seconds = time.perf_counter() - start
            if process.returncode:
                messages.seek(0)
                last = messages.read().strip().rpartition("\n")[2]
                raise RuntimeError(f"a command ended with status {process.returncode}: {last}")
        self.peaks.append(peak)
        return seconds


def pydr_command(*arguments: object) -> Command:
    return Command([sys.executable, "-m", "pydr", *map(str, arguments)])


def _duckdb(path: Path, program: str = READ) -> Command:
    return Command([sys.executable, "-c", program, str(path)])


def _write_csv(path: Path, X: Array, y: Array) -> Path:
    pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(path, index=False)
    return path


def _repeat_rows(source: Path, path: Path, size: int) -> int:
    """Write a CSV file of at least `size` bytes with the source's rows, and count its rows."""
    header, _, body = source.read_bytes().partition(b"\n")
    copies = -(-size // len(body))
    with path.open("wb") as file:
        file.writelines([header + b"\n", *[body] * copies])
    return copies * body.count(b"\n")


def large_file(settings: Settings) -> Json:
    """`pydr predict` with each method's model of Digits-48, on a file and on a tenth of it."""
    data = digits.digits(settings, 48, settings.pick(digits.IMAGES, 500))
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        train = _write_csv(Path(folder, "train.csv"), data.X_train.astype(int), data.y_train)
        test = _write_csv(Path(folder, "test.csv"), data.X_test.astype(int), data.y_test)
        return _beside_reading(settings, train, test, METHODS, READ)


def large_mixed_file(settings: Settings) -> Json:
    """The same with the ensemble, on orders that have numbers, categories, dates and an id."""
    rows = settings.pick(50_000, 1_000)
    orders = _orders(2 * rows)
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        train, test = Path(folder, "train.csv"), Path(folder, "test.csv")
        orders[:rows].to_csv(train, index=False)
        orders[rows:].to_csv(test, index=False)
        return _beside_reading(settings, train, test, ["Ensemble"], READ_MIXED)


def _orders(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    placed = pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(10**8, size=rows), "s")
    columns: dict[str, Any] = {"order": [f"ORD-{n:07}" for n in rng.permutation(rows)]}
    columns["placed"] = placed
    score = rng.logistic(size=rows) + (placed.day_of_week > 4)
    sizes = {"member": 2, "channel": 4, "payment": 6, "country": 40, "city": 500, "item": 5_000}
    for name, levels in sizes.items():
        codes = (levels * rng.random(rows) ** 2).astype(int)
        columns[name] = [f"{name} {code}" for code in codes]
        score += rng.normal(scale=0.7, size=levels)[codes]
    for name in ("price", "weight", "distance", "age", "visits", "discount"):
        values = rng.lognormal(3, 1, rows).round(2)
        columns[name] = np.where(rng.random(rows) < 0.02, np.nan, values)
        score += rng.normal(scale=0.5) * (np.log1p(values) - 3)
    score += 2 * (columns["price"] > 20) * (columns["distance"] > 20)
    return pd.DataFrame(columns | {"returned": np.where(score > 2, "yes", "no")})


def _beside_reading(
    settings: Settings, train: Path, test: Path, methods: Sequence[str], read: str
) -> Json:
    size = settings.pick(10**9, 10**7)
    whole, tenth = test.with_name("whole.csv"), test.with_name("tenth.csv")
    rows = _repeat_rows(test, whole, size)
    _repeat_rows(test, tenth, size // 10)
    outputs = {method: test.with_name(f"{method}.csv") for method in methods}
    small, large = {}, {}
    for method, output in outputs.items():
        model = output.with_suffix(".pydr")
        pydr_command("train", train, "-o", model, "--method", method.lower()).run()
        small[method] = pydr_command("predict", model, tenth, "-o", output)
        large[method] = pydr_command("predict", model, whole, "-o", output)
        small[method].run()
    commands = large | {"DuckDB": _duckdb(whole, read)}
    timings = interleave(settings, {name: Job(c.run, rows) for name, c in commands.items()})
    for output in outputs.values():
        if (lines := output.read_bytes().count(b"\n")) != rows + 1:
            raise RuntimeError(f"{rows} rows gave {lines} lines of predictions")
    peak = {m: {"whole": max(large[m].peaks), "tenth": max(small[m].peaks)} for m in methods}
    return {"bytes": whole.stat().st_size, "rows": rows, "peak": peak, "time": timings}


def every_operation(settings: Settings, method: str, rows: int) -> Json:
    """The operations of `operations.every_operation` that have a command."""
    _, data = collections.long_series(settings, max(rows, 100))
    with tempfile.TemporaryDirectory(dir=settings.cache) as folder:
        train = _write_csv(Path(folder, "train.csv"), data.X_train.round(4), data.y_train)
        test = _write_csv(Path(folder, "test.csv"), data.X_test[:rows].round(4), data.y_test[:rows])
        model, other = Path(folder, "model.pydr"), Path(folder, "other.pydr")
        chosen = "--method", method.lower()
        fit = pydr_command("train", train, "-o", model, *chosen)
        commands = {"predict": pydr_command("predict", model, test)}
        if rows == 1:
            fit.run()
            commands["explain"] = pydr_command("inspect", model, "--explain", test, "--row", 1)
        else:
            commands = {"fit": fit} | commands
        if rows > 100:  # With fewer, each of these would show only the time to start.
            commands["partial_fit"] = pydr_command("train", test, "-o", other, "--update")
            commands["predict_proba"] = pydr_command("predict", model, test, "--proba")
            commands["load"] = pydr_command("inspect", model)
            if method == "DR":
                commands["merge"] = pydr_command("merge", model, model, "-o", other)
                commands["leave_one_out"] = pydr_command("evaluate", train, "--loo", *chosen)
        commands["DuckDB"] = _duckdb(test)
        jobs = {name: Job(command.run, rows) for name, command in commands.items()}
        if "partial_fit" in jobs:
            copying = call(lambda: shutil.copy(model, other), 0)
            jobs["partial_fit"] = within(jobs["partial_fit"], before=copying)
        return {
            "method": method,
            "rows": rows,
            "time": interleave(settings, jobs, patience=0.5, least=2),
        }


def cases(settings: Settings) -> Iterator[Case]:
    sizes = {"single": 1, "batch": common.batch_rows(settings)}
    yield Case("csv", large_file)
    yield Case("csv/mixed", large_mixed_file)
    for method in settings.pick(METHODS, METHODS[:1]):
        for size in settings.pick(list(sizes), ["batch"]):
            yield Case(f"commands/{method.lower()}/{size}", every_operation, (method, sizes[size]))
