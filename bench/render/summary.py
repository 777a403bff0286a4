"""The first screen: each kind of data beside its peer, in quality and in speed."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, geometric_mean

from bench import comparison, stats, units
from bench.case import Json
from bench.comparison import CATBOOST, MANY_CLASS, MIXED, TWO_CLASS
from bench.measure import signals
from bench.peers import online
from bench.render.blocks import MISSING, Block, Table, text
from bench.results import Results
from bench.targets.signals import speed_up

HEADER = (
    *("Data", "Peer", "Accuracy", "Peer's", "Log loss over peer's", "Quality"),
    *("Classifying a row", "Speed-up", "Learning, speed-up"),
)


def _mean_times(ratios: Sequence[float], sets: int) -> str:
    if not ratios:
        return MISSING
    timed = f"; {len(ratios)} sets" * (len(ratios) != sets)
    return f"{units.times(geometric_mean(ratios))} (least {units.times(min(ratios))}{timed})"


def _mean_time(timings: Sequence[Json]) -> str:
    return units.duration(geometric_mean(map(stats.per_row, timings))) if timings else MISSING


def _tables(results: Results, group: str) -> Iterator[list[str]]:
    if not (tables := comparison.standings(results, group)):
        return
    # Both sides' means are over the same tables.
    compared = [table for table in tables if CATBOOST in table.peers]
    tables, quality = compared or tables, [MISSING] * 3
    if compared:
        quality = [
            f"{fmean(table.peers[CATBOOST]['accuracy'] for table in tables):.3f}",
            units.seeded(comparison.mean_loss_ratio(tables, CATBOOST)),
            stats.standing([-math.log(fmean(table.loss_ratios(CATBOOST))) for table in tables]),
        ]
    batches, fits = (comparison.races(results, group, name) for name in ("batch", "learn"))
    yield [
        f"{group} tables ({len(tables)})",
        CATBOOST,
        units.seeded(comparison.over_sets([table.ours("accuracy") for table in tables])),
        *quality,
        _mean_time([race["time"]["batch/Ensemble"] for race in batches]),
        _mean_times([comparison.speed_up(race, "batch") for race in batches], len(tables)),
        _mean_times([comparison.speed_up(race, "learn") for race in fits], len(tables)),
    ]


def _series(results: Results) -> Iterator[list[str]]:
    cells = [c for c in results.under("signals/sets").values() if signals.PEER in c["accuracy"]]
    if not cells:
        return
    ours, peers = ([cell["accuracy"][m] for cell in cells] for m in (signals.OURS, signals.PEER))
    yield [
        f"Series ({len(cells)})",
        signals.PEER,
        *(units.seeded(comparison.over_sets(side)) for side in (ours, peers)),
        MISSING,
        stats.standing([fmean(a) - fmean(b) for a, b in zip(ours, peers, strict=True)]),
        _mean_time([cell["time"][signals.OURS] for cell in cells]),
        *(
            _mean_times([speed_up(c, key) for c in cells], len(cells))
            for key in ("time", "learning")
        ),
    ]


def _streams(results: Results) -> Iterator[list[str]]:
    for peer in online.FOREST, online.WABBIT:
        if not (cells := [c for c in results.under("streams").values() if peer in c["accuracy"]]):
            continue
        ours, peers = ([cell["accuracy"][m] for cell in cells] for m in (online.OURS, peer))
        ratios = [
            stats.per_row(c["time"][peer]) / stats.per_row(c["time"][online.OURS]) for c in cells
        ]
        yield [
            f"Streams ({len(cells)})",
            peer,
            *(units.seeded(comparison.over_sets(side)) for side in (ours, peers)),
            MISSING,
            stats.standing([fmean(a) - fmean(b) for a, b in zip(ours, peers, strict=True)]),
            _mean_time([cell["time"][online.OURS] for cell in cells]) + ", with learning it",
            _mean_times(ratios, len(cells)),
            MISSING,
        ]


def blocks(results: Results) -> Iterator[Block]:
    rows = [row for group in (TWO_CLASS, MANY_CLASS, MIXED) for row in _tables(results, group)]
    yield Table("", HEADER, [*rows, *_series(results), *_streams(results)], (0, 1, 5))
    machine = results.record["machine"]
    cells = results.under("tables/*/quality", "mixed/*/quality").values()
    yield (
        f"Every classifier has its defaults and one thread of this {text(machine['processor'])}, "
        f"where pydr's kernel is {machine['kernel']}. Ratios and times are geometric means over "
        "the sets, and ± is half the range over seeds. Quality is judged by log loss on tables, "
        "and otherwise by accuracy. It is a tie unless the 95% interval of the mean difference "
        "over the sets excludes zero. CatBoost is slow to learn, so it is timed mostly on the "
        "smaller tables."
        + " On the others its quality is that recorded in the data folder, not this run's."
        * any(CATBOOST in cell["recorded"] for cell in cells)
        + " pydr's defaults were chosen on the training rows of these same public tables and "
        "series, and with these streams in view, so expect a little less on yours."
        * bool(results.record["settings"]["data_dir"])
    )
