"""No command loses a file, whatever happens to its process."""

import fcntl
import os
import pty
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import pydr


@pytest.fixture
def model(run, wine):
    run("train wine.csv -o m --method dr")
    return Path("m")


@pytest.fixture
def long_file(wine):
    header, body = Path("wine.csv").read_text().split("\n", 1)
    Path("long.csv").write_text(f"{header}\n{body * 2000}")


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def wait_for(pattern, process):
    while not any(path.stat().st_size for path in Path().glob(pattern)):
        assert process.poll() is None
        time.sleep(0.002)


@pytest.mark.parametrize(
    "line",
    [
        "train wine.csv -o wine.csv",
        "train wine.csv -o ./soft.png",
        "train wine.csv -o hard",
        "predict m wine.csv -o wine.csv",
        "predict m wine.csv -o m",
        "merge m m -o m",
        "evaluate wine.csv --loo --plot soft.png",
        "inspect m --explain wine.csv --row 1 --plot soft.png",
    ],
)
def test_output_that_is_an_input_is_refused(refusal, model, line):
    os.symlink("wine.csv", "soft.png")
    os.link("wine.csv", "hard")
    before = folder()
    assert "also an input" in refusal(line)
    assert folder() == before


def test_a_model_and_a_table_do_not_replace_each_other(run, refusal, model):
    shutil.copy("wine.csv", "other.csv")
    shutil.copy("m", "other")
    before = folder()
    assert "looks like data" in refusal("train -o other.csv wine.csv")
    assert "is a model" in refusal("predict m wine.csv -o other")
    assert "is a model" in refusal("evaluate m wine.csv --cv 2")
    assert folder() == before
    run("train wine.csv -o other --method dr")


@pytest.mark.parametrize(
    "line", ["predict m wine.csv -o {}", "train wine.csv -o {}", "inspect m --plot {}"]
)
@pytest.mark.parametrize("header", ["", "a,b\n", "a," * 13 + "prediction\n"])
def test_no_output_replaces_data(refusal, model, line, header):
    name = "one.svg" if "plot" in line else "one"
    Path(name).write_text(header + "1,2\n3,4\n")
    before = folder()
    assert "looks like data" in refusal(line.format(name))
    assert folder() == before


def test_predictions_replace_predictions(run, model):
    for options in ("--proba --keep ash --keep hue", "", "--keep cultivar", "--proba"):
        run(f"predict m wine.csv -o out.csv {options}")
    assert Path("out.csv").read_text().startswith("prediction,proba_0")


