import json
import os
import time

import numpy as np
import pytest
from click.testing import CliRunner

from bench import machine, memory, publish, runner
from bench.__main__ import main
from bench.case import Absent, Case, Settings, matches

IRIS, WINE = "tables/bundled_iris/quality", "tables/bundled_wine/quality"


def succeed(settings):
    return {"answer": 42}


def fail(settings):
    raise ValueError("no good")


def lack(settings):
    raise Absent("a peer")


def die(settings):
    os._exit(3)


def hang(settings):
    time.sleep(600)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """The runner limits the threads of the processes that it starts through the environment."""
    for name in runner.ONE_THREAD:
        monkeypatch.setenv(name, "1")


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """The command, with its catalogue cut down to a few small cases."""
    from bench import catalogue

    whole = catalogue.cases
    kept = IRIS, WINE, "space/random-15/1000", "thesis/Table/2-fold/dr"
    monkeypatch.setattr(catalogue, "cases", lambda s: [c for c in whole(s) if c.name in kept])
    return lambda *options: CliRunner().invoke(main, ["--out", str(tmp_path), *map(str, options)])


def records(folder):
    return json.loads((folder / "results.json").read_text())["cases"]


def test_patterns_match_names_and_whole_groups():
    assert matches("dr/memory/random-48", "dr")
    assert matches("tables/iris/ensemble", "*/ensemble")
    assert not matches("time/digits-15/10000", "time/digits-15/1000")


def test_a_failing_or_dying_case_loses_no_other(tmp_path):
    cases = [Case(measure.__name__, measure) for measure in (fail, die, lack, succeed)]
    found = {case.name: record for case, record in runner.run(cases, Settings(tmp_path))}
    assert found["fail"]["failed"] == "ValueError: no good"
    assert found["die"]["failed"].endswith("status 3")
    assert found["lack"]["absent"] == "a peer"
    assert found["succeed"]["values"] == {"answer": 42}


def test_a_run_resumes_and_redoes_only_what_is_asked(bench, tmp_path):
    assert "bundled_iris" in bench("--quick", "--only", IRIS).stdout
    first = records(tmp_path)
    assert list(first) == [IRIS]

    assert bench("--quick").exit_code == 0
    second = records(tmp_path)
    assert len(second) == 3
    assert second[IRIS] == first[IRIS]
    page = (tmp_path / "report.html").read_text()
    assert "absent: MNIST" in page

    assert bench("--quick", "--redo", "*/*wine").exit_code == 0
    third = records(tmp_path)
    assert [name for name in third if third[name] != second[name]] == [WINE]
    assert third[WINE]["values"] == second[WINE]["values"]


def test_only_a_run_of_the_committed_product_is_published(bench, tmp_path, monkeypatch):
    def state(product, changed):
        monkeypatch.setattr(machine, "product", lambda: product)
        monkeypatch.setattr(machine, "changed_code", lambda: changed)

    def published():
        arguments = [str(tmp_path / "results.json"), "--docs", str(tmp_path / "docs")]
        return CliRunner().invoke(publish.main, arguments)

    state("first", ["pydr/ensemble.py"])
    bench("--quick", "--only", IRIS)
    assert "uncommitted changes (pydr/ensemble.py)" in published().stderr
    state("first", [])
    assert "ran with uncommitted changes" in published().stderr
    state("second", [])
    assert "measured other code" in published().stderr
    assert not (tmp_path / "docs").exists()

    bench("--quick", "--only", WINE)
    assert list(records(tmp_path)) == [WINE]
    assert published().exit_code == 0
    page = (tmp_path / "docs" / "benchmarks.md").read_text()
    assert "bundled\\_wine" in page
    assert "2 of the run's 3 cases have no result" in page
    assert (tmp_path / "docs" / "thesis.md").exists()


def test_a_run_that_is_out_of_time_still_reports(bench, tmp_path, monkeypatch):
    cases = [Case("slow", hang), Case("later", succeed)]
    monkeypatch.setattr("bench.catalogue.cases", lambda _: cases)
    assert bench("--minutes", 0.02).exit_code == 0
    assert "| slow, later | not run |" in (tmp_path / "report.md").read_text()


def test_runs_of_different_kinds_do_not_mix(bench, tmp_path):
    bench("--quick", "--only", IRIS)
    before = records(tmp_path)
    assert "differs in: quick" in bench().stderr
    assert "No case matches 'nothing'" in bench("--quick", "--redo", "nothing").stderr
    assert records(tmp_path) == before


def test_a_users_labels_stay_text_in_the_page(bench, tmp_path):
    labels = ["<script>x</script>", "a|b *c*"]
    rows = [f"{i % 7},{i % 5},{labels[i % 2]}" for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["x,y,label", *rows]))
    assert bench("--data", tmp_path / "t.csv").exit_code == 0
    page = (tmp_path / "report.html").read_text()
    assert "<td>&lt;script&gt;x&lt;/script&gt;</td>" in page
    assert "<td>a|b *c*</td>" in page


def test_a_table_is_read_with_the_command_lines_options_and_warnings(bench, tmp_path):
    rows = [f"{i}|{i % 7}|{i % 5}|{'éa'[i // 20]}" for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["id|x|y|label", *rows]), encoding="latin-1")
    assert "Add --data FILE" in bench("--encoding", "latin-1").stderr
    run = bench("--data", tmp_path / "t.csv", "--encoding", "latin-1", "--delimiter", "|")
    assert "looks like a row id" in run.stderr
    assert records(tmp_path)["thesis/Table/2-fold/dr"]["values"]["classes"] == ["a", "é"]


def test_untimed_cases_can_go_first(bench, tmp_path, monkeypatch):
    cases = [Case("timed", succeed), Case("untimed", succeed, timed=False)]
    monkeypatch.setattr("bench.catalogue.cases", lambda _: cases)
    assert bench("--untimed").exit_code == 0
    first = records(tmp_path)
    assert list(first) == ["untimed"]
    assert bench().exit_code == 0
    assert records(tmp_path).keys() == {"timed", "untimed"}
    assert records(tmp_path)["untimed"] == first["untimed"]


def test_a_failed_case_is_reported_and_tried_again(bench, tmp_path, monkeypatch):
    cases = [Case("first", fail), Case("second", succeed)]
    monkeypatch.setattr("bench.catalogue.cases", lambda _: cases)
    assert bench().exit_code == 1
    assert "failed: ValueError: no good" in (tmp_path / "report.html").read_text()
    cases[0] = Case("first", succeed)
    assert bench().exit_code == 0
    assert "no good" not in (tmp_path / "report.html").read_text()


def test_a_flame_graph_leaves_the_results_alone(bench, tmp_path):
    assert bench("--quick", "--flamegraph", "space/random-15/1000").exit_code == 0
    assert "footprint" in (tmp_path / "flamegraph-space-random-15-1000.html").read_text()
    assert not (tmp_path / "results.json").exists()


def test_both_measures_of_memory_see_a_known_allocation():
    def work():
        passing = np.ones(10_000_000)
        return passing[:5_000_000].copy()

    heap = memory.heap(work)
    assert heap == pytest.approx({"peak": 120e6, "rest": 40e6}, rel=0.02)
    assert memory.resident(work)[1]["rest"] == pytest.approx(40e6, rel=0.2)
