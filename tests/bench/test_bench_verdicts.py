import pytest

from bench.render import claims, verdicts
from bench.render.thesis import METHODS
from bench.results import Results


def results(cases):
    return Results({"planned": list(cases), "cases": {n: {"values": v} for n, v in cases.items()}})


def timing(seconds, rows=1):
    return {"rows": rows, "seconds": [seconds]}


def verdicts_of(cases):
    tables = verdicts.tables(results(cases), list(cases))
    return [row[3] for table in tables for row in table.rows]


@pytest.mark.parametrize(("knn", "verdict"), [(50, verdicts.MET), (49.9, verdicts.MISSED)])
def test_a_speed_up_is_by_the_row_and_needs_its_peer(knn, verdict):
    time = {"DR": timing(1, rows=1000), "kNN": timing(knn, rows=100)}
    assert verdicts_of({"dr/classify": {"time": time}}) == [verdict, verdicts.UNMEASURED]


def test_the_fastest_peer_counts():
    time = {"Ensemble": 1, "Forest": 100, "LightGBM": 2.9, "MLP, early stopping": 100}
    case = {"time": {name: timing(seconds) for name, seconds in time.items()}}
    assert verdicts_of({"ensemble/learn": case}) == [verdicts.MISSED]


def test_a_fast_ensemble_that_never_matches_the_mlp_misses():
    case = {
        "accuracy": {"MLP": 0.98, "4 views": 0.97},
        "time": {"MLP": timing(100), "4 views": timing(1)},
    }
    assert verdicts_of({"ensemble/views": case}) == [verdicts.MISSED]


def test_a_worst_case_needs_every_case():
    time = {f"{work}/{k}": timing(1) for work in ("fit", "predict") for k in ("avx2", "avx512")}
    name = "operations/dr/kernels"
    run = results({name: {"method": "DR", "time": time}})

    def verdict():
        return [row[3] for table in verdicts.tables(run, [name]) for row in table.rows]

    assert verdict() == [verdicts.MET]
    run.record["planned"].append("operations/ensemble/kernels")
    assert verdict() == [verdicts.UNMEASURED]


def test_a_mean_over_some_of_the_tables_is_no_verdict():
    case = {"accuracy": {"Ensemble": 1.0}, "log_loss": {"Ensemble": 0.0}}
    assert set(verdicts_of({"tables/iris/ensemble": case})) == {verdicts.UNMEASURED}


@pytest.mark.parametrize(("power", "verdict"), [(0.05, "holds"), (0.5, "**does not hold**")])
def test_near_constant_time_follows_the_exponent(power, verdict):
    cases = {
        f"time/digits-{n}/{rows}": {
            "features": n,
            "rows": rows,
            "time": {"classify/C++": timing(n * rows**power), "kNN": timing(n * rows)},
        }
        for n in (15, 48)
        for rows in (10, 1000)
    }
    assert claims.near_constant(results(cases))[0] == verdict


@pytest.mark.parametrize(
    ("sets", "step", "verdict"),
    [(12, -1, "does not hold"), (7, -1, "not refuted"), (12, 1, "holds"), (3, -1, "too few")],
)
def test_the_claim_of_accuracy_follows_the_test(sets, step, verdict):
    cases = {
        f"thesis/{index}/split/all": {
            "set": str(index),
            "protocol": "split",
            "classes": ["a"],
            "totals": [100],
            "folds": dict.fromkeys(METHODS, 1),
            "correct": {method: [50.0] for method in METHODS} | {"DR": [50.0 + step * index]},
        }
        for index in range(1, sets + 1)
    }
    assert claims.as_accurate(results(cases))[0].strip("*").startswith(verdict)
