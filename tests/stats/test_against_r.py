"""Every test against base R's result for the same made-up numbers."""

import numpy as np
import pytest

from fisherbeads.stats import correlations, differences, ranks, regression
from fisherbeads.stats.normality import shapiro_wilk

THREE = {
    "a": np.array([4.1, 5, 6.2, 5, 7.3, 3.9, 5.5, 6.8]),
    "b": np.array([6, 7.1, 8.4, 5, 9.2, 7.7, 6.9]),
    "c": np.array([3.2, 4.1, 2.8, 5, 3.6, 4.4]),
}
TWO = {name: THREE[name] for name in "ab"}
GROUPS = np.repeat([0, 1, 2], [8, 7, 6])
Y = np.concatenate(list(THREE.values()))
X = np.array([12.0, 15, 21, 14, 25, 11, 13, 19, 18, 16, 27, 15, 24, 26, 17, 14, 10, 9, 20, 13, 15])
Z = np.array([30.0, 41, 25, 52, 33, 47, 29, 38, 44, 36, 27, 58, 31, 40, 22, 35, 49, 26, 43, 39, 55])


def agrees(result, **expected):
    for name, value in expected.items():
        found = getattr(result, name)
        assert getattr(found, "value", found) == pytest.approx(value, rel=3e-5)


def test_welch():
    pooled_variance = sum(((y - y.mean()) ** 2).sum() for y in TWO.values()) / 13
    d = -1.71071429 / pooled_variance**0.5
    agrees(differences.welch(TWO), t=-2.48560495, df=11.9849437, p=0.02868419, cohens_d=d)


def test_anova_and_tukey():
    share = 36.0938095 / 61.8723809
    agrees(differences.anova(THREE), f=12.60133, df=(2, 18), p=0.00037832, eta_squared=share)
    a_b, a_c, b_c = differences.tukey(THREE)
    agrees(a_b, difference=-1.71071429, p=0.01283762, p_tukey=0.03275471)
    assert a_c.pair == differences.Pair("a", "c", 8, 6)
    agrees(a_c, p=0.02165421, p_tukey=0.05388662)
    agrees(b_c, cohens_d=3.33571429 / 1.43214286**0.5, p_tukey=0.000255585)


def test_mann_whitney_with_ties():
    z = -2.09057494
    agrees(ranks.mann_whitney(TWO), u=10, p=0.04210272, z=z, r=z / 15**0.5, cles=10 / 56)


def test_kruskal_wallis_and_dunn():
    agrees(ranks.kruskal_wallis(THREE), h=11.83644, p=0.002689984, eta_squared=0.591822)
    a_b, _, b_c = ranks.dunn(THREE)
    agrees(a_b, z=-1.73837978, cles=10 / 56)
    agrees(b_c, z=3.44022082, p=0.00058124)


def test_fisher_exact():
    counts = {"a": (9, 3), "b": (2, 10), "c": (5, 5)}
    samples = {name: np.repeat([1.0, 0.0], sizes) for name, sizes in counts.items()}
    assert differences.fisher_exact(samples).p == pytest.approx(0.0159005, abs=0.004)
    del samples["c"]
    agrees(differences.fisher_exact(samples), p=0.01227814, cramers_v=84 / 20592**0.5)


def test_correlations_skip_people_with_a_missing_value():
    x, y = np.append(X, [np.nan, 1]), np.append(Y, [1, np.nan])
    agrees(correlations.kendall(x, y), n=21, coefficient=0.68138074, p=2.3714645e-5)
    agrees(correlations.spearman(x, y), n=21, coefficient=0.8654925, p=4.059975e-7)


def test_spearman_is_exact_for_a_few_people():
    agrees(correlations.spearman(np.arange(6.0), np.array([1.0, 2, 4, 3, 5, 6])), p=1 / 60)


def test_shapiro_wilk():
    agrees(shapiro_wilk(Y), w=0.96803281, p=0.68921424)


def test_ancova():
    agrees(regression.slopes_differ(Y, X, GROUPS), f=0.32175, df=(2, 15), p=0.72976)
    trait, group = regression.ancova(Y, X, GROUPS)
    agrees(trait, p=8.7785e-6, beta=0.63730529)
    agrees(trait.test, f=39.07714)
    agrees(group.test, f=8.91225, p=0.0022532, partial_eta_squared=8.19389312 / 16.00876656)


def test_regression():
    x, z = regression.regression(Y, {"x": X, "z": Z}, GROUPS)
    agrees(x, beta=0.61513504, p=2.381849e-5, r_squared=0.88048192)
    agrees(x.beta, low=0.39289131)
    agrees(z, t=-0.95328332, df=16, p=0.35462744)
