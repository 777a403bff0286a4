"""How well the probabilities set each class apart from the rest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pydr.cli.data.values import Matrix
from pydr.cli.evaluation.tally import MOST_CLASSES_COMPARED, Tally


class Contest(NamedTuple):
    """One class against the rest."""

    label: Any
    is_member: NDArray[np.bool_]
    chances: Matrix
    weights: Matrix


def contests(tally: Tally) -> list[Contest]:
    """Of two classes the rarer, of more each one that has test rows, and of one none."""
    scored = tally.sample.scored()
    if scored is None or len(tally.labels) > MOST_CLASSES_COMPARED:
        return []
    rows = np.bincount(scored.actual, scored.weights)
    codes = tally.in_label_order(np.flatnonzero(rows).tolist())
    if len(codes) < 2:
        return []
    if len(tally.labels) == 2:
        codes = [min(reversed(codes), key=rows.__getitem__)]
    unknown = scored.chances.shape[1] - 1
    return [
        Contest(
            tally.labels[code],
            scored.actual == code,
            scored.chances[:, min(code, unknown)],
            scored.weights,
        )
        for code in codes
    ]
