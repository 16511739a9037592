"""Rank tests between groups. A signed value is positive if the first group is higher."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from fisherbeads.stats.bayes_factors import mann_whitney_bf01
from fisherbeads.stats.differences import Pair, Samples, pairs, total
from fisherbeads.stats.testable import Z_95, Estimate, Values, require_variation


@dataclass(frozen=True)
class MannWhitney:
    pair: Pair
    u: float
    z: float
    r: Estimate
    cles: Estimate
    bf01: float
    p: float


@dataclass(frozen=True)
class KruskalWallis:
    n: int
    h: float
    df: int
    eta_squared: Estimate
    p: float


@dataclass(frozen=True)
class Dunn:
    pair: Pair
    z: float
    r: float
    cles: Estimate
    p: float


def mann_whitney(samples: Samples) -> MannWhitney:
    first, second = samples.values()
    (same,) = dunn(samples)  # For two groups, Dunn's Z is the Mann-Whitney Z.
    u, p = stats.mannwhitneyu(first, second)
    # Given the ties, r is proportional to the common-language effect size less a half.
    spread = stats.rankdata(np.concatenate([first, second])).std(ddof=1)
    slope = np.sqrt(len(first) * len(second)) / spread
    r = Estimate(*(float(np.clip(slope * (share - 0.5), -1, 1)) for share in same.cles))
    return MannWhitney(same.pair, u, same.z, r, same.cles, mann_whitney_bf01(first, second), p)


def kruskal_wallis(samples: Samples) -> KruskalWallis:
    """The interval of η² inverts the noncentral χ² distribution of H."""
    require_variation(np.concatenate(list(samples.values())))
    h, p = stats.kruskal(*samples.values())
    n, df = total(samples), len(samples) - 1
    low, high = (
        special.chndtrinc(h, df, level) if special.chdtr(df, h) > level else 0
        for level in (0.975, 0.025)
    )
    share = Estimate(h / (n - 1), low / (n - 1), min(max(high, h) / (n - 1), 1))
    return KruskalWallis(n, h, df, share, p)


def dunn(samples: Samples) -> list[Dunn]:
    """Dunn's test on the ranks of all groups together. Their variance allows for ties."""
    pooled = np.concatenate(list(samples.values()))
    require_variation(pooled)
    ranks = stats.rankdata(pooled)
    ends = np.cumsum([len(sample) for sample in samples.values()])
    results = []
    for pair, first, second in pairs(dict(zip(samples, np.split(ranks, ends[:-1]), strict=True))):
        error = ranks.std(ddof=1) * np.sqrt(1 / len(first) + 1 / len(second))
        z = (first.mean() - second.mean()) / error
        r = z / np.sqrt(len(first) + len(second))
        results.append(Dunn(pair, z, r, common_language(first, second), 2 * special.ndtr(-abs(z))))
    return results


def common_language(first: Values, second: Values) -> Estimate:
    """The chance that someone of the first group is higher than someone of the second.

    The interval is a score interval, so it has a width even if the groups do not overlap. It is
    widened where the sample's own variance is larger, as when the smaller group is more spread.
    """
    m, n = len(first), len(second)
    ranks = stats.rankdata(np.concatenate([first, second]))
    # For each person, the share of the other group that lies below.
    wins = (ranks[:m] - stats.rankdata(first)) / n
    losses = (ranks[m:] - stats.rankdata(second)) / m
    value = float(wins.mean())

    def variance(at: float) -> float:
        shape = (1 - at) / (2 - at) + at / (1 + at)
        return at * (1 - at) * (1 + ((m + n) / 2 - 1) * shape) / (m * n)

    own = wins.var(ddof=1) / m + losses.var(ddof=1) / n
    widening = max(own / variance(value), 1) if 0 < value < 1 else 1

    def outside(at: float) -> float:
        return float((at - value) ** 2 - Z_95**2 * widening * variance(at))

    low = optimize.brentq(outside, 0, value - 1e-9) if value > 0 else 0
    high = optimize.brentq(outside, value + 1e-9, 1) if value < 1 else 1
    return Estimate(value, float(low), float(high))
