"""The ensemble's targets on tables, on the digits and on streams."""

from statistics import fmean, geometric_mean

from bench import comparison, units
from bench.comparison import CATBOOST, MIXED, NUMERIC, TWO_CLASS, over_sets, standings
from bench.measure.outgrowing import FIT, KEPT, SAVED
from bench.peers.online import FOREST, OURS, WABBIT
from bench.peers.recorded import FIRST_RELEASE
from bench.results import Results
from bench.stats import Seeded, per_row
from bench.targets.target import Reader, Reading, Target, versus


def _mean_loss(group: str, peer: str) -> Reader:
    def read(results: Results, _: str) -> Reading:
        tables = standings(results, group, whole=True)
        return comparison.mean_loss_ratio(tables, peer), f"{len(tables)} tables"

    return read


def _worst_loss(group: str, peer: str) -> Reader:
    def read(results: Results, _: str) -> Reading:
        tables = standings(results, group, whole=True)
        return max((Seeded(table.loss_ratios(peer)), table.cell["set"]) for table in tables)

    return read


def _mean_lead(group: str, measure: str, peer: str) -> Reader:
    def read(results: Results, _: str) -> Reading:
        tables = standings(results, group, whole=True)
        ours = over_sets([table.ours(measure) for table in tables])
        theirs = fmean(table.peers[peer][measure] for table in tables)
        leads = [figure - theirs for figure in ours.by_seed]
        return Seeded(leads), f"Ensemble: {ours:.4f}; {peer}: {theirs:.4f}"

    return read


def _accuracy(results: Results, case: str) -> Reading:
    return Seeded(results[case]["ours"]["accuracy"]), ""


def _speed_up(group: str, compared: str, ours: str = "Ensemble") -> Reader:
    def read(results: Results, cases: str) -> Reading:
        races = comparison.races(results, group, compared, whole=True)
        if not (ratios := [comparison.speed_up(race, compared, ours) for race in races]):
            raise KeyError(cases)
        span = f"{units.times(min(ratios))} to {units.times(max(ratios))}"
        return geometric_mean(ratios), f"{len(ratios)} tables, {span}"

    return read


def _worst_lag(way: str) -> Reader:
    def read(results: Results, cases: str) -> Reading:
        def lag(accuracy: dict[str, list[float]]) -> Seeded:
            return Seeded(
                [100 * (a - b) for a, b in zip(accuracy[FIT], accuracy[way], strict=True)]
            )

        return max((lag(cell["accuracy"]), cell["set"]) for cell in results.every(cases))

    return read


def _small_loss(results: Results, _: str) -> Reading:
    cells = [race["small"] for race in comparison.races(results, TWO_CLASS, "small", whole=True)]
    ratios = [[comparison.loss_ratio(c["ours"]["log_loss"], c["peer"]["log_loss"])] for c in cells]
    return over_sets(ratios, geometric_mean), "On test rows, with one seed"


def _matching_mlp(results: Results, case: str) -> Reading:
    cell = results[case]
    if not cell["is_matched"]:
        return 0, f"No size up to {cell['views']} views matches the MLP on validation rows"
    figure, times = versus("Fewer views", "MLP", "MLP in blocks")(results, case)
    ours, mlp = (cell["quality"][name]["accuracy"] for name in ("Fewer views", "MLP"))
    return figure, f"{times}; {cell['views']} views; test accuracy {mlp:.4f} and {ours:.4f}"


def _microseconds(job: str) -> Reader:
    return lambda results, case: (1e6 * per_row(results[case]["time"][job]), "")


def _megabytes(results: Results, cases: str) -> Reading:
    sizes = [[size / 1e6 for size in cell["ours"]["bytes"]] for cell in results.every(cases)]
    return over_sets(sizes, geometric_mean), ""


def _demos_megabytes(results: Results, case: str) -> Reading:
    return results[case]["demo"] / 1e6, ""


def _stream_accuracy(results: Results, case: str) -> Reading:
    return Seeded(results[case]["accuracy"][OURS]), ""


def _stream_lead(results: Results, case: str) -> Reading:
    accuracy = results[case]["accuracy"]
    best, peer = max((fmean(accuracy[name]), name) for name in (FOREST, WABBIT))
    return Seeded([ours - best for ours in accuracy[OURS]]), f"{peer}: {best:.4f}"


