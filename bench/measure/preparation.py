"""Compiling the C++ driver, which a timed case would otherwise do with the other cores idle."""

from collections.abc import Iterator

from bench import native
from bench.case import Case, Json, Settings


def driver(settings: Settings) -> Json:
    native.build.driver(settings)
    return {"flags": native.build.FLAGS}


def cases(settings: Settings) -> Iterator[Case]:
    yield Case("driver", driver, timed=False)
