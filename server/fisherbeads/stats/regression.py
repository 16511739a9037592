"""Linear models of one value per person: ANCOVA and multiple regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import OLS

from fisherbeads.stats.testable import (
    FEWEST_PER_GROUP,
    NO_GROUP,
    Estimate,
    Strata,
    Untestable,
    Values,
    require_people,
    require_variation,
)

# People beyond the number of coefficients.
FEWEST_SPARE = 3


@dataclass(frozen=True)
class FTest:
    n: int
    f: float
    df: tuple[int, int]
    partial_eta_squared: float
    p: float


@dataclass(frozen=True)
class AncovaEffect:
    """`beta` is the trait's slope in standard deviations, and None for the effect of group."""

    beta: float | None
    test: FTest

    @property
    def p(self) -> float:
        return self.test.p


@dataclass(frozen=True)
class Coefficient:
    """One predictor of a regression, in standard deviations."""

    predictor: str
    n: int
    r_squared: float
    beta: Estimate
    t: float
    df: int
    p: float


def slopes_differ(outcome: Values, trait: Values, strata: Strata) -> FTest:
    """The interaction of trait and group, which an ANCOVA assumes to be absent."""
    y, x, intercepts = _ancova_data(outcome, trait, strata)
    common = least_squares(y, np.column_stack([intercepts, x]))
    separate = least_squares(y, np.column_stack([intercepts, intercepts * x]))
    return _f_test(separate, common)


def ancova(outcome: Values, trait: Values, strata: Strata) -> list[AncovaEffect]:
    """The trait adjusted for group, and group adjusted for the trait."""
    y, x, intercepts = _ancova_data(outcome, trait, strata)
    both = least_squares(y, np.column_stack([intercepts, x]))
    without_group = least_squares(y, np.column_stack([np.ones(len(y)), x]))
    return [
        AncovaEffect(both.params[-1], _f_test(both, least_squares(y, intercepts))),
        AncovaEffect(None, _f_test(both, without_group)),
    ]


def regression(
    outcome: Values, predictors: Mapping[str, Values], strata: Strata
) -> list[Coefficient]:
    """All predictors at once, with an intercept per group."""
    y, x, intercepts = _standardised(outcome, list(predictors.values()), strata)
    fit = least_squares(y, np.column_stack([x, intercepts]))
    limits, explained = fit.conf_int(), 1 - fit.ssr / fit.centered_tss
    return [
        Coefficient(
            *(name, len(y), explained, Estimate(fit.params[k], *limits[k])),
            *(fit.tvalues[k], int(fit.df_resid), fit.pvalues[k]),
        )
        for k, name in enumerate(predictors)
    ]


def least_squares(y: Values, design: Values) -> Any:
    require_people(len(y), design.shape[1] + FEWEST_SPARE)
    if np.linalg.matrix_rank(design, rtol=1e-8) < design.shape[1]:
        raise Untestable("a predictor follows entirely from the others or from the group")
    fit = OLS(y, design).fit()
    if fit.ssr < 1e-12 * len(y):
        raise Untestable("the predictors leave nothing unexplained")
    return fit


def _ancova_data(outcome: Values, trait: Values, strata: Strata) -> tuple[Values, Values, Values]:
    y, x, intercepts = _standardised(outcome, [trait], strata)
    if intercepts.shape[1] < 2:
        raise Untestable("only one group has enough people with the data")
    return y, x, intercepts


def _standardised(
    outcome: Values, predictors: Sequence[Values], strata: Strata
) -> tuple[Values, Values, Values]:
    """z scores of the people who have every value, and a 0-or-1 column for each group of them."""
    values = np.column_stack([outcome, *predictors])
    complete = ~np.isnan(values).any(axis=1) & (strata != NO_GROUP)
    members = complete[:, None] & (strata[:, None] == np.unique(strata))
    require_people(int(members.sum(axis=0).max()), FEWEST_PER_GROUP)
    members = members[:, members.sum(axis=0) >= FEWEST_PER_GROUP]
    kept = members.any(axis=1)
    require_variation(*values[kept].T)
    scores = stats.zscore(values[kept])
    return scores[:, 0], scores[:, 1:], members[kept].astype(float)


def _f_test(full: Any, reduced: Any) -> FTest:
    f, p, df = full.compare_f_test(reduced)
    explained = max(1 - full.ssr / reduced.ssr, 0.0)
    return FTest(int(full.nobs), max(f, 0.0), (round(df), round(full.df_resid)), explained, p)
