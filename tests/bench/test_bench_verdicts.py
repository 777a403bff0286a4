import pytest

from bench import stats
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
    assert verdicts_of({"dr/classify": {"time": time}}) == [verdict, *[verdicts.UNMEASURED] * 2]


def verdict_on(label, run):
    [row] = [
        r for t in verdicts.tables(run, run.record["planned"]) for r in t.rows if label in r[0]
    ]
    return row[3]


def test_the_fastest_peer_counts():
    time = {"Ensemble": 1, "Adaptive random forest": 100, "Vowpal Wabbit": 1.9}
    run = results({"streams/weather": {"time": {name: timing(s) for name, s in time.items()}}})
    assert verdict_on("faster peer", run) == verdicts.MISSED


@pytest.mark.parametrize(("is_matched", "verdict"), [(True, "met"), (False, verdicts.MISSED)])
def test_a_fast_ensemble_must_match_the_mlp(is_matched, verdict):
    case = {
        "views": 64,
        "is_matched": is_matched,
        "quality": {"MLP": {"accuracy": 0.9}, "Fewer views": {"accuracy": 0.9}},
        "time": {"MLP": timing(100), "MLP in blocks": timing(50), "Fewer views": timing(1)},
    }
    assert verdict_on("the MLP", results({"ensemble/digits/speed": case})) == verdict


@pytest.mark.parametrize(
    ("by_seed", "verdict"),
    [
        ([0.806, 0.809], "tie"),
        ([0.802, 0.805], "tie"),
        ([0.81, 0.811], "met"),
        ([0.79, 0.804], "**missed**"),
    ],
)
def test_a_lead_within_the_seeds_range_is_a_tie(by_seed, verdict):
    run = results({"streams/weather": {"accuracy": {"Ensemble": by_seed}}})
    assert [row[3] for row in next(t for t in verdicts.tables(run, run.cases) if t.rows).rows] == [
        verdict,
        *[verdicts.UNMEASURED] * 2,
    ]


def test_a_lead_on_a_few_sets_is_a_tie():
    assert stats.standing([0.4, -0.01, -0.02, 0.01]) == "tie"
    assert stats.standing([0.02, 0.01, 0.02, 0.03]) == "ahead"
    assert stats.standing([-0.02, -0.01, -0.02, -0.03]) == "behind"


def test_a_worst_case_needs_every_case():
    time = {f"{work}/{k}": timing(1) for work in ("fit", "predict") for k in ("avx2", "avx512")}
    name = "operations/dr/kernels"
    run = results({name: {"method": "DR", "time": time}})

    def verdict():
        return [row[3] for table in verdicts.tables(run, [name]) for row in table.rows]

    assert verdict() == [verdicts.MET]
    run.record["planned"].append("operations/ensemble/kernels")
    assert verdict() == [verdicts.UNMEASURED]


def test_a_mean_needs_every_table_and_prefers_the_runs_own_peer():
    label, recorded = "Two classes: log loss", {"CatBoost": {"log_loss": 0.3}}
    quality = {"set": "a", "classes": 2, "ours": {"log_loss": [0.2]}, "recorded": recorded}
    run = results({"tables/a/quality": quality})
    assert verdict_on(label, run) == verdicts.MET
    race = {"set": "a", "classes": 2, "time": {}, "peer": {"log_loss": 0.1}}
    run = results({"tables/a/quality": quality, "tables/a/speed": race})
    assert verdict_on(label, run) == verdicts.MISSED
    run.record["planned"].append("tables/b/quality")
    assert verdict_on(label, run) == verdicts.UNMEASURED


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
