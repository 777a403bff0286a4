"""Figures that were measured before this run, from the data folder's peers.csv."""

import pandas as pd

from bench.case import Json, Settings
from bench.peers import boosted

FIRST_RELEASE = "pydr 0.1.0"
_METHODS = {"catboost": boosted.NAME, "pydr": FIRST_RELEASE}


def figures(settings: Settings, collection: str, name: str) -> dict[str, Json]:
    """For each method, its accuracy, log loss and AUC. They are for whole sets only."""
    if settings.quick or not settings.data_dir or not (settings.data_dir / "peers.csv").exists():
        return {}
    table = pd.read_csv(settings.data_dir / "peers.csv")
    return {
        _METHODS[row["method"]]: {key: row[key] for key in ("accuracy", "log_loss", "auc")}
        for row in table.to_dict("records")
        if (row["kind"], row["set"]) == (collection, name) and row["method"] in _METHODS
    }
