"""What a test returns, and how it says that the data cannot answer it."""

import numpy as np
from numpy.typing import NDArray

from fisherbeads.document.records import Cell

Values = NDArray[np.float64]
# One row of a table, by column heading. Its raw p value is under "p".
Result = dict[str, Cell]

FEWEST_PER_GROUP = 3
FEWEST_TO_CORRELATE = 5


class Untestable(Exception):
    """The message is a clause that ends "Not tested, because ..."."""


def require_people(count: int, needed: int) -> None:
    if count < needed:
        have = "1 person has" if count == 1 else f"{count} people have"
        raise Untestable(f"{have} the data and at least {needed} are needed")


def require_variation(*samples: Values) -> None:
    if not all(varies(sample) for sample in samples):
        raise Untestable("the values do not vary")


def varies(sample: Values) -> bool:
    """Whether the values differ by more than floating-point noise."""
    return len(sample) > 1 and bool(np.ptp(sample) > 1e-12 * np.abs(sample).max())
