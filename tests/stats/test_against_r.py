"""Every test against base R's result for the same made-up numbers."""

import numpy as np
import pytest

from fisherbeads.document.cohort import Group, Variable
from fisherbeads.stats import correlations, differences, regression
from fisherbeads.stats.normality import shapiro_wilk

THREE = {
    "a": np.array([4.1, 5, 6.2, 5, 7.3, 3.9, 5.5, 6.8]),
    "b": np.array([6, 7.1, 8.4, 5, 9.2, 7.7, 6.9]),
    "c": np.array([3.2, 4.1, 2.8, 5, 3.6, 4.4]),
}
TWO = {name: THREE[name] for name in "ab"}
GROUPS = [Group(name, np.repeat(list("abc"), [8, 7, 6]) == name, 0) for name in "abc"]
Y = Variable("y", np.concatenate(list(THREE.values())))
X, Z = (
    Variable(name, np.array(values.split(), dtype=float))
    for name, values in (
        ("x", "12 15 21 14 25 11 13 19 18 16 27 15 24 26 17 14 10 9 20 13 15"),
        ("z", "30 41 25 52 33 47 29 38 44 36 27 58 31 40 22 35 49 26 43 39 55"),
    )
)


def agrees(result, expected):
    for name, value in expected.items():
        assert result[name] == (value if isinstance(value, str) else pytest.approx(value, rel=3e-5))


def test_welch():
    pooled_variance = sum(((y - y.mean()) ** 2).sum() for y in TWO.values()) / 13
    d = -1.71071429 / pooled_variance**0.5
    expected = {"t": -2.48560495, "df": 11.9849437, "p": 0.02868419, "Cohen’s d": d}
    agrees(differences.welch(TWO), expected)


def test_anova_and_tukey():
    expected = {"F": 12.60133, "df": "2, 18", "p": 0.00037832, "η²": 36.0938095 / 61.8723809}
    agrees(differences.anova(THREE), expected)
    a_b, a_c, b_c = differences.tukey(THREE)
    agrees(a_b, {"Difference": -1.71071429, "p": 0.01283762, "p (Tukey)": 0.03275471})
    agrees(a_c, {"Groups": "a vs c", "p": 0.02165421, "p (Tukey)": 0.05388662})
    agrees(b_c, {"Cohen’s d": 3.33571429 / 1.43214286**0.5, "p (Tukey)": 0.000255585})


def test_mann_whitney_with_ties():
    expected = {"U": 10, "p": 0.04210272, "Z": -2.09057494, "r": -2.09057494 / 15**0.5}
    agrees(differences.mann_whitney(TWO), expected | {"CLES": 10 / 56})


def test_kruskal_wallis_and_dunn():
    agrees(differences.kruskal_wallis(THREE), {"H": 11.83644, "p": 0.002689984, "η²": 0.591822})
    a_b, _, b_c = differences.dunn(THREE)
    agrees(a_b, {"Z": -1.73837978})
    agrees(b_c, {"Z": 3.44022082, "p": 0.00058124})


def test_fisher_exact():
    counts = {"a": (9, 3), "b": (2, 10), "c": (5, 5)}
    samples = {name: np.repeat([1.0, 0.0], sizes) for name, sizes in counts.items()}
    assert differences.fisher_exact(samples)["p"] == pytest.approx(0.0159005, abs=0.004)
    del samples["c"]
    agrees(differences.fisher_exact(samples), {"p": 0.01227814, "Cramér’s V": 84 / 20592**0.5})


def test_correlations_skip_people_with_a_missing_value():
    x, y = np.append(X.values, [np.nan, 1]), np.append(Y.values, [1, np.nan])
    agrees(correlations.kendall(x, y), {"n": 21, "τ": 0.68138074, "p": 2.3714645e-5})
    agrees(correlations.spearman(x, y), {"n": 21, "rho": 0.8654925, "p": 4.059975e-7})


def test_spearman_is_exact_for_a_few_people():
    agrees(correlations.spearman(np.arange(6.0), np.array([1.0, 2, 4, 3, 5, 6])), {"p": 1 / 60})


def test_shapiro_wilk():
    agrees(shapiro_wilk(Y.values), {"W": 0.96803281, "p": 0.68921424})


def test_ancova():
    agrees(regression.slopes_differ(Y, X, GROUPS), {"F": 0.32175, "df": "2, 15", "p": 0.72976})
    trait, group = regression.ancova(Y, X, GROUPS)
    agrees(trait, {"F": 39.07714, "p": 8.7785e-6, "β": 0.63730529})
    agrees(group, {"F": 8.91225, "p": 0.0022532, "Partial η²": 8.19389312 / 16.00876656})


def test_regression():
    x, z = regression.regression(Y, [X, Z], GROUPS)
    agrees(x, {"β": 0.61513504, "95% low": 0.39289131, "p": 2.381849e-5, "R²": 0.88048192})
    agrees(z, {"t": -0.95328332, "df": 16, "p": 0.35462744})