_QUALITY, _SPEED, _DIGITS = "tables/*/quality", "tables/*/speed", "ensemble/digits/speed"
_FORMS = {"text columns": "batch", "category columns": "category", "one row": "row"}

# fmt: off
TARGETS = {
    "Numeric tables": [
        Target("Log loss over the first release's",
               _QUALITY, _mean_loss(NUMERIC, FIRST_RELEASE), "≤", 0.98),
        Target("The same, at worst", _QUALITY, _worst_loss(NUMERIC, FIRST_RELEASE), "≤", 1.15),
        Target("Mean accuracy less the first release's",
               _QUALITY, _mean_lead(NUMERIC, "accuracy", FIRST_RELEASE), "≥", -0.002, False),
        Target("Accuracy on Digits-48", "ensemble/digits/quality", _accuracy, "≥", 0.9815, False),
        Target("Accuracy on Hill-Valley",
               "tables/hill_valley/quality", _accuracy, "≥", 0.996, False),
        Target("Two classes: log loss over CatBoost's",
               _QUALITY, _mean_loss(TWO_CLASS, CATBOOST), "≤", 1),
        Target("Two classes: classifying, speed-up over CatBoost",
               _SPEED, _speed_up(TWO_CLASS, "batch"), "≥", 4),
        Target("The same on the AVX2 kernel",
               _SPEED, _speed_up(TWO_CLASS, "batch", "Ensemble on AVX2"), "≥", 2),
        Target("Fewer views: log loss over that of CatBoost's 100 trees",
               _SPEED, _small_loss, "≤", 1),
        Target("Fewer views: classifying, speed-up over those trees",
               _SPEED, _speed_up(TWO_CLASS, "small"), "≥", 2),
        Target("Digits-48: `predict_proba`, speed-up over the MLP at its accuracy",
               _DIGITS, _matching_mlp, "≥", 2),
        Target("Digits-48: µs to classify a row",
               _DIGITS, _microseconds("Defaults, predict"), "≤", 0.35, False),
        Target("letter: µs to classify a row",
               "tables/letter/speed", _microseconds("batch/Ensemble"), "≤", 0.35, False),
        Target("Two classes: learning, speed-up over CatBoost",
               _SPEED, _speed_up(TWO_CLASS, "learn"), "≥", 5),
        Target("All timed tables: the same", _SPEED, _speed_up(NUMERIC, "learn"), "≥", 10),
        Target("MB of a fitted model", _QUALITY, _megabytes, "≤", 6, False),
        Target("MB of Iris's", "tables/iris/quality", _megabytes, "≤", 1, False),
        Target("MB of the demo's", "ensemble/memory", _demos_megabytes, "≤", 10, False),
    ],
    "Mixed tables": [
        Target("Log loss over CatBoost's",
               "mixed/*/quality", _mean_loss(MIXED, CATBOOST), "≤", 0.99),
        Target("The same, at worst", "mixed/*/quality", _worst_loss(MIXED, CATBOOST), "≤", 1.08),
        Target("Mean AUC less CatBoost's",
               "mixed/*/quality", _mean_lead(MIXED, "auc", CATBOOST), "≥", 0, False),
        Target("Learning, speed-up over CatBoost",
               "mixed/*/speed", _speed_up(MIXED, "learn"), "≥", 10),
        *(Target(f"`predict_proba` on {form}, speed-up over CatBoost",
                 "mixed/*/speed", _speed_up(MIXED, compared), "≥", 3)
          for form, compared in _FORMS.items()),
    ],
    "Streams": [
        target
        for name, first_release in (("electricity", 0.890), ("weather", 0.805))
        for target in (
            Target(f"{name}: accuracy",
                   f"streams/{name}", _stream_accuracy, "≥", first_release, False),
            Target(f"{name}: accuracy less the better peer's",
                   f"streams/{name}", _stream_lead, ">", 0, False),
            Target(f"{name}: a row, speed-up over the faster peer",
                   f"streams/{name}", versus(OURS, FOREST, WABBIT), "≥", 2),
        )
    ] + [
        Target("From one row: points of accuracy below `fit`, at worst",
               "outgrowing", _worst_lag(KEPT), "≤", 1, False),
        Target("The same, saved and loaded after every batch",
               "outgrowing", _worst_lag(SAVED), "≤", 1, False),
    ],
}
# fmt: on
