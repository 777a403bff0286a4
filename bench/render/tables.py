"""The ensemble beside CatBoost, table by table."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from bench import comparison, units
from bench.case import Json
from bench.comparison import CATBOOST, MANY_CLASS, MIXED, NUMERIC, TWO_CLASS, Standing
from bench.measure.boosting import FEW_TREES
from bench.peers.fitted import BATCH, LEAST_PROBABILITY
from bench.peers.recorded import FIRST_RELEASE
from bench.render.blocks import MISSING, Block, Table, text
from bench.results import Results
from bench.stats import Seeded


def _peers(table: Standing, peer: str, measure: str) -> str:
    if peer not in table.peers:
        return MISSING
    return f"{table.peers[peer][measure]:.3f}" + "°" * (peer != CATBOOST or not table.race)


def _quality(title: str, tables: Sequence[Standing], numeric: bool) -> Table:
    peers = (CATBOOST, FIRST_RELEASE) if numeric else (CATBOOST,)
    measures = {"accuracy": "Accuracy", "log_loss": "Log loss"} | (
        {} if numeric else {"auc": "AUC"}
    )
    rows = []
    for table in tables:
        cell = table.cell
        row = [text(cell["set"]), *(f"{cell[key]:,}" for key in ("rows", "features", "classes"))]
        for measure in measures:
            row += [units.seeded(Seeded(table.ours(measure)))]
            row += [_peers(table, peer, measure) for peer in peers]
        row += [units.size(fmean(table.ours("bytes")))]
        rows.append(row + ([f"{cell['DR']:.3f}"] if numeric else []))
    header = ["Set", "Rows", "Columns", "Classes"]
    header += [name for label in measures.values() for name in (label, *peers)]
    return Table(title, [*header, "Memory", *["DR's accuracy"] * numeric], rows)


def _pair(race: Json, compared: str, show: Callable[[Json], str] = units.row_time) -> list[str]:
    if f"{compared}/{CATBOOST}" not in race["time"]:
        return [MISSING] * 2
    ours = race["time"][f"{compared}/Ensemble"]
    return [show(ours), units.times(comparison.speed_up(race, compared))]


def _on_avx2(race: Json) -> str:
    if "batch/Ensemble on AVX2" not in race["time"]:
        return MISSING
    return units.times(comparison.speed_up(race, "batch", "Ensemble on AVX2"))


def _speed(results: Results) -> Table:
    rows = [
        [text(r["set"]), *_pair(r, "batch"), _on_avx2(r), *_pair(r, "learn", units.call_time)]
        for group in (TWO_CLASS, MANY_CLASS)
        for r in comparison.races(results, group, "batch")
    ]
    header = ["Set", "Classifying a row", "Speed-up", "On AVX2", "Learning", "Speed-up"]
    return Table("Speed beside CatBoost", header, rows)


def _fewer_views(results: Results) -> Table:
    rows = [
        [
            text(race["set"]),
            str(race["small"]["views"] or "no match: defaults"),
            *(f"{race['small'][side]['log_loss']:.3f}" for side in ("ours", "peer")),
            *_pair(race, "small"),
        ]
        for race in comparison.races(results, NUMERIC, "small")
    ]
    header = ["Set", "`n_views`", "Log loss", CATBOOST, "Classifying a row", "Speed-up"]
    return Table(f"Fewer views beside CatBoost's {FEW_TREES} trees", header, rows)


def numeric(results: Results) -> Iterator[Block]:
    limit = results.record["settings"]["limits"]["max_boosted"]
    yield (
        f"Each table has one split. Log loss counts a probability below {LEAST_PROBABILITY} as "
        f"that, and a ratio of log losses has {comparison.LOSS_FLOOR} added to each. Peers have "
        "one seed. ° marks a figure that this run did not measure: it was recorded on the same "
        "split, with defaults, in the data folder's `peers.csv`."
    )
    for group in TWO_CLASS, MANY_CLASS:
        yield _quality(f"{group} tables", comparison.standings(results, group), numeric=True)
    yield (
        "CatBoost's learning is timed, once, where rows · columns · outputs is at most "
        f"{limit:,}; two classes are one output. A few larger tables have a CatBoost from the "
        f"cache, for classifying alone. Both sides classify the same {BATCH:,} test rows, repeated "
        "where a set has fewer, as float32 in Fortran order, which is CatBoost's fastest input. "
        "pydr gives labels, and CatBoost raw scores, which is its quickest call. On AVX2, only "
        "pydr's kernel changes."
    )
    yield _speed(results)
    yield (
        f"Below, `n_views` is the least power of two with the log loss of {FEW_TREES} trees on 30% "
        "of the training rows, held out. Both then learn all training rows, and the log losses "
        "are on the test rows."
    )
    yield _fewer_views(results)


def mixed(results: Results) -> Iterator[Block]:
    yield (
        "The frames are as pandas reads them, and CatBoost is told its `cat_features`. Marks and "
        "sizes are those of the numeric tables. Times are for `predict_proba`, a row. CatBoost's "
        "texts are made Python objects, and its missing ones filled in, off the clock."
    )
    yield _quality("Quality", comparison.standings(results, MIXED), numeric=False)
    forms = {"batch": "Text columns", "category": "Category columns", "row": "One row"}
    rows = [
        [text(race["set"])]
        + [cell for form in forms for cell in _pair(race, form)]
        + _pair(race, "learn", units.call_time)
        for race in comparison.races(results, MIXED, "batch")
    ]
    header = [name for label in (*forms.values(), "Learning") for name in (label, "Speed-up")]
    yield Table("Speed beside CatBoost", ["Set", *header], rows)
