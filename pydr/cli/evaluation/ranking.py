"""How well the probabilities set each class apart from the rest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pydr.cli.data.values import Matrix
from pydr.cli.evaluation.tally import MOST_CLASSES_COMPARED, Tally


class OneVsRest(NamedTuple):
    label: Any
    is_member: NDArray[np.bool_]
    probabilities: Matrix
    weights: Matrix


def one_vs_rest(tally: Tally) -> list[OneVsRest]:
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
    unknown = scored.probabilities.shape[1] - 1
    return [
        OneVsRest(
            tally.labels[code],
            scored.actual == code,
            scored.probabilities[:, min(code, unknown)],
            scored.weights,
        )
        for code in codes
    ]
