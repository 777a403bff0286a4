"""Accuracy on the thesis's sets, beside its own figures, with tests of significance."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bench import stats
from bench.measure.thesis import RANDOM_TIES
from bench.render.blocks import MISSING, Block, Table, text
from bench.results import Results

PEERS = ("BAYES", "RF", "RF-NEAR", "TREE", "knn", "knnKERN")
METHODS = ("DR", RANDOM_TIES, "DR-W", "Exclusive", "Ensemble", *PEERS)
PROTOCOLS = {"split": "", "first-100": ", first 100 rows", "2-fold": ", 2-fold", "LOO": ", LOO"}
LEAST_SETS = 6  # With fewer, Wilcoxon's test cannot reach p < 0.05.

# The thesis's correct rows of each class, for DR, DR-W and then PEERS (its tables 2, 3, 5, 10, 11).
_PRINTED = {
    ("Hill-Valley", "split"): {
        "0": (295, 274, 149, 171, 177, 182, 244, 239),
        "1": (301, 288, 164, 161, 162, 133, 58, 60),
        "All": (596, 562, 313, 332, 339, 315, 302, 299),
    },
    ("WPBC", "2-fold"): {
        "N": (126, 75, 115, 145, 139, 125, 147, 116),
        "R": (12, 34, 16, 6, 9, 12, 0, 12),
        "All": (138, 109, 131, 151, 148, 137, 147, 128),
    },
    ("BCW", "2-fold"): {
        "2": (391, 422, 427, 432, 432, 426, 436, 434),
        "4": (203, 208, 236, 228, 229, 221, 207, 216),
        "All": (594, 630, 663, 660, 661, 647, 643, 650),
    },
    ("Iris", "2-fold"): {
        "setosa": (50, 50, 47, 50, 50, 50, 50, 50),
        "versicolor": (26, 26, 37, 47, 47, 47, 45, 47),
        "virginica": (26, 26, 41, 47, 45, 45, 44, 46),
        "All": (102, 102, 125, 144, 142, 142, 139, 143),
    },
    ("Iris", "LOO"): {
        "setosa": (50, 50, 47, 50, 50, 50, 50, 50),
        "versicolor": (26, 26, 41, 47, 47, 47, 47, 47),
        "virginica": (26, 26, 44, 46, 46, 48, 45, 46),
        "All": (102, 102, 132, 143, 143, 145, 142, 143),
    },
}
# Figures that it gives in words: accuracy 0.7 of 606 rows, and a result equal to the 2-fold one.
_IN_WORDS: dict[tuple[str, str], dict[str, float]] = {
    ("Hill-Valley", "first-100"): {"DR": 0.7 * 606},
    ("BCW", "LOO"): {"DR-W": 630, "BAYES": 663},
}


@dataclass
class Experiment:
    name: str
    protocol: str
    classes: list[str]
    totals: list[int]
    correct: dict[str, list[float]] = field(default_factory=dict)
    folds: dict[str, int] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return text(self.name) + PROTOCOLS[self.protocol]

    def accuracy(self, method: str) -> float:
        return sum(self.correct[method]) / sum(self.totals)

    def is_capped(self, method: str) -> bool:
        return self.protocol == "LOO" and self.folds[method] < sum(self.totals)

    def printed(self, label: str = "All") -> dict[str, float]:
        """The thesis's correct rows by method, where it has a figure."""
        key = self.name, self.protocol
        if counts := _PRINTED.get(key, {}).get(label.removeprefix("Iris-")):
            return dict(zip(("DR", "DR-W", *PEERS), counts, strict=True))
        return dict(_IN_WORDS.get(key, {})) if label == "All" else {}


def experiments(results: Results) -> list[Experiment]:
    found: dict[tuple[str, str], Experiment] = {}
    for cell in results.under("thesis").values():
        key = cell["set"], cell["protocol"]
        experiment = found.setdefault(key, Experiment(*key, cell["classes"], cell["totals"]))
        experiment.correct |= cell["correct"]
        experiment.folds |= cell["folds"]
    return list(found.values())


def compared(results: Results) -> dict[str, list[float]]:
    """Each method's accuracy on the sets that enter the tests, or nothing if they are too few.

    A set enters once, so that the samples are independent: a small one by leave-one-out, and the
    digits as Digits-48.
    """
    methods = [method for method in METHODS if method != RANDOM_TIES]
    chosen = [
        experiment
        for experiment in experiments(results)
        if experiment.protocol in ("split", "LOO")
        and (experiment.name == "Digits-48" or not experiment.name.startswith("Digits-"))
        and experiment.correct.keys() >= set(methods)
    ]
    enough = len(chosen) >= 2
    return {method: [e.accuracy(method) for e in chosen] for method in methods} if enough else {}


