import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.mixed_linear_model import MixedLM

from fisherbeads.stats import mixed
from fisherbeads.stats.mixed import mixed_model
from fisherbeads.stats.testable import Untestable

PEOPLE, TRIALS = 40, 12
RANDOM = np.random.default_rng(3)
PERSON = np.repeat(np.arange(PEOPLE), TRIALS)
TRAIT = RANDOM.normal(2e6, 3e5, PEOPLE)[PERSON]
CUE = np.tile(np.linspace(0, 0.4, TRIALS), PEOPLE)
Y = RANDOM.normal(0.5, 0.4, PEOPLE)[PERSON] * CUE + 1e-7 * TRAIT
Y += RANDOM.normal(0, 0.1, PEOPLE)[PERSON] + RANDOM.normal(0, 0.05, len(Y))


def test_a_balanced_design_gives_the_t_test_of_peoples_own_slopes():
    (cue,) = mixed_model(Y, {"cue": CUE}, {}, PERSON)
    slopes = np.polyfit(CUE[:TRIALS], Y.reshape(PEOPLE, TRIALS).T, 1)[0]
    assert (cue.estimate, cue.t) == pytest.approx(
        (slopes.mean(), stats.ttest_1samp(slopes, 0).statistic), rel=1e-4
    )
    assert (cue.n, cue.trials, cue.df) == (PEOPLE, PEOPLE * TRIALS, PEOPLE - 1)


def test_it_agrees_with_statsmodels_when_trials_are_missing():
    kept = np.random.default_rng(0).random(len(Y)) < 0.7
    found = mixed_model(np.where(kept, Y, np.nan), {"cue": CUE}, {"trait": TRAIT}, PERSON)
    design = np.column_stack([np.ones(kept.sum()), *stats.zscore([CUE[kept], TRAIT[kept]], axis=1)])
    peer = MixedLM(stats.zscore(Y[kept]), design, PERSON[kept], design[:, :2]).fit(gtol=1e-7)
    assert [effect.beta for effect in found] == pytest.approx(peer.fe_params[1:], rel=1e-3)
    # Its standard errors also allow for the covariance parameters, which lme4's and ours do not.
    assert [effect.t for effect in found] == pytest.approx(peer.tvalues[1:3], rel=0.03)


def test_slopes_that_differ_between_people_and_average_zero_are_not_found():
    random, found = np.random.default_rng(0), []
    for _ in range(200):
        y = random.standard_t(4, PEOPLE)[PERSON] * CUE + random.normal(0, 0.05, len(CUE))
        found.append(mixed_model(y, {"cue": CUE}, {"trait": TRAIT}, PERSON)[0].p < 0.05)
    assert 0.02 <= np.mean(found) <= 0.08


def test_a_predictor_given_twice_is_not_tested():
    with pytest.raises(Untestable, match="follows entirely"):
        mixed_model(Y, {"cue": CUE, "again": 2 * CUE + 1}, {}, PERSON)


def test_a_fit_that_does_not_converge_gives_no_numbers(monkeypatch):
    monkeypatch.setattr(mixed, "MOST_ITERATIONS", 1)
    with pytest.raises(Untestable, match="did not converge"):
        mixed_model(Y, {"cue": CUE}, {}, PERSON)
