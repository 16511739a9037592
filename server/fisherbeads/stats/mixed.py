"""A linear mixed model of trials, with each person's own intercept and slopes, by REML.

It works on each person's sums of products, so its time does not grow with their trials.
statsmodels gives the same numbers, but takes minutes for a large study.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, stats

from fisherbeads.stats.regression import FEWEST_SPARE
from fisherbeads.stats.testable import Untestable, Values, require_people, require_variation

FEWEST_PEOPLE = 10
MOST_ITERATIONS = 1_000


@dataclass(frozen=True)
class FixedEffect:
    """`estimate` is in the variables' own units, and `beta` in standard deviations."""

    predictor: str
    n: int
    trials: int
    estimate: float
    standard_error: float
    beta: float
    t: float
    df: int
    p: float


def mixed_model(
    outcome: Values,
    within: Mapping[str, Values],
    between: Mapping[str, Values],
    person: NDArray[np.intp],
) -> list[FixedEffect]:
    """Every array has an entry per trial.

    `within` predictors change from trial to trial, and get correlated random slopes. `between`
    predictors are constant for a person. Tests count people, not trials, as degrees of freedom.
    """
    x = np.column_stack([*within.values(), *between.values()])
    complete = ~np.isnan(x).any(axis=1) & ~np.isnan(outcome)
    y, x = outcome[complete], x[complete]
    people, person = np.unique(person[complete], return_inverse=True)
    require_people(len(people), max(FEWEST_PEOPLE, 1 + len(between) + FEWEST_SPARE))
    require_variation(y, *x.T)
    # Standardising keeps the optimiser indifferent to the units of a trait.
    columns = [np.ones(len(y)), *stats.zscore(x).T, stats.zscore(y)]
    products = np.array([[np.bincount(person, a * b) for a in columns] for b in columns]).T
    whole = products.sum(axis=0) / len(y)
    if np.linalg.eigvalsh(whole[:-1, :-1])[0] < 1e-10:
        raise Untestable("a predictor follows entirely from the others or from the group")
    if np.linalg.eigvalsh(whole)[0] < 1e-10:
        raise Untestable("the predictors leave nothing unexplained")

    beta, covariance = _Reml(products, 1 + len(within), len(y)).solve()
    errors, units = np.sqrt(covariance.diagonal()), y.std() / x.std(axis=0)
    effects = []
    for k, (name, unit) in enumerate(zip([*within, *between], units, strict=True), 1):
        t, df = beta[k] / errors[k], len(people) - 1 - len(between) * (name in between)
        sizes = beta[k] * unit, errors[k] * unit, beta[k]
        p = 2 * stats.t.sf(abs(t), df)
        effects.append(FixedEffect(name, len(people), len(y), *sizes, t, df, p))
    return effects


class _Reml:
    """`products` holds each person's [X y]'[X y]. The first `random` columns of X are Z.

    The random effects' covariance is the residual variance times L L', with L lower triangular.
    """

    def __init__(self, products: Values, random: int, trials: int) -> None:
        self.whole, self.z_all = products.sum(axis=0), products[:, :random]
        self.random, self.df = random, trials - len(self.whole) + 1
        self.lower = np.tril_indices(random)

    def solve(self) -> tuple[Values, Values]:
        """The fixed effects and their covariance."""
        start = 0.3 * np.eye(self.random)[self.lower]
        limits = {"maxiter": MOST_ITERATIONS, "ftol": 1e-14, "gtol": 1e-7}
        found = optimize.minimize(self._loss, start, jac=True, method="L-BFGS-B", options=limits)
        if not np.abs(found.jac).max() < 1e-3:
            raise Untestable("the model did not converge")
        _, _, inverse, beta, residual = self._at(self._factor(found.x))
        return beta, inverse * residual / self.df

    def _factor(self, entries: Values) -> Values:
        factor = np.zeros((self.random, self.random))
        factor[self.lower] = entries
        return factor

    def _at(self, factor: Values) -> tuple[float, Values, Values, Values, float]:
        """The sum of ln|V|, each Z'V⁻¹[X y], (X'V⁻¹X)⁻¹, the fixed effects, and r'V⁻¹r."""
        scaled = factor.T @ self.z_all
        inner = scaled[:, :, : self.random] @ factor + np.eye(self.random)
        solved = np.linalg.solve(inner, scaled)
        weighted = self.whole - np.tensordot(scaled, solved, ([0, 1], [0, 1]))
        z_weighted = self.z_all - scaled[:, :, : self.random].mT @ solved
        inverse = np.linalg.inv(weighted[:-1, :-1])
        beta = inverse @ weighted[:-1, -1]
        residual = max(weighted[-1, -1] - weighted[-1, :-1] @ beta, 1e-12)
        return np.linalg.slogdet(inner)[1].sum(), z_weighted, inverse, beta, residual

    def _loss(self, entries: Values) -> tuple[float, Values]:
        """The restricted deviance per person, and its gradient."""
        factor = self._factor(entries)
        log_determinant, z_weighted, inverse, beta, residual = self._at(factor)
        loss = log_determinant - np.linalg.slogdet(inverse)[1] + self.df * np.log(residual)
        z_x = z_weighted[:, :, :-1]
        z_residual = z_weighted[:, :, -1] - z_x @ beta
        slope = (
            z_x[:, :, : self.random].sum(axis=0)
            - np.tensordot(z_x @ inverse, z_x, ([0, 2], [0, 2]))
            - self.df / residual * z_residual.T @ z_residual
        )
        people = len(z_x)
        return loss / people, (2 * slope @ factor)[self.lower] / people
