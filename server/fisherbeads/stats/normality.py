"""Whether values could come from a normal distribution."""

from dataclasses import dataclass

from scipy import stats

from fisherbeads.stats.testable import (
    FEWEST_PER_GROUP,
    Untestable,
    Values,
    require_people,
    require_variation,
)

# SciPy's limit for an accurate p.
MOST_PEOPLE = 5_000


@dataclass(frozen=True)
class ShapiroWilk:
    n: int
    w: float
    p: float


def shapiro_wilk(values: Values) -> ShapiroWilk:
    require_people(len(values), FEWEST_PER_GROUP)
    require_variation(values)
    if len(values) > MOST_PEOPLE:
        raise Untestable(f"its p is not accurate for more than {MOST_PEOPLE:,} people")
    test = stats.shapiro(values)
    return ShapiroWilk(len(values), test.statistic, test.pvalue)
