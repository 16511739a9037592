"""Tests of differences in means and shares. A signed value is positive if the first is higher."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from fisherbeads.stats.testable import Untestable, Values, require_variation, varies

# Each group's values, by the group's name.
Samples = Mapping[str, Values]


@dataclass(frozen=True)
class Pair:
    """Two groups that are compared."""

    first: str
    second: str
    n_first: int
    n_second: int


@dataclass(frozen=True)
class Welch:
    pair: Pair
    difference: float
    t: float
    df: float
    cohens_d: float
    p: float


@dataclass(frozen=True)
class Anova:
    n: int
    f: float
    df: tuple[int, int]
    eta_squared: float
    p: float


@dataclass(frozen=True)
class Tukey:
    pair: Pair
    difference: float
    cohens_d: float
    p: float
    p_tukey: float


@dataclass(frozen=True)
class FisherExact:
    n: int
    cramers_v: float
    p: float


def welch(samples: Samples) -> Welch:
    ((pair, first, second),) = pairs(samples)
    _require_spread(samples)
    shares = np.array([sample.var(ddof=1) / len(sample) for sample in (first, second)])
    df = shares.sum() ** 2 / (shares**2 / [len(first) - 1, len(second) - 1]).sum()
    difference = first.mean() - second.mean()
    t = difference / np.sqrt(shares.sum())
    p = 2 * stats.t.sf(abs(t), df)
    return Welch(pair, difference, t, df, difference / _pooled_sd(samples), p)


def anova(samples: Samples) -> Anova:
    _require_spread(samples)
    f, p = stats.f_oneway(*samples.values())
    between, within = len(samples) - 1, total(samples) - len(samples)
    return Anova(total(samples), f, (between, within), f * between / (f * between + within), p)


def tukey(samples: Samples) -> list[Tukey]:
    """Tukey's HSD, beside the unadjusted p that `scipy.stats.tukey_hsd` does not give."""
    _require_spread(samples)
    sd, df = _pooled_sd(samples), total(samples) - len(samples)
    results = []
    for pair, first, second in pairs(samples):
        difference = first.mean() - second.mean()
        t = abs(difference) / (sd * np.sqrt(1 / len(first) + 1 / len(second)))
        adjusted = stats.studentized_range.sf(t * np.sqrt(2), len(samples), df)
        results.append(Tukey(pair, difference, difference / sd, 2 * stats.t.sf(t, df), adjusted))
    return results


def fisher_exact(samples: Samples) -> FisherExact:
    """For values of 0 and 1. With more than two groups, p is from seeded random tables."""
    require_variation(np.concatenate(list(samples.values())))
    counts = np.array([[sample.sum(), len(sample) - sample.sum()] for sample in samples.values()])
    counts = counts.astype(int)
    method = stats.MonteCarloMethod(rng=np.random.default_rng(1)) if len(samples) > 2 else None
    p = stats.fisher_exact(counts, method=method).pvalue
    return FisherExact(total(samples), stats.contingency.association(counts), p)


def pairs(samples: Samples) -> list[tuple[Pair, Values, Values]]:
    return [
        (Pair(one, other, len(first), len(second)), first, second)
        for (one, first), (other, second) in combinations(samples.items(), 2)
    ]


def total(samples: Samples) -> int:
    return sum(map(len, samples.values()))


def _pooled_sd(samples: Samples) -> float:
    squares = sum(sample.var() * len(sample) for sample in samples.values())
    return float(np.sqrt(squares / (total(samples) - len(samples))))


def _require_spread(samples: Samples) -> None:
    if not any(map(varies, samples.values())):
        raise Untestable("the values do not vary within any group")
