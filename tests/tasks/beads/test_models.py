import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fisherbeads
from benchmarks import scipy_fits
from fisherbeads.errors import InputError
from fisherbeads.tasks.beads.scoring import MODELLED
from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.contract.observations import Observations
from tests.tasks.cohorts import assess, changed, reference, stored_rows

STEP = BeadsStep()


def test_beliefs_and_densities_match_tapas():
    for _, case in reference("beads_trajectories").groupby("case"):
        truth = case.iloc[0]
        model = MODELLED.model(truth["model"])
        trials = {name: case[name].to_numpy(float) for name in ("sequence", "bead", "rating")}
        np.testing.assert_allclose(MODELLED.beliefs(trials, model, truth), case["s_mu2"], atol=1e-9)
        point = np.array([[truth[parameter.name] for parameter in model.free_parameters]], float)
        [densities] = MODELLED.log_likelihood(model, trials, point)
        assert densities.sum() == pytest.approx(case["log_density"].sum(), rel=1e-9)
        outputs = MODELLED.outputs(model, trials, truth)
        for name in ("mu2", "sigma2", "muhat1"):
            np.testing.assert_allclose(outputs[name], case[name], atol=1e-9)


@pytest.mark.parametrize(("name", "shrink", "count"), [("beads", 1, 150), ("likert", None, 72)])
def test_fits_reach_the_reference_optima(name, shrink, count):
    fits = fisherbeads.fit("beads", reference(f"{name}_trials"), shrink=shrink).fits
    both = fits.merge(
        reference(f"{name}_fits"), on=["participant", "model"], suffixes=("", "_best")
    )
    assert len(both) == count
    np.testing.assert_allclose(both["objective"], both["objective_best"], atol=0.01, rtol=0)
    if name == "beads":
        assert ((both["log_evidence"] - both["log_evidence_best"]).abs() < 0.05).mean() >= 0.95
        # TAPAS makes one start, so it can only do as well or worse.
        gap = both["tapas_objective"] - both["objective"]
        assert gap.min() > -1e-4
        alike = both[gap < 0.01]
        assert len(alike) >= 0.9 * count
        assert ((alike["log_evidence"] - alike["tapas_log_evidence"]).abs() < 0.05).mean() >= 0.95


answers = st.tuples(st.integers(0, 1), st.none() | st.floats(0, 1))
sequences = st.lists(st.lists(answers, min_size=1, max_size=12), min_size=1, max_size=5)


def columns(shown):
    rows = [(at, 85 - at % 2 * 25, *trial) for at, own in enumerate(shown) for trial in own]
    names = "sequence", "majority", "bead", "rating"
    return dict(zip(names, np.array(rows, dtype=float).T, strict=True))


@settings(max_examples=60)
@given(sequences.filter(lambda shown: shown[0][0][1] is not None))
def test_any_sequences_give_the_objective_that_a_plain_implementation_gives(shown):
    trials = columns(shown)
    for fit in MODELLED.examine(STEP, trials).fits:
        plain = scipy_fits.beads_problem(fit.model, trials)
        assert plain.objective(plain.point(fit.parameters)) == pytest.approx(
            fit.objective, abs=1e-5
        )


def test_a_missing_rating_still_updates_the_belief():
    rows = stored_rows(STEP)
    blank = [row | {"rating": None} if row["trial"] == 2 else row for row in rows]
    dropped = [row for row in rows if row["trial"] != 2]
    assert assess(STEP, blank).fits[0].objective != pytest.approx(
        assess(STEP, dropped).fits[0].objective
    )


def test_ratings_are_fitted_even_if_the_tab_was_hidden():
    rows = stored_rows(STEP)
    assert (
        assess(STEP, changed(rows, hidden=True, interrupted=True)).fits == assess(STEP, rows).fits
    )


def test_without_a_shrink_the_ends_of_the_scale_are_refused():
    with pytest.raises(InputError, match=r"exactly 0 or 1.*participant b000"):
        fisherbeads.fit("beads", reference("likert_trials"), shrink=1)


def test_the_papers_recovery_check_separates_its_two_groups():
    random, model = np.random.default_rng(1), MODELLED.model("HGF6")
    shown = columns([[(int(bead), None) for bead in own.beads] for own in STEP.sequences])
    for kappa1, nu in [(-1, 3), (1, 2)]:
        truth = {"omega": -1, "sigma2_0": 1.5, "kappa1": math.exp(kappa1), "nu": math.exp(nu)}
        people = (MODELLED.answers(STEP, shown, model, truth, random) for _ in range(100))
        data = (Observations(MODELLED, shown | {"rating": own}) for own in people)
        fits = [MODELLED.fit(model, own) for own in data]
        found = np.median(
            [np.log([fit.parameters["kappa1"], fit.parameters["nu"]]) for fit in fits], 0
        )
        np.testing.assert_allclose(found, [kappa1, nu], atol=0.35)


def test_charts_show_each_sequences_ratings_and_the_fitted_belief():
    rows = stored_rows(STEP, seed=2)
    charts = assess(STEP, rows).charts
    assert len(charts) == 4
    given, fitted = (np.array(series.y) for series in charts[1].series[:2])
    np.testing.assert_allclose(given, [row["rating"] for row in rows[10:20]], atol=1e-4)
    assert np.abs(given - fitted).mean() < 0.1
    assert charts[1].x.categories == ["RB"[row["bead"]] for row in rows[10:20]]


def test_the_ideal_observer_follows_bayes_rule_at_each_sequences_own_ratio():
    trials = columns([[(1, None), (1, None), (0, None)], [(0, None), (0, None)]])
    expected = [0.85, 0.85**2 / (0.85**2 + 0.15**2), 0.85, 0.4, 0.16 / 0.52]
    np.testing.assert_allclose(MODELLED.beliefs(trials, STEP.model("IDEAL"), {}), expected)


def test_bayesian_observers_are_not_taken_for_unstable_ones():
    step = BeadsStep(scale="analogue", majority=60)
    fits = fisherbeads.fit(step, fisherbeads.simulate(step, 40, model="IDEAL").trials).fits
    assert fits.groupby("model")["log_evidence"].sum().idxmax() == "IDEAL"


def test_a_file_without_the_ratio_gets_no_fit_of_the_models_that_need_it():
    trials = fisherbeads.simulate("beads", 2).trials
    fits = fisherbeads.fit("beads", trials.drop(columns="majority")).fits
    lacking = fits[fits["objective"].isna()]
    assert set(lacking["model"]) == {"IDEAL", "WEIGHTED", "HAZARD"}
    assert lacking["status"].str.contains("needs majority").all()
    stated = fisherbeads.fit("beads", trials.drop(columns="majority"), majority=80).fits
    assert stated.equals(fisherbeads.fit("beads", trials).fits)
