import pytest

from bench import stats, units
from bench.case import Settings
from bench.timing import Job, interleave, within


def test_exponents_recover_a_power_law():
    points = [(n, rows, 3 * n**1.5 * rows**0.25) for n in (2, 8, 50) for rows in (10, 1000)]
    assert stats.exponents(points) == pytest.approx((1.5, 0.25, 1))


def test_exponents_need_both_sizes_to_vary():
    assert stats.exponents([(48, rows, rows) for rows in (1, 10, 100)]) is None
    assert stats.exponents([]) is None


def test_holm_scales_by_place_and_never_falls():
    adjusted = stats.holm({"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.9})
    assert adjusted == pytest.approx({"a": 0.04, "c": 0.09, "b": 0.09, "d": 0.9})


def test_friedman_ranks_the_highest_first():
    ranks, statistic, _ = stats.friedman({"best": [3] * 4, "worst": [1] * 4, "middle": [2] * 4})
    assert ranks == {"best": 1, "middle": 2, "worst": 3}
    assert statistic == pytest.approx(8)


def test_wilcoxon_is_exact_for_a_clean_sweep():
    scores = {"base": [0] * 6, "better": [1, 2, 3, 4, 5, 6], "same": [0] * 6}
    assert stats.wilcoxon(scores, "base") == pytest.approx({"better": 2 / 64, "same": 1})


def test_units_keep_three_digits():
    shown = [units.size(999_600), units.duration(1.234e-6), units.duration(7200), units.size(0)]
    assert [" ".join(figure.split()) for figure in shown] == [
        "1.00 MB",
        "1.23 µs",
        "7,200 s",
        "0 B",
    ]


def test_jobs_take_turns_and_the_warm_up_is_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.timing.SHORTEST_SAMPLE", 0)
    turns = []

    def job(name):
        return Job(lambda: turns.append(name) or len(turns) / 1000, 1)

    timings = interleave(Settings(tmp_path), {"a": job("a"), "b": job("b")}, patience=1e6)
    assert turns == ["a", "b"] * 10
    assert timings["a"]["seconds"] == [turn / 1000 for turn in range(3, 20, 2)]


def test_preparation_is_not_counted():
    assert within(Job(lambda: 1.0, 5), Job(lambda: 10.0, 0), Job(lambda: 100.0, 0)).run() == 1
