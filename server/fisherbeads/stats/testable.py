"""What the tests share, and how one says that the data cannot answer it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
# Each person's group as a number from 0, or NO_GROUP.
Strata = NDArray[np.intp]
NO_GROUP = -1

FEWEST_PER_GROUP = 3
FEWEST_TO_CORRELATE = 5
Z_95 = 1.959963984540054


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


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
