"""How the run was made, and what it lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench import units
from bench.case import Json
from bench.render.blocks import Block, Table, text
from bench.results import Results


def outcome(record: Json) -> str:
    for status in "failed", "absent":
        if status in record:
            return f"{status}: {record[status]}"
    return "done" if "values" in record else "not run"


def terms(results: Results) -> str:
    return (
        "DR is `DRClassifier`, the thesis's method, and Ensemble is `DREnsembleClassifier`. "
        "N counts features and N_L training rows. Digits-N stands in for the thesis's BIRDS, which "
        "cannot be had: handwritten digits as ink counts on a grid of N sectors. Past 60,000 rows, "
        "the images repeat with shifts."
        + " The images are MNIST's."
        * ("Digits" not in results.record["settings"]["absent"])
    )


def warnings(results: Results) -> Iterator[Block]:
    """What a reader must know before any figure."""
    settings, planned = results.record["settings"], results.record["planned"]
    if "table" in settings:
        table = settings["table"]
        options = f" ({text('; '.join(table['options']))})" if table["options"] else ""
        yield (
            f"This run measures one table, {text(table['name'])}{options}. Most peers refuse "
            "missing and infinite values, so any such get their column's median, for all alike."
        )
    if "Digits" in settings["absent"]:
        yield (
            "> MNIST is absent, so these digits are scikit-learn's, stretched at random. The "
            "targets were set for MNIST, and their verdicts here are only a guide."
        )
    if settings["quick"]:
        yield (
            "> This is a quick run, which checks that everything works. Its sizes are far below "
            "those that the text names, it repeats little, and CatBoost has only 20 trees, "
            "so its figures and verdicts should not be quoted."
        )
    if lacking := sum(name not in results for name in planned):
        yield (
            f"> {lacking} of the run's {len(planned)} cases have no result. They are listed at the "
            "end of the benchmarks' method, and no figure rests on them."
        )


def _commits(results: Results) -> str:
    counts = Counter(record["commit"] for record in results.cases.values())
    if len(counts) == 1:
        return str(next(iter(counts)))
    return ", ".join(f"{commit} ({count} of the cases)" for commit, count in counts.most_common())


def blocks(results: Results) -> Iterator[Block]:
    machine, settings = results.record["machine"], results.record["settings"]
    hardware = f"{machine['processor']}, {machine['cores']} cores, {units.size(machine['memory'])}"
    command = "python -m bench" + " --quick" * settings["quick"]
    command += " --data FILE" if "table" in settings else " --data-dir DIR" * settings["data_dir"]
    limits = ", ".join(f"--{n.replace('_', '-')} {v}" for n, v in settings["limits"].items())
    facts = {
        "Limits": limits,
        "Machine": f"{hardware}, {machine['system']}",
        "Kernels": f"pydr: {machine['kernel']}; BLAS: {', '.join(machine['blas']) or 'default'}",
        "Compiler": machine["compiler"] or "absent",
        "Versions": ", ".join(f"{name} {version}" for name, version in machine["versions"].items()),
        "Commit": _commits(results),
        "Date": ", ".join(sorted({record["date"] for record in results.cases.values()})),
        "Seeds": f"{settings['seed']}, and the next two where a figure has ±",
    }
    rows = [["Command", f"`{command}`"], *([name, text(fact)] for name, fact in facts.items())]
    yield Table("The run", ["", ""], rows, (0, 1))
    yield (
        "Each case runs in a fresh process, and a timed one has the machine to itself. Contenders "
        "take turns, on one thread each, for up to nine rounds after a warm-up; a slow one stops "
        "after one to three. A time is the median, and its ± is half the distance between the "
        "quartiles. "
        "The two sides of a ratio are timed in one case, and no time comes from a cache. Peers "
        "that take long for a row (kNN, the bit vectors) are timed on fewer rows. Nothing is "
        "timed under memray."
    )
    if "table" not in settings:
        yield terms(results)
    lacking = [
        [kind, "absent: " + text(", ".join(names))] for kind, names in settings["absent"].items()
    ]
    by_reason = defaultdict(list)
    for name in results.record["planned"]:
        if name not in results:
            by_reason[outcome(results.cases.get(name, {}))].append(name)
    lacking += [[text(", ".join(names)), text(reason)] for reason, names in by_reason.items()]
    yield Table("Not in this report", ["What", "Why"], lacking, (0, 1))
