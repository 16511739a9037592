import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import fisherbeads
from benchmarks import scipy_fits
from fisherbeads.errors import InputError
from fisherbeads.tasks.beads import equations, ratings, rounding
from fisherbeads.tasks.beads.scoring import MODELLED
from fisherbeads.tasks.beads.step import BeadsStep
from tests.tasks.cohorts import assess, changed, reference, stored_rows

STEP = BeadsStep()
NO_SLOPES = np.empty((0, 0))


def test_beliefs_and_densities_match_tapas():
    for _, case in reference("beads_trajectories").groupby("case"):
        truth = case.iloc[0]
        model = MODELLED.model(truth["model"])
        trials = {name: case[name].to_numpy(float) for name in ("sequence", "bead", "rating")}
        np.testing.assert_allclose(MODELLED.beliefs(trials, model, truth), case["s_mu2"], atol=1e-9)
        table = MODELLED.table(trials)
        prediction = MODELLED.engine.prediction(model, truth, table)
        misfit = ratings.beta_misfit(prediction, truth["nu"], table, NO_SLOPES)
        assert -misfit == pytest.approx(case["log_density"].sum(), rel=1e-9)
        state, fixed = (
            (0.0, truth["sigma2_0"]),
            (math.exp(truth["omega"]), *truth[["phi", "kappa1"]]),
        )
        for row in case[case["sequence"] == 1].itertuples():
            state = equations.update(*state, float(row.bead), *map(float, fixed))
            assert state == pytest.approx((row.mu2, row.sigma2), abs=1e-9)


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


answers = st.tuples(st.integers(0, 1), st.none() | st.floats(0, 1))
sequences = st.lists(st.lists(answers, min_size=1, max_size=12), min_size=1, max_size=5)


def columns(shown):
    rows = [(number, *trial) for number, own in enumerate(shown) for trial in own]
    return dict(zip(("sequence", "bead", "rating"), np.array(rows, dtype=float).T, strict=True))


@settings(max_examples=60)
@given(sequences.filter(lambda shown: shown[0][0][1] is not None))
def test_any_sequences_give_the_objective_that_a_plain_implementation_gives(shown):
    trials = columns(shown)
    for fit in MODELLED.examine(STEP, trials).fits:
        plain = scipy_fits.beads_problem(fit.model, trials)
        assert plain.objective(plain.point(fit.parameters)) == pytest.approx(
            fit.objective, abs=1e-5
        )


@given(st.floats(-20, 16).map(math.exp))
def test_log_gamma_matches_scipy(x):
    expected = special.gammaln(x), special.digamma(x), special.polygamma(1, x)
    for found, right, within in zip(
        ratings.log_gamma(x), expected, (1e-11, 1e-9, 1e-8), strict=True
    ):
        assert found == pytest.approx(right, rel=within, abs=within)


@given(st.floats(-5, 5), st.floats(-2, 7).map(math.exp), st.sampled_from([4, 6, 99]))
def test_the_chance_of_each_step_matches_the_beta_distribution(belief, nu, steps):
    inner = 0.5 + 0.95 * ((np.arange(steps) + 0.5) / steps - 0.5)
    mean, one = special.expit(belief), np.ones(1)
    expected = np.diff(stats.beta.cdf([0, *inner, 1], mean * nu, (1 - mean) * nu))
    tables = (
        rounding.rounded_table(one, one, one * k / steps, 0.95, steps) for k in range(steps + 1)
    )
    found = [math.exp(-rounding.rounded_misfit(one * belief, nu, t, NO_SLOPES)) for t in tables]
    np.testing.assert_allclose(found, expected, atol=1e-3)


@given(sequences)
def test_the_table_for_pooling_keeps_the_beliefs_and_the_ratings(shown):
    trials, person = columns(shown), {"omega": -1, "sigma2_0": 2, "kappa1": 1.5}
    misfits = [
        ratings.beta_misfit(
            MODELLED.engine.prediction(MODELLED.model(), person, t), 9, t, NO_SLOPES
        )
        for t in (MODELLED.table(trials), *MODELLED.pooling_tables([trials], None))
    ]
    assert misfits[0] == pytest.approx(misfits[1], abs=1e-5)


@pytest.mark.parametrize(
    ("given", "steps"), [([0, 0.17, 0.5, np.nan], 6), ([0.25, 1], 4), ([1 / 99, 0.5, 0.77], 96)]
)
def test_the_scales_steps_are_the_fewest_that_hold_the_ratings(given, steps):
    found = rounding.scale_steps(np.array(given))
    assert found == steps if steps < 10 else found > 60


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
        fits = [MODELLED.fit(model, MODELLED.table(shown | {"rating": own})) for own in people]
        found = np.median(
            [np.log([fit.parameters["kappa1"], fit.parameters["nu"]]) for fit in fits], 0
        )
        np.testing.assert_allclose(found, [kappa1, nu], atol=0.35)


def test_charts_show_each_sequences_ratings_and_the_fitted_belief():
    rows = stored_rows(STEP, seed=2)
    charts = assess(STEP, rows).charts
    assert len(charts) == 4
    given, fitted = (
        np.array(getattr(s, k)) for s, k in zip(charts[1].series, ("points", "line"), strict=False)
    )
    np.testing.assert_allclose(given[:, 1], [row["rating"] for row in rows[10:20]], atol=1e-4)
    assert np.abs(given - fitted).mean() < 0.1
    assert [tick for _, tick in charts[1].x_ticks] == ["RB"[row["bead"]] for row in rows[10:20]]
