"""Test-then-train runs, one row at a time through Python."""

from collections import defaultdict
from collections.abc import Iterator

from bench.case import Case, Json, Settings
from bench.datasets import streams
from bench.peers import online, today
from bench.peers.online import FOREST, OURS, WABBIT

LOSSES = ("logistic", "squared", "hinge")


def race(settings: Settings, name: str) -> Json:
    X, y = streams.load(settings, name)
    runs = defaultdict(list)
    for turn, seed in enumerate(settings.seeds):
        runs[OURS].append(online.ensemble(X, y, seed))
        if today.installed(FOREST):
            runs[FOREST].append(online.forest(X, y, seed))
        if today.installed(WABBIT):  # It draws no random numbers, so it tries its losses instead.
            runs[WABBIT].append(online.wabbit(X, y, LOSSES[turn % len(LOSSES)]))
    accuracy = {method: [run[0] for run in done] for method, done in runs.items()}
    time = {m: {"rows": len(y), "seconds": [run[1] for run in done]} for m, done in runs.items()}
    if WABBIT in accuracy:
        accuracy[WABBIT] = [max(accuracy[WABBIT])]
    return {"set": name, "rows": len(y), "accuracy": accuracy, "time": time}


def cases(settings: Settings) -> Iterator[Case]:
    for name in streams.names(settings):
        yield Case(f"streams/{name}", race, (name,))