def _overall(found: list[Experiment]) -> Table:
    rows = []
    for experiment in found:
        total, printed = sum(experiment.totals), experiment.printed()
        ours = {
            method: f"{experiment.accuracy(method):.3f}" + "°" * experiment.is_capped(method)
            for method in experiment.correct
        }
        rows.append([experiment.label, f"{total:,}", *(ours.get(m, MISSING) for m in METHODS)])
        if printed:
            theirs = [f"*{printed[m] / total:.3f}*" if m in printed else "" for m in METHODS]
            rows.append(["&emsp;*in the thesis*", "", *theirs])
    return Table("Accuracy", ["Set", "Test rows", *METHODS], rows)


def _significance(results: Results) -> Iterator[Block]:
    if not (scores := compared(results)):
        return
    ranks, statistic, p_value = stats.friedman(scores)
    raw = stats.wilcoxon(scores, "knn")
    adjusted, count = stats.holm(raw), len(scores["knn"])
    yield (
        f"Over {count} sets, Friedman's test gives χ² = {statistic:.1f} and p = {p_value:.2g}. "
        "Each set counts once: the small ones by leave-one-out, and the digits as Digits-48. "
        "The Wilcoxon tests are two-sided."
        + (" With so few sets, none of them can reach p < 0.05." if count < LEAST_SETS else "")
    )
    rows = []
    for method in sorted(ranks, key=ranks.__getitem__):
        pairs = list(zip(scores[method], scores["knn"], strict=True))
        record = f"{sum(a > b for a, b in pairs)} : {sum(a < b for a, b in pairs)}"
        tests = (
            [record, f"{raw[method]:.3f}", f"{adjusted[method]:.3f}"] if method in raw else [""] * 3
        )
        rows.append([method, f"{ranks[method]:.2f}", f"{sum(scores[method]) / count:.3f}", *tests])
    header = ["Method", "Mean rank", "Mean accuracy", "Wins : losses against knn", "Wilcoxon p"]
    yield Table("Ranks and tests", [*header, "With Holm's correction"], rows)


def blocks(results: Results) -> Iterator[Block]:
    found = experiments(results)
    yield (
        "The protocol is the thesis's: the official split where there is one, else a random one "
        "(70 : 30), and 2-fold cross-validation and leave-one-out (LOO) under 1,000 rows. The "
        "thesis's own sets lose their id columns and their rows with a missing value. DR scores "
        "by presence, DR-W by frequency, and Exclusive by the sets that one class alone has seen. "
        "The thesis's figures fit a random choice among equal scores, so DR's expected accuracy "
        "under that rule stands beside ours. Its folds are not known, so 2-fold figures differ by "
        "chance too. Each figure has one seed, and of the digits the peers learn Digits-48 alone."
    )
    yield _overall(found)
    if capped := {e.folds[m] for e in found for m in e.folds if e.is_capped(m)}:
        counts = " or ".join(map(str, sorted(capped)))
        yield (
            f"° Cross-validation with {counts} folds in place of leave-one-out, since the "
            "method is slow to refit. `--max-folds` raises that limit."
        )
    yield (
        "The thesis's peers came from R's CORElearn; these are built on scikit-learn. BAYES has "
        "10 equal-frequency bins, Laplace priors and m = 2. TREE is unpruned. RF has 100 trees "
        "with log2(N) + 1 candidates a node, and RF-NEAR weights them by their margin on the 30 "
        "rows that share most leaves. knn and knnKERN take 10 neighbours on features scaled to "
        "[0, 1]; the latter's Gaussian is half as wide as their mean distance."
    )
    yield from _significance(results)


def by_class(results: Results) -> Iterator[Block]:
    yield "Correct rows of each class, with the thesis's count in brackets where it has one."
    for experiment in experiments(results):
        rows = []
        for index, label in enumerate(experiment.classes):
            printed = experiment.printed(label) if label != "All" else {}
            cells = {
                method: f"{round(counts[index], 1):,g}"
                + (f" ({printed[method]})" if method in printed else "")
                for method, counts in experiment.correct.items()
            }
            total = f"{experiment.totals[index]:,}"
            rows.append([text(label), total, *(cells.get(method, MISSING) for method in METHODS)])
        yield Table(experiment.label, ["Class", "Rows", *METHODS], rows)
