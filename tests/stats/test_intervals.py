"""Intervals of rank effect sizes, and correlations that are adjusted for group."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from fisherbeads.stats.correlations import kendall, spearman
from fisherbeads.stats.ranks import common_language, kruskal_wallis
from fisherbeads.stats.testable import NO_GROUP, Untestable

STUDIES = 400
GROUPS = np.repeat([0, 1], [40, 20])


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


@pytest.mark.parametrize(("shift", "spread"), [(0, 1), (1, 1), (0.5, 3)])
def test_the_common_language_interval_covers_whatever_the_spreads(shift, spread):
    random = np.random.default_rng(0)
    found = [
        common_language(random.normal(shift, spread, 20), random.normal(size=60))
        for _ in range(STUDIES)
    ]
    assert 0.92 <= coverage(found, stats.norm.cdf(shift / np.hypot(1, spread))) <= 0.98


@settings(max_examples=100, deadline=None, derandomize=True)
@given(*[st.lists(st.integers(0, 4), min_size=3, max_size=12)] * 2)
def test_it_has_a_width_and_mirrors_with_any_ties(first, second):
    value, low, high = common_language(np.array(first, float), np.array(second, float))
    assert 0 <= low <= value <= high <= 1 and high - low > 0.1
    mirrored = common_language(np.array(second, float), np.array(first, float))
    assert mirrored == pytest.approx((1 - value, 1 - high, 1 - low), abs=1e-8)


def test_the_interval_of_eta_squared_covers():
    random = np.random.default_rng(0)

    def estimate(size):
        samples = {str(mean): random.normal(mean, 1, size) for mean in (0, 0.3, 0.8)}
        return kruskal_wallis(samples).eta_squared

    assert 0.92 <= coverage([estimate(30) for _ in range(STUDIES)], estimate(30_000).value) <= 0.99


@pytest.mark.parametrize("test", [kendall, spearman])
def test_a_group_difference_in_both_variables_makes_no_correlation(test):
    studies = np.random.default_rng(0).exponential(size=(STUDIES, 2, 60)) + 4 * GROUPS
    assert test(*studies[0]).p < 0.001
    found = [test(x, y.round(), GROUPS) for x, y in studies]
    assert 0.025 <= np.mean([one.p < 0.05 for one in found]) <= 0.075


@pytest.mark.parametrize(
    ("test", "truth"),
    [(kendall, 2 / np.pi * np.arcsin(0.5)), (spearman, 6 / np.pi * np.arcsin(0.25))],
)
def test_a_correlation_within_groups_is_covered_against_the_group_difference(test, truth):
    pairs = np.random.default_rng(0).multivariate_normal(
        [0, 0], [[1, 0.5], [0.5, 1]], (STUDIES, 60)
    )
    found = [test(x + 3 * GROUPS, y - 3 * GROUPS, GROUPS).coefficient for x, y in pairs.mT]
    assert 0.92 <= coverage(found, truth) <= 0.98


@pytest.mark.parametrize("test", [kendall, spearman])
def test_people_in_no_group_and_groups_that_do_not_vary_add_nothing(test):
    x, y = np.random.default_rng(0).normal(size=(2, 60))
    assert test(x, y, -GROUPS) == test(x[:40], y[:40]) and NO_GROUP == -1
    assert test(np.where(GROUPS, 7, x), y, GROUPS) == test(x[:40], y[:40])
    with pytest.raises(Untestable, match="others of their group"):
        test(GROUPS.astype(float), y, GROUPS)
