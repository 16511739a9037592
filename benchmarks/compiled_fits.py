"""SciPy's search on our compiled objective: a second baseline, and a check on the engine's search.

It shares the model's compiled equations and loss with the engine. The starts, limits, penalties and
the search are `scipy_fits`' and SciPy's. The gradient is compiled too, which is SciPy at its best.
"""

import math
from functools import cache

import numpy as np
import scipy_fits
from numba import njit
from scipy.optimize import minimize

from fisherbeads.modeling.predictor import values_of
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.observations import Observations

IDENTITY, LOG, LOGIT = range(3)
STEP = 1e-8


@cache
def _objective(predict, loss):
    @njit(error_model="numpy")
    def value(x, terms, values, noise, table, answers, outputs, none):
        total = 0.0
        for j in range(len(x)):
            index, link, mean, precision, constant, _ = terms[j]
            grown = math.exp(x[j])
            natural = grown if link == LOG else grown / (1 + grown) if link == LOGIT else x[j]
            values[int(index)] = natural
            total += precision * (x[j] - mean) ** 2 / 2 + constant
        predict(values, table, outputs)
        total += loss(outputs[0], values[noise], answers, none)
        return total if math.isfinite(total) else 1e300

    @njit(error_model="numpy")
    def with_gradient(x, terms, values, noise, table, answers, outputs, none):
        here, gradient = value(x, terms, values, noise, table, answers, outputs, none), x * 0
        for j in range(len(x)):
            moved = x.copy()
            moved[j] += (step := STEP if x[j] + STEP <= terms[j, 5] else -STEP)
            there = value(moved, terms, values, noise, table, answers, outputs, none)
            gradient[j] = (there - here) / step
        return here, gradient

    return value, with_gradient


def _term(name: str) -> tuple[float, ...]:
    """A parameter's link, and its penalty's mean, precision and constant."""
    if name not in scipy_fits.PRIORS:
        return IDENTITY, 0, 0.0001 * name.startswith("a_"), 0
    mean, variance, _, back = scipy_fits.PRIORS[name]
    link = IDENTITY if back is float else LOG if back is math.exp else LOGIT
    return link, mean, 1 / variance, math.log(math.tau * variance) / 2


def lowest(
    model: Model, data: Observations, plain: scipy_fits.Problem, starts: int, polish: bool = False
) -> float:
    """As `scipy_fits.lowest`."""
    likelihood = data.likelihood(model)
    value, with_gradient = _objective(likelihood.predict, likelihood.loss)
    terms = [
        (model.all_parameters.index(parameter), *_term(parameter.name), high)
        for parameter, (_, high) in zip(model.parameters, plain.bounds, strict=True)
    ]
    given = (
        np.array(terms, dtype=float).reshape(-1, 6),
        *(values_of(model, {}), likelihood.noise_index(model)),
        *(likelihood.table, likelihood.answers),
        *(np.empty((likelihood.rows, likelihood.table.shape[1])), np.empty((0, 0))),
    )
    if not plain.bounds:
        return value(np.empty(0), *given)
    random, settings = np.random.default_rng(0), {"args": given, "bounds": plain.bounds}
    runs = (
        minimize(with_gradient, plain.start(random), method="L-BFGS-B", jac=True, **settings)
        for _ in range(starts)
    )
    best = min(runs, key=lambda run: run.fun)
    if polish:
        options = {"xatol": 1e-7, "fatol": 1e-9}
        best = minimize(value, best.x, method="Nelder-Mead", options=options, **settings)
    return float(best.fun)
