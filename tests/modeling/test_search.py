"""The search on small made-up models whose answers are known."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fisherbeads import Belief, Model, Normal, Parameter, Response
from fisherbeads.modeling import engine
from fisherbeads.modeling.records import Interface
from fisherbeads.tasks.contract.assessment import Assessment
from fisherbeads.tasks.contract.modelled import ModelledTask
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.fisher.step import FisherStep

UNIT = Normal("identity", 0, 1)
LEVEL = Parameter("level", guess=Normal("identity", 0, 4))
IDLE = Parameter("idle", guess=UNIT)


class Guessing(ModelledTask):
    step_type = FisherStep
    interface = Interface({"shape": 0}, "answer", 0)
    answer_column = "answer"
    possible_answers = flags = None


LINE, WAVE, BROKEN_BELOW_ONE, BROKEN = range(4)


def shaped(shape, level, idle):
    if shape == BROKEN or (shape == BROKEN_BELOW_ONE and level < 1):
        return math.nan
    return math.sin(3 * level) + level / 3 if shape == WAVE else level


def half_squares(answer, belief):
    return -((answer - belief) ** 2) / 2


def problem(answers, level, shape=LINE, fixed=("idle",)):
    belief, response = Belief(shaped, [level, IDLE]), Response(half_squares)
    model = Model("M", "any", belief, response, fixed=dict.fromkeys(fixed, 0), searches=12)
    trials = {"shape": np.full(len(answers), float(shape)), "answer": np.array(answers, float)}
    return model, Observations(Guessing(), trials)


def optimum(*arguments):
    model, data = problem(*arguments)
    return engine.optimum(model, data.likelihood(model), with_hessian=True)


def test_a_normal_prior_gives_the_known_mode_and_curvature():
    found = optimum([2, 4, 6, math.nan], replace(LEVEL, prior=UNIT))
    assert found.parameters["level"] == pytest.approx(3)
    assert (found.cost, found.loss) == pytest.approx((10, 5.5))
    assert found.log_determinant == pytest.approx(math.log(4))


@pytest.mark.parametrize("unit", [1e-4, 1e3])
def test_a_parameter_in_large_or_small_units_is_found(unit):
    found = optimum([6 * unit], Parameter("level", prior=Normal("identity", 0, unit**2)))
    assert found.parameters["level"] == pytest.approx(6 * unit**3 / (1 + unit**2), abs=unit / 1e3)
    assert found.log_determinant == pytest.approx(math.log(1 + unit**-2), abs=1e-3)


def test_an_optimum_beyond_a_limit_lies_exactly_on_it():
    assert optimum([5], replace(LEVEL, low=0, high=1)).parameters == {"level": 1}
    assert optimum([-5], replace(LEVEL, low=0, high=1)).parameters == {"level": 0}


def test_the_best_of_several_optima_is_found():
    found = optimum([9], replace(LEVEL, low=-4, high=4), WAVE)
    assert found.parameters["level"] == pytest.approx((math.acos(-1 / 9) + math.tau) / 3, abs=1e-4)


def test_a_nan_likelihood_never_wins():
    assert 1 <= optimum([0], LEVEL, BROKEN_BELOW_ONE).parameters["level"] < 1.01
    assert optimum([0], LEVEL, BROKEN).cost == math.inf


def test_a_fit_with_a_singular_hessian_or_no_likelihood_has_no_evidence_and_is_never_the_best():
    level = replace(LEVEL, prior=UNIT)
    cases = problem([1], level, BROKEN), problem([1], level, fixed=()), problem([1], level)
    broken, singular, sound = (Guessing().estimate(*case) for case in cases)
    assert (broken.objective, broken.log_evidence) == (None, None)
    assert "finite likelihood" in broken.status
    assert singular.parameters["level"] == pytest.approx(0.5)
    assert singular.log_evidence is None
    assert "Hessian" in singular.status
    # The integral of exp(-(1 - x)² / 2) over a standard normal x.
    assert sound.log_evidence == pytest.approx(-1 / 4 - math.log(2) / 2)
    assert Assessment([broken, singular, replace(sound, model="sound")]).best_model == "sound"
