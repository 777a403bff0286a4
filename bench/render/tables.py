"""Accuracy on the numeric tables and the time series."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from bench.case import Json
from bench.datasets.collections import HELD_OUT
from bench.render.blocks import MISSING, Block, Table, text
from bench.results import Results
from bench.stats import mean_ranks


def _table(results: Results, collection: str, title: str) -> Table:
    sets: dict[str, Json] = defaultdict(lambda: {"accuracy": {}, "log_loss": {}})
    for cell in results.under(collection).values():
        known = sets[cell["set"]]
        known |= cell | {
            measure: known[measure] | cell[measure] for measure in ("accuracy", "log_loss")
        }
    methods = list(dict.fromkeys(method for cell in sets.values() for method in cell["accuracy"]))

    def means(names: Sequence[str], measure: str, digits: int) -> list[str]:
        found = {
            method: round(fmean(sets[name][measure][method] for name in names), digits)
            for method in methods
            if all(method in sets[name][measure] for name in names)
        }
        best = (max if measure == "accuracy" else min)(found.values(), default=None)
        cells = {
            m: f"**{v:.{digits}f}**" if v == best else f"{v:.{digits}f}" for m, v in found.items()
        }
        return [cells.get(method, MISSING) for method in methods]

    held_out = [name for name in sets if name in HELD_OUT]
    rows = [
        [text(name) + " \N{DAGGER}" * (name in held_out)]
        + [f"{cell[key]:,}" for key in ("rows", "features", "classes")]
        + means([name], "accuracy", 3)
        for name, cell in sets.items()
    ]
    for names, which in (list(sets), ""), (held_out, " of \N{DAGGER}"):
        if names:
            rows.append([f"**Mean accuracy{which}**", "", "", "", *means(names, "accuracy", 4)])
            rows.append([f"**Mean log loss{which}**", "", "", "", *means(names, "log_loss", 3)])
    if sets and all(len(cell["accuracy"]) == len(methods) for cell in sets.values()):
        ranks = mean_ranks({m: [cell["accuracy"][m] for cell in sets.values()] for m in methods})
        rows.append(
            ["**Mean rank by accuracy**", "", "", "", *(f"{r:.2f}" for r in ranks.values())]
        )
    return Table(title, ["Set", "Training rows", "N", "Classes", *methods], rows)


def blocks(results: Results) -> Iterator[Block]:
    yield (
        "Every classifier has its defaults, and each set one split. The ensemble's defaults were "
        "chosen on generated data and on the training rows of the digits, BCW and these tables, "
        "apart from those marked \N{DAGGER}. The MLP's features are standardised. Log loss counts "
        "a probability below 1e-15 as that; DR's probabilities are normalised scores and make no "
        "claim to be calibrated. A row's best figure is bold. A few sets with large gaps can "
        "carry a mean, so the mean rank stands beside it."
    )
    yield _table(results, "tables", "Accuracy on numeric tables")
    yield _table(results, "series", "Accuracy on time series")
