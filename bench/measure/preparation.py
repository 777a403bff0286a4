"""Long work that timed cases would otherwise do on demand, with the other cores idle."""

from collections.abc import Iterator

from bench import native
from bench.case import Absent, Case, Json, Settings
from bench.datasets import collections, digits
from bench.datasets.split import Split
from bench.peers import fitted, today


def _data(settings: Settings, name: str) -> Split:
    if name == "digits":
        return digits.headline(settings)
    return collections.load(settings, "tables", name)


def driver(settings: Settings) -> Json:
    native.build.driver(settings)
    return {"flags": native.build.FLAGS}


def compiled_trees(settings: Settings, name: str) -> Json:
    """Only the code is kept. A target rests on LightGBM's fit, so a timed case makes it again."""
    if not today.installed(today.COMPILED):
        raise Absent("LightGBM and lleaves")
    plain = fitted.fit(today.make("LightGBM"), _data(settings, name))
    today.CompiledLightGbm(plain.model, settings.cache)
    return {"accuracy": plain.accuracy}


def peers(settings: Settings, *names: str) -> Json:
    field = fitted.contenders(settings, digits.headline(settings), *names)
    return {"accuracy": {name: entry.accuracy for name, entry in field.items()}}


def cases(settings: Settings) -> Iterator[Case]:
    if not settings.quick:
        letter = ["letter"] if "letter" in collections.names(settings, "tables") else []
        for name in [*letter, "digits"]:
            yield Case(f"prepare/compiled-{name}", compiled_trees, (name,), timed=False)
    # These are the slowest to learn, and a target counts only the fastest peer.
    for name in "Forest", "MLP":
        yield Case(f"prepare/{name.lower()}", peers, (name,), timed=False)
    yield Case("driver", driver, timed=False)
    yield Case("peer-fits", peers, ("HNSW", "LightGBM", today.EARLY_MLP))
