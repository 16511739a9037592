"""The engine on small made-up models whose answers are known."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numba import njit

from fisherbeads.modeling.compiled import BY_PREDICTION, BY_PREDICTION_TWICE, MISFIT, PREDICT
from fisherbeads.modeling.engine import Engine
from fisherbeads.modeling.parallel import silent
from fisherbeads.modeling.population import Pooler, Population
from fisherbeads.modeling.records import Model, Normal, Parameter
from fisherbeads.tasks.beads.scoring import BeadsTask
from fisherbeads.tasks.contract.assessment import Assessment

LINE, WAVE, BROKEN_BELOW_ONE, BROKEN = range(4)
FLAT, UNIT = Normal("itself", 0, math.inf), Normal("itself", 0, 1)
LEVEL = Parameter("level", "", "", FLAT, Normal("itself", 0, 4), 0)
IDLE = Parameter("idle", "", "", FLAT, UNIT, 0)
NOISE = Parameter("noise", "", "", FLAT, UNIT, 1)


@njit(PREDICT)
def predict(values, form, table, prediction):
    level = values[0]
    prediction[:] = math.sin(3 * level) + level / 3 if form == WAVE else level
    if form == BROKEN or (form == BROKEN_BELOW_ONE and level < 1):
        prediction[:] = math.nan


@njit(MISFIT)
def half_squares(prediction, noise, table, slopes):
    if slopes.size:
        slopes[BY_PREDICTION], slopes[BY_PREDICTION_TWICE] = prediction - table[0], 1
    return ((prediction - table[0]) ** 2).sum() / 2


def engine(*parameters):
    return Engine((*parameters, NOISE), predict, half_squares, half_squares)


def optimum(answers, *parameters, form=LINE):
    model = Model("M", "", "", parameters, searches=12, form=form)
    return engine(*parameters).optimum(model, np.array([answers], dtype=float), with_hessian=True)


def test_a_normal_prior_gives_the_known_mode_and_curvature():
    found = optimum([2, 4, 6], replace(LEVEL, prior=UNIT))
    assert found.parameters["level"] == pytest.approx(3)
    assert (found.cost, found.misfit) == pytest.approx((10, 5.5))
    assert found.log_determinant == pytest.approx(math.log(4))


def test_an_optimum_beyond_a_limit_lies_exactly_on_it():
    assert optimum([5], replace(LEVEL, low=0, high=1)).parameters == {"level": 1}
    assert optimum([-5], replace(LEVEL, low=0, high=1)).parameters == {"level": 0}


def test_the_best_of_several_optima_is_found():
    found = optimum([9], replace(LEVEL, low=-4, high=4), form=WAVE)
    assert found.parameters["level"] == pytest.approx((math.acos(-1 / 9) + math.tau) / 3, abs=1e-4)


def test_a_nan_likelihood_never_wins():
    found = optimum([0], LEVEL, form=BROKEN_BELOW_ONE)
    assert 1 <= found.parameters["level"] < 1.01
    assert optimum([0], LEVEL, form=BROKEN).cost == math.inf


def test_a_fit_with_a_singular_hessian_or_no_likelihood_has_no_evidence_and_is_never_the_best():
    class Task(BeadsTask):
        engine = engine(replace(LEVEL, prior=UNIT), IDLE)

    level, idle, _ = Task.engine.parameters
    models = [
        Model("broken", "", "", (level,), 2, BROKEN),
        Model("singular", "", "", (level, idle), 2),
        Model("sound", "", "", (level,), 2),
    ]
    broken, singular, sound = fits = [Task().fit(model, np.ones((5, 1))) for model in models]
    assert (broken.objective, broken.log_evidence) == (None, None)
    assert "finite likelihood" in broken.status
    assert singular.parameters["level"] == pytest.approx(0.5)
    assert singular.log_evidence is None
    assert "Hessian" in singular.status
    assert sound.status == "ok"
    assert Assessment(fits).best_model == "sound"


POOLER = Pooler(engine(LEVEL), Model("M", "", "", (LEVEL,), 1))


def test_the_posterior_of_a_normal_mean_is_the_known_one():
    [found] = POOLER.posterior(np.array([[2.0, 4, 6]]), Population(np.zeros(2), np.eye(2)))
    assert (found.estimate, found.low, found.high) == pytest.approx((3, 2.02, 3.98), abs=0.12)


def test_the_population_is_learned_without_the_measurement_noise():
    random = np.random.default_rng(1)
    levels = random.normal(2, 0.8, 600)
    found = POOLER.learn([random.normal(level, 1, (1, 2)) for level in levels], silent)
    assert (found.mean[0], found.covariance[0, 0] ** 0.5) == pytest.approx((2, 0.8), abs=0.1)
