"""What an evaluation counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


@dataclass
class Tally:
    method: str
    protocol: str
    #: The largest class of the training rows.
    majority: Any
    #: Rows for each pair of a true and a predicted label. Most pairs never occur.
    pairs: Counter[tuple[Any, Any]] = field(default_factory=Counter)
    #: Spent on classifying alone.
    seconds: float = 0.0

    def add(self, actual: NDArray[Any], predicted: NDArray[Any]) -> None:
        self.pairs.update(zip(actual.tolist(), predicted.tolist(), strict=True))
