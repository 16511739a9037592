"""Linear models: ANCOVA, multiple regression and the random-intercept model."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.regression.mixed_linear_model import MixedLM
from statsmodels.tools.sm_exceptions import ConvergenceWarning

from fisherbeads.document.cohort import Group, Variable
from fisherbeads.stats.testable import (
    FEWEST_PER_GROUP,
    Result,
    Untestable,
    Values,
    require_people,
    require_variation,
)

# People beyond the number of coefficients.
FEWEST_SPARE = 3
FEWEST_FOR_MIXED_MODEL = 10


def slopes_differ(outcome: Variable, trait: Variable, groups: Sequence[Group]) -> Result:
    """The interaction of trait and group, which an ANCOVA assumes to be absent."""
    y, x, intercepts = _ancova_data(outcome, trait, groups)
    common = _fit(y, np.column_stack([intercepts, x]))
    separate = _fit(y, np.column_stack([intercepts, intercepts * x]))
    return _f_test(separate, common)


def ancova(outcome: Variable, trait: Variable, groups: Sequence[Group]) -> list[Result]:
    """The trait adjusted for group, and group adjusted for the trait."""
    y, x, intercepts = _ancova_data(outcome, trait, groups)
    both = _fit(y, np.column_stack([intercepts, x]))
    without_group = _fit(y, np.column_stack([np.ones(len(y)), x]))
    return [
        {"Effect": "Trait", "β": both.params[-1]} | _f_test(both, _fit(y, intercepts)),
        {"Effect": "Group", "β": None} | _f_test(both, without_group),
    ]


def regression(
    outcome: Variable, predictors: Sequence[Variable], groups: Sequence[Group]
) -> list[Result]:
    """All predictors at once, with an intercept per group."""
    y, x, intercepts = _standardised(outcome, predictors, groups)
    fit = _fit(y, np.column_stack([x, intercepts]))
    limits = fit.conf_int()
    return [
        {
            "Predictor": predictor.label,
            "n": len(y),
            "R²": 1 - fit.ssr / fit.centered_tss,
            "β": fit.params[k],
            "95% low": limits[k, 0],
            "95% high": limits[k, 1],
            "t": fit.tvalues[k],
            "df": int(fit.df_resid),
            "p": fit.pvalues[k],
        }
        for k, predictor in enumerate(predictors)
    ]


def mixed_model(
    outcome: Values, predictors: Sequence[Variable], person: NDArray[np.intp]
) -> list[Result]:
    """A random intercept per person, by REML. Every array has an entry per trial."""
    x = np.column_stack([predictor.values for predictor in predictors])
    complete = ~np.isnan(x).any(axis=1) & ~np.isnan(outcome)
    y, x, person = outcome[complete], x[complete], person[complete]
    people = len(np.unique(person))
    require_people(people, FEWEST_FOR_MIXED_MODEL)
    require_variation(y, *x.T)
    # Standardising keeps the optimiser indifferent to the units of a trait.
    design = np.column_stack([stats.zscore(x), np.ones(len(y))])
    _fit(stats.zscore(y), design)
    fit = _converged(MixedLM(stats.zscore(y), design, person))
    units = y.std() / x.std(axis=0)
    return [
        {
            "Predictor": predictor.label,
            "n": people,
            "Trials": len(y),
            "Estimate": fit.fe_params[k] * units[k],
            "SE": fit.bse_fe[k] * units[k],
            "β": fit.fe_params[k],
            "z": fit.tvalues[k],
            "p": fit.pvalues[k],
        }
        for k, predictor in enumerate(predictors)
    ]


def _converged(model: MixedLM) -> Any:
    # statsmodels warns even of attempts that it then mends; the result says how it ended.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        for category in (ConvergenceWarning, UserWarning):
            warnings.simplefilter("ignore", category)
        try:
            fit = model.fit(method=["bfgs", "powell"])
        except np.linalg.LinAlgError:
            fit = None
        if fit is None or not fit.converged or not np.isfinite(fit.bse_fe).all():
            raise Untestable("the model did not converge")
    return fit


def _ancova_data(
    outcome: Variable, trait: Variable, groups: Sequence[Group]
) -> tuple[Values, Values, Values]:
    y, x, intercepts = _standardised(outcome, [trait], groups)
    if intercepts.shape[1] < 2:
        raise Untestable("only one group has enough people with the data")
    return y, x, intercepts


def _standardised(
    outcome: Variable, predictors: Sequence[Variable], groups: Sequence[Group]
) -> tuple[Values, Values, Values]:
    """z scores of the people who have every value, and a 0-or-1 column for each group of them."""
    values = np.column_stack([variable.values for variable in (outcome, *predictors)])
    members = np.column_stack([g.members & ~np.isnan(values).any(axis=1) for g in groups])
    require_people(int(members.sum(axis=0).max()), FEWEST_PER_GROUP)
    members = members[:, members.sum(axis=0) >= FEWEST_PER_GROUP]
    kept = members.any(axis=1)
    require_variation(*values[kept].T)
    scores = stats.zscore(values[kept])
    return scores[:, 0], scores[:, 1:], members[kept].astype(float)


def _fit(y: Values, design: Values) -> Any:
    require_people(len(y), design.shape[1] + FEWEST_SPARE)
    if np.linalg.matrix_rank(design, rtol=1e-8) < design.shape[1]:
        raise Untestable("a predictor follows entirely from the others or from the group")
    fit = OLS(y, design).fit()
    if fit.ssr < 1e-12 * len(y):
        raise Untestable("the predictors leave nothing unexplained")
    return fit


def _f_test(full: Any, reduced: Any) -> Result:
    f, p, df = full.compare_f_test(reduced)
    return {
        "n": int(full.nobs),
        "F": max(f, 0.0),
        "df": f"{df:.0f}, {full.df_resid:.0f}",
        "Partial η²": max(1 - full.ssr / reduced.ssr, 0.0),
        "p": p,
    }
