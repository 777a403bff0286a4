"""Tables with text columns, as pandas reads them."""

import numpy as np
import pandas as pd

from bench.case import SEED, Settings
from bench.datasets.split import Array, Split

KNOWN = (
    *("adult", "amazon", "bank", "credit", "diamonds", "flights", "german", "hpc", "kr_vs_k"),
    *("lectures", "lending", "phone_churn", "splice", "telco_churn"),
)
OFFLINE = "generated_customers"


def customers(rows: int, seed: int = SEED) -> tuple[pd.DataFrame, Array]:
    """Four columns each of text and numbers and one of booleans, which all bear on two classes."""
    effects, rng = np.random.default_rng(SEED), np.random.default_rng([seed, 1])
    table, score = pd.DataFrame({"member": rng.random(rows) < 0.3}), rng.logistic(size=rows)
    for name, levels in {"plan": 3, "region": 12, "trade": 60, "town": 400}.items():
        codes = rng.integers(levels, size=rows)
        table[name] = [f"{name} {code}" for code in codes]
        score += effects.normal(size=levels)[codes]
    for name in "age", "income", "calls", "months":
        table[name] = rng.lognormal(size=rows)
        score += effects.normal() * np.log(table[name].to_numpy())
    return table, (score + 2 * table["member"] * (table["calls"] > 1) > 0).to_numpy(int)


def names(settings: Settings) -> list[str]:
    found = (settings.data_dir / "mixed").glob("*.train.csv.gz") if settings.data_dir else ()
    return sorted(path.name.removesuffix(".train.csv.gz") for path in found) or [OFFLINE]


def load(settings: Settings, name: str) -> Split:
    if name == OFFLINE or not settings.data_dir:
        rows = settings.pick(5_000, 400)
        return Split(*customers(rows), *customers(rows, SEED + 1))
    folder = settings.data_dir / "mixed"
    train, test = (pd.read_csv(folder / f"{name}.{part}.csv.gz") for part in ("train", "test"))
    codes = pd.factorize(pd.concat([train.pop("target"), test.pop("target")]), sort=True)[0]
    data = Split(train, codes[: len(train)], test, codes[len(train) :])
    return data.sample(400) if settings.quick else data
