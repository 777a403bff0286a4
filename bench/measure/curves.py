"""Learning curves: accuracy as the training rows grow."""

from collections.abc import Iterator

from bench.case import Case, Json, Settings
from bench.datasets import digits, thesis
from bench.peers import fitted, today

FAMILIES = {"dr": ("DR", "DR-W"), "ensemble": ("Ensemble",), "peers": ("kNN",)}


def curve(settings: Settings, name: str, methods: tuple[str, ...]) -> Json:
    sizes: tuple[int, ...]
    if name.startswith("Digits-"):
        sizes = settings.pick((200, 2_000, 6_000, 20_000, 60_000), (200, 2_000, 4_000))
        data = digits.digits(settings, int(name.removeprefix("Digits-")), sizes[-1])
    else:
        data = thesis.split(settings, name)
        sizes = (25, 50, 100, 200, 400, len(data.y_train))
    accuracy = {
        method: [fitted.fit(today.make(method), data.first(rows)).accuracy for rows in sizes]
        for method in methods
    }
    return {"set": name, "rows": sizes, "accuracy": accuracy}


def cases(settings: Settings) -> Iterator[Case]:
    grids = settings.pick(("Digits-15", "Digits-48"), ("Digits-15",))
    for name in *grids, thesis.hills_name(settings):
        for family, methods in FAMILIES.items():
            yield Case(f"curves/{name}/{family}", curve, (name, methods), timed=False)
