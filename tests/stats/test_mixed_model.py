import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.mixed_linear_model import MixedLM

from fisherbeads.document.cohort import Variable
from fisherbeads.stats.regression import mixed_model
from fisherbeads.stats.testable import Untestable

PEOPLE, TRIALS = 40, 12
RANDOM = np.random.default_rng(3)
PERSON = np.repeat(np.arange(PEOPLE), TRIALS)
TRAIT = RANDOM.normal(2e6, 3e5, PEOPLE)
CUE = np.tile(np.linspace(0, 0.4, TRIALS), PEOPLE)
Y = 0.5 * CUE + (1e-7 * TRAIT + RANDOM.normal(0, 0.1, PEOPLE))[PERSON]
Y += RANDOM.normal(0, 0.05, len(Y))
PREDICTORS = [Variable("cue", CUE), Variable("trait", TRAIT[PERSON])]


def test_a_balanced_design_gives_the_regressions_within_and_between_people():
    cue, trait = mixed_model(Y, PREDICTORS, PERSON)
    between = stats.linregress(TRAIT, Y.reshape(PEOPLE, TRIALS).mean(axis=1))
    assert cue["Estimate"] == pytest.approx(stats.linregress(CUE, Y).slope)
    assert (trait["Estimate"], trait["SE"]) == pytest.approx(
        (between.slope, between.stderr), rel=1e-3
    )
    assert (trait["n"], trait["Trials"]) == (PEOPLE, PEOPLE * TRIALS)


def test_a_predictor_given_twice_is_not_tested():
    with pytest.raises(Untestable, match="follows entirely"):
        mixed_model(Y, [*PREDICTORS, Variable("again", 2 * CUE + 1)], PERSON)


def test_a_fit_that_does_not_converge_gives_no_numbers(monkeypatch):
    fit = MixedLM.fit
    monkeypatch.setattr(MixedLM, "fit", lambda self, **_: fit(self, method="nm", maxiter=1))
    with pytest.raises(Untestable, match="did not converge"):
        mixed_model(Y, PREDICTORS, PERSON)
