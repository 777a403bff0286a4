import os
import re
import subprocess
import sys
from pathlib import Path

import pydr


def test_it_writes_what_export_c_does(run, wine):
    run("train wine.csv -o wine.model")
    pydr.load("wine.model").export_c("python.h", "wine")
    expected = Path("python.h").read_bytes()
    assert run("export wine.model -o - --name wine").stdout_bytes == expected
    run("export wine.model -o wine.h")
    run("export wine.model -o wine.h --name wine")
    assert Path("wine.h").read_bytes() == expected


def test_it_replaces_only_its_own_headers(run, refusal, wine):
    run("train wine.csv -o wine.model")
    run("export wine.model -o wine.h")
    Path("own.h").write_text("int own(void);\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "also an input" in refusal("export wine.model -o wine.model")
    assert "would be lost" in refusal("export wine.model -o wine.csv")
    assert "would be lost" in refusal("export wine.model -o own.h")
    assert "name in C" in refusal("export wine.model -o wine.h --name red-wine")
    assert "not a pydr model" in refusal("export wine.csv -o wine.h")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_exact_methods_are_refused(run, refusal, wine):
    run("train wine.csv --method dr -o wine.model")
    assert "--method ensemble" in refusal("export wine.model -o wine.h")


def test_the_manual_takes_a_csv_file_to_a_c_program(request):
    manual = (request.config.rootpath / "docs" / "deploying.md").read_text()
    Path("main.c").write_text(*re.findall(r"```c\n(.*?)```", manual, re.S))
    script = "".join(re.findall(r"```sh\n(.*?)```", manual, re.S))
    functions = 'python() { "$PYTHON" "$@"; }; pydr() { python -m pydr "$@"; }\n'
    shown = subprocess.check_output(
        ["bash", "-eo", "pipefail", "-c", functions + script],
        env=os.environ | {"PYTHON": sys.executable},
        text=True,
    )
    assert re.findall(r"^(\w+) [01]\.\d\d$", shown, re.M) == ["check", "pass"]