def test_updates_that_save_at_one_moment_lose_no_rows(start, model):
    with open("m", "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        both = [start("train wine.csv -o m --update") for _ in range(2)]
        for process in both:
            assert any(b"has learnt" in line for line in process.stderr)
    assert sorted(process.wait() for process in both) == [0, 1]
    assert pydr.load("m").n_samples_seen_ == 2 * 178


def test_output_that_is_redirected_standard_input_is_refused(start, wine):
    with open("wine.csv") as data:
        assert b"also an input" in start("train - -o wine.csv", stdin=data).communicate()[1]


def test_late_bad_row_leaves_the_old_predictions(refusal, model, long_file):
    with open("long.csv", "a") as file:
        file.write("1,2,3\n")
    Path("out.csv").write_text("old")
    before = folder()
    assert "row 356001" in refusal("predict m long.csv -o out.csv")
    assert folder() == before


def test_replacing_keeps_links_and_permissions(run, model):
    Path("real.csv").touch(0o600)
    os.symlink("real.csv", "out.csv")
    run("predict m wine.csv -o out.csv")
    assert Path("real.csv").read_text().startswith("prediction")
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("line", ["train wine.csv -o m --update", "predict m wine.csv -o out.csv"])
def test_full_disk_leaves_the_old_file(start, model, line):
    Path("out.csv").write_text("old")
    before = folder()
    process = start(
        line,
        # Python would leave its cached bytecode cut short too, for every later run.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    errors = process.communicate()[1].decode()
    assert process.returncode == 1
    assert "File too large" in errors.splitlines()[-1]
    assert "Traceback" not in errors
    assert folder() == before


@pytest.mark.parametrize(("kilobytes", "status"), [(300_000, 1), (700_000, 0)])
def test_limited_address_space_gives_no_traceback(start, model, kilobytes, status):
    limit = (kilobytes << 10,) * 2
    process = start(
        "predict m wine.csv", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit)
    )
    errors = process.communicate(timeout=60)[1]
    assert (process.returncode, errors.startswith(b"Error: Out of memory")) == (status, status == 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_during_predict_leaves_the_old_file(start, model, long_file, number):
    Path("out.csv").write_text("old")
    Path("tmp").mkdir()
    process = start(
        "predict m --proba -o out.csv" + " long.csv" * 10,
        env=os.environ | {"TMPDIR": "tmp"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(".*.partial", process)
    process.send_signal(number)
    errors = process.communicate()[1]
    assert Path("out.csv").read_text() == "old"
    if number != signal.SIGKILL:
        assert (process.returncode, errors) == (128 + number, b"Interrupted.\n")
        assert not [*Path().glob(".*.partial"), *Path("tmp").iterdir()]


def test_kill_while_an_update_is_saved_leaves_the_old_model(model):
    before = model.read_bytes()
    # The system kills a process that writes past this limit, so it dies halfway through the file.
    code = f"""
import resource, signal, sys
from pydr.cli import command_line
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) // 2},) * 2)
command_line("train wine.csv -o m --update".split())"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert ended.returncode == -signal.SIGXFSZ
    assert [path.stat().st_size for path in Path().glob(".*")] == [len(before) // 2]
    assert model.read_bytes() == before


def test_update_does_not_undo_one_that_overtook_it(run, start, model):
    header, body = Path("wine.csv").read_bytes().split(b"\n", 1)
    slow = start("train - -o m --update", env=os.environ | {"TMPDIR": "."})
    slow.stdin.write(header + b"\n" + body * 200)
    wait_for("pydr-*/input", slow)
    run("train wine.csv -o m --update")
    assert b"changed m meanwhile" in slow.communicate()[1]
    assert pydr.load("m").n_samples_seen_ == 2 * 178


def test_closed_pipe_ends_quietly(start, model, long_file):
    process = start("predict m long.csv --proba")
    assert process.stdout.readline().startswith(b"prediction,")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_progress_shows_on_a_terminal_only(run, start, wine):
    assert "Reading" not in run("train wine.csv -o m").stderr
    screen, terminal = pty.openpty()
    start("train wine.csv -o m", stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as output, suppress(OSError):
        while part := output.read(4096):
            shown += part
    assert b"Reading" in shown
    assert re.search(rb"Learning.*100%.*0:00:00.* left", shown)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)


def test_help_imports_nothing_heavy():
    code = """
import sys
from pydr.cli import command_line
for words in [[]] + [[name] for name in command_line.commands]:
    command_line([*words, "--help"], standalone_mode=False)
print(sorted({"numpy", "pyarrow", "sklearn"} & set(sys.modules)))"""
    printed = run_python(code).stdout
    assert printed.count("Usage:") == 8
    assert printed.endswith("[]\n")


def test_only_evaluate_imports_scikit_learn(customers):
    code = """
import sys
from pydr.cli import command_line
for line in ("train customers.csv -o m", "train customers.csv -o m --update", "inspect m",
             "predict m customers.csv --proba", "inspect m --explain customers.csv --row 1"):
    command_line(line.split(), standalone_mode=False)
print(sorted({"sklearn", "pandas", "scipy"} & set(sys.modules)))"""
    assert run_python(code).stdout.endswith("\n[]\n")


def test_commands_need_neither_pandas_nor_duckdb(wine):
    code = """
import sys
class Absent:
    def find_spec(name, *_):
        if name in ("pandas", "duckdb", "polars", "matplotlib"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
from pydr.cli import command_line, learning
learning.MEMORY_BUDGET = 20_000
for line in ("train wine.csv -o m", "predict m wine.csv --proba"):
    command_line(line.split(), standalone_mode=False)"""
    assert len(run_python(code).stdout.splitlines()) == 179
