"""Rank correlations, over the people who have both values.

With `strata`, people are compared only with others of their own group. A difference between the
groups in both variables then makes no correlation.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy import special, stats

from fisherbeads.stats.bayes_factors import kendall_bf01
from fisherbeads.stats.testable import (
    FEWEST_PER_GROUP,
    FEWEST_TO_CORRELATE,
    NO_GROUP,
    Z_95,
    Estimate,
    Strata,
    Untestable,
    Values,
    require_people,
    require_variation,
    varies,
)

# Up to here, Spearman's p is from all orderings: the t approximation gives 0 for a perfect match.
EXACT_UP_TO = 8


@dataclass(frozen=True)
class Kendall:
    n: int
    coefficient: Estimate
    bf01: float
    p: float


@dataclass(frozen=True)
class Spearman:
    n: int
    coefficient: Estimate
    p: float


def kendall(x: Values, y: Values, strata: Strata | None = None) -> Kendall:
    """Tau-b. Over several groups, the mean of theirs, each weighted by its precision."""
    parts = _parts(x, y, strata)
    sizes = np.array([len(own) for own, _ in parts])
    method = "auto" if len(parts) == 1 else "asymptotic"
    taus, ps = np.array([stats.kendalltau(*part, method=method) for part in parts]).T
    weights = 9 * sizes * (sizes - 1) / (4 * sizes + 10)
    tau, precision = float(np.average(taus, weights=weights)), weights.sum()
    # A group's own z allows for its ties.
    z = np.sign(taus) * -special.ndtri(np.maximum(ps, 1e-300) / 2) @ np.sqrt(weights / precision)
    p = ps[0] if len(parts) == 1 else 2 * special.ndtr(-abs(z))
    # The size of one group whose tau would be as precise.
    size = float(np.roots([9, -9 - 4 * precision, -10 * precision]).max())
    interval = _around(tau, np.sqrt(0.437 / max(size - 4, 0.5)), size)
    return Kendall(int(sizes.sum()), interval, kendall_bf01(tau, size), p)


def spearman(x: Values, y: Values, strata: Strata | None = None) -> Spearman:
    """Over several groups, the correlation of people's places within their own."""
    parts = _parts(x, y, strata)
    across, up = np.hstack([stats.rankdata(part, axis=1) / (len(part[0]) + 1) for part in parts])
    n, df = len(across), len(across) - len(parts) - 1
    rho = float(np.clip(np.corrcoef(across, up)[0, 1], -1, 1))
    p = special.betainc(df / 2, 0.5, 1 - rho**2)
    if n <= EXACT_UP_TO:
        p = _exact_p(parts)
    return Spearman(n, _around(rho, np.sqrt((1 + rho**2 / 2) / (df - 1)), n), p)


def _exact_p(parts: list[tuple[Values, Values]]) -> float:
    """From every way to order each group's people."""
    sums, observed = np.zeros(1), 0.0
    for part in parts:
        across, up = stats.rankdata(part, axis=1) / (len(part[0]) + 1) - 0.5
        sums = np.add.outer(sums, np.array(list(permutations(across))) @ up).ravel()
        observed += across @ up
    tails = (sums >= observed - 1e-12).mean(), (sums <= observed + 1e-12).mean()
    return float(min(2 * min(tails), 1))


def _around(coefficient: float, error: float, n: float) -> Estimate:
    """An interval on Fisher's z scale. A perfect match counts as one with a pair swapped."""
    most = 1 - 4 / (n * (n - 1))
    centre = np.arctanh(np.clip(coefficient, -most, most))
    low, high = np.tanh([centre - Z_95 * error, centre + Z_95 * error]).tolist()
    return Estimate(coefficient, min(low, coefficient), max(high, coefficient))


def _parts(x: Values, y: Values, strata: Strata | None) -> list[tuple[Values, Values]]:
    """The values of each group in which both vary."""
    strata = np.zeros(len(x), np.intp) if strata is None else strata
    both = ~(np.isnan(x) | np.isnan(y)) & (strata != NO_GROUP)
    require_people(int(both.sum()), FEWEST_TO_CORRELATE)
    require_variation(x[both], y[both])
    members = (both & (strata == group) for group in np.unique(strata[both]))
    parts = [(x[own], y[own]) for own in members if own.sum() >= FEWEST_PER_GROUP]
    parts = [part for part in parts if all(map(varies, part))]
    if sum(len(own) for own, _ in parts) < FEWEST_TO_CORRELATE:
        raise Untestable("too few people differ in both values from others of their group")
    return parts
