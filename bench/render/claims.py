"""The claims in the thesis's abstract, each judged by a stated rule."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from bench import stats, units
from bench.case import Json
from bench.render import thesis, timegrid
from bench.render.blocks import Block, Table
from bench.results import Results
from bench.targets.resources import knn_bytes

Judgement = tuple[str, str] | None  # The verdict and its evidence, if there are results to judge.
NEAR_CONSTANT = 0.2
SIGNIFICANT = 0.05


def _verdict(holds: Sequence[bool]) -> str:
    return "holds" if all(holds) else "**holds in part**" if any(holds) else "**does not hold**"


def _range(ratios: Sequence[float]) -> str:
    return f"{units.times(min(ratios))} to {units.times(max(ratios))}"


def _digits(results: Results, group: str) -> list[Json]:
    return list(results.under(f"{group}/digits-*").values())


def faster(results: Results) -> Judgement:
    times = [cell["time"] for cell in _digits(results, "time")]
    ratios = [stats.per_row(t["kNN"]) / stats.per_row(t["classify/Python"]) for t in times]
    if not ratios:
        return None
    holds = [ratio > 1 for ratio in ratios]
    evidence = f"Faster in {sum(holds)} of {len(holds)} cells; kNN takes {_range(ratios)} as long."
    return _verdict(holds), evidence


def smaller(results: Results) -> Judgement:
    cells = _digits(results, "space")
    if not cells:
        return None
    held, filed = ([c[size] / knn_bytes(c) for c in cells] for size in ("own", "file"))
    holds = [ratio < 1 for ratio in held]
    return _verdict(holds), (
        f"In memory, smaller than kNN's rows as doubles in {sum(holds)} of {len(holds)} cells "
        f"({_range(held)} their size). The file is {_range(filed)}."
    )


def as_accurate(results: Results) -> Judgement:
    if not (scores := thesis.compared(results)):
        return None
    raw = stats.wilcoxon(scores, "knn")
    corrected, gap = stats.holm(raw)["DR"], fmean(scores["DR"]) - fmean(scores["knn"])
    count, behind = len(scores["DR"]), sum(map(float.__lt__, scores["DR"], scores["knn"]))
    if count < thesis.LEAST_SETS:
        verdict = "too few sets to tell"
    elif corrected < SIGNIFICANT and gap < 0:
        verdict = "**does not hold**"
    else:
        verdict = "**not refuted, but DR is mostly behind**" if 2 * behind > count else "holds"
    return verdict, (
        f"Behind knn on {behind} of {count} sets; mean accuracy {fmean(scores['DR']):.3f} against "
        f"{fmean(scores['knn']):.3f}. Wilcoxon p = {raw['DR']:.3f}, or {corrected:.3f} with Holm's "
        "correction. So few sets can show only a large difference."
    )


def near_constant(results: Results) -> Judgement:
    cells = _digits(results, "time")
    ours, knn = (timegrid.growth(cells, key) for key in ("classify/C++", "kNN"))
    if not ours or not knn:
        return None
    line = [cell for cell in cells if cell["features"] == 48] or cells[:1]
    first, last = (stats.per_row(cell["time"]["classify/C++"]) for cell in (line[0], line[-1]))
    return _verdict([ours[1] < NEAR_CONSTANT]), (
        f"The exponent in N_L is {ours[1]:.2f}, and kNN's {knn[1]:.2f}. At "
        f"N = {line[0]['features']} a row takes from {units.duration(first)} with "
        f"{line[0]['rows']:,} training rows to {units.duration(last)} with {line[-1]['rows']:,}."
    )


CLAIMS: dict[str, Callable[[Results], Judgement]] = {
    "Classifies faster than kNN": faster,
    "Takes less space than kNN": smaller,
    "Is no less accurate than kNN": as_accurate,
    "Classifies in near-constant time": near_constant,
}


def blocks(results: Results) -> Iterator[Block]:
    yield (
        "The abstract makes four claims for DR. Speed and size are judged in every cell of the "
        "digits' grid, and accuracy on the thesis's sets by Wilcoxon's test with Holm's "
        f"correction at p < {SIGNIFICANT}. Near-constant means an exponent in N_L under "
        f"{NEAR_CONSTANT}."
    )
    rows = [[claim, *(judge(results) or ("not measured", ""))] for claim, judge in CLAIMS.items()]
    yield Table("", ["Claim", "Verdict", "Evidence"], rows, (0, 1, 2))
