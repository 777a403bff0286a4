import csv
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_wine

from pydr.cli import command_line


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))


@pytest.fixture
def run():
    """Run a command in this process, and check its status."""

    def run(line, *more, status=0, stdin=None):
        arguments = [*line.split(), *map(str, more)]
        result = CliRunner().invoke(command_line, arguments, stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture
def refusal(run):
    """The one message of a command that must fail and print no result."""

    def refusal(line, *more, status=1):
        result = run(line, *more, status=status)
        assert result.stdout == ""
        assert result.stderr.count("Error:") == 1
        return result.stderr.split("Error:")[1]

    return refusal


@pytest.fixture
def predictions(run):
    def predictions(line, *more, **options):
        text = run(f"predict {line}", *more, **options).stdout_bytes.decode()
        return list(csv.DictReader(io.StringIO(text, newline="")))

    return predictions


@pytest.fixture
def start():
    """Start a command as a process of its own."""
    processes = []

    def start(line, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "pydr", *line.split()]
        processes.append(subprocess.Popen(command, **(pipes | options)))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def save():
    def save(name, *rows):
        with open(name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)

    return save


@pytest.fixture
def wine(save):
    """scikit-learn's wines, also written to wine.csv with their class last, as `cultivar`."""
    wine = load_wine()
    wine.header = [*wine.feature_names, "cultivar"]
    wine.rows = [[*row, label] for row, label in zip(wine.data, wine.target, strict=True)]
    save("wine.csv", wine.header, *wine.rows)
    return wine


@pytest.fixture
def customers():
    """A frame with each kind of column, all but `name` telling. It is also in customers.csv."""
    rng, n = np.random.default_rng(0), 1500
    frame = pd.DataFrame(
        {
            "name": [f"customer {number}" for number in rng.permutation(n)],
            "plan": rng.choice(["Basic", "Plus", "Pro", None], n),
            "spend": np.where(rng.random(n) < 0.1, np.nan, rng.normal(50, 10, n).round(2)),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "shop": rng.integers(100, 112, n),
        }
    )
    score = (
        4.0 * (frame.plan == "Plus") + 4 * (frame.joined.dt.day_of_week > 4) + 3 * (frame.shop % 2)
    )
    score += (frame.spend.fillna(50) - 50) / 10 + rng.logistic(size=n) / 2
    frame["churn"] = np.where(score > 5, "yes", "no")
    frame.to_csv("customers.csv", index=False)
    return frame
