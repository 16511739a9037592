import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fisherbeads
from benchmarks import scipy_fits
from fisherbeads.api.simulation import simulated_person
from fisherbeads.errors import InputError
from fisherbeads.tasks.draws.scoring import MODELLED
from fisherbeads.tasks.draws.step import DrawsStep
from tests.tasks.cohorts import assess, changed, levels, reference, stored_rows

STEP = MODELLED.default_step()


def decided_after(*draws, choice="red"):
    return [
        {"sequence": number, "trial": trial, "bead": 0, "majority": 85, "max_draws": 20}
        | {"choice": choice if trial == last else "draw", "rt_ms": 900}
        for number, last in enumerate(draws, 1)
        for trial in range(1, last + 1)
    ]


def test_fits_reach_the_reference_optima():
    fits = fisherbeads.fit("draws", reference("draws_trials")).fits
    both = fits.merge(reference("draws_fits"), on=["participant", "model"], suffixes=("", "_best"))
    assert len(both) == 12
    np.testing.assert_allclose(both["objective"], both["objective_best"], atol=1e-4, rtol=0)
    for name in ("cost", "temperature"):
        np.testing.assert_allclose(both[name], both[f"{name}_best"], rtol=0.01)


designs = st.fixed_dictionaries(
    {"count": st.integers(1, 3), "length": st.integers(1, 25), "majority": st.integers(51, 99)}
)


@settings(max_examples=30)
@given(st.lists(designs, min_size=1, max_size=3), st.integers(0, 1000))
def test_any_design_gives_the_objective_that_a_plain_implementation_gives(drawn, seed):
    step = DrawsStep(drawn=drawn)
    _, trials = simulated_person(MODELLED, step, step.model(), np.random.default_rng(seed))
    MODELLED.check_trials(trials)
    for fit in MODELLED.examine(step, trials).fits:
        plain = scipy_fits.draws_problem(fit.model, trials)
        assert plain.objective(plain.point(fit.parameters)) == pytest.approx(fit.objective)


@pytest.mark.parametrize(("draws", "mean", "jumps"), [((1, 3, 2), 2, 1), ((4, 3, 2), 3, 0)])
def test_draws_to_decision_is_the_mean_over_sequences(draws, mean, jumps):
    expected = {"draws_to_decision": mean, "jumping_to_conclusions": jumps}
    assert assess(STEP, decided_after(*draws)).measures == expected


def test_simulated_patients_decide_sooner():
    controls, patients = (
        len(fisherbeads.simulate("draws", 200, group=group).trials) / 200 / 12
        for group in ("controls", "patients")
    )
    assert patients < controls - 0.3


def test_simulated_people_rate_each_bead_if_the_step_asks():
    rows = stored_rows(DrawsStep(scale="analogue", sequences=["1111"] * 3))
    assert all(row["rating"] > 0.5 for row in rows)


def test_deciding_at_once_raises_no_flag_but_choosing_against_the_beads_asks_for_a_look():
    assert levels(STEP, decided_after(*[1] * 12)) == {}
    assert levels(STEP, decided_after(*[2] * 12, choice="blue")) == {"against_the_beads": "review"}


def test_quick_presses_exclude_only_someone_with_many_answers():
    assert levels(STEP, changed(decided_after(4, 4), rt_ms=100)) == {"very_fast": "exclude"}
    assert levels(STEP, changed(decided_after(2), 1, rt_ms=240)) == {"very_fast": "review"}


def test_charts_show_the_draws_and_the_share_of_decisions_beside_the_models():
    draws, by_lead = assess(STEP, decided_after(3, 2)).charts
    assert draws.series[0].y == [3, 2]
    assert (by_lead.title, by_lead.x.categories) == ("Jars of 85:15", ["1", "2", "3"])
    choices, chances = by_lead.series[:2]
    assert choices.y == [0, 0.5, 1]
    assert chances.y[0] < 0.5 < chances.y[2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (changed(decided_after(2, 3), 2, choice="red"), "Sequence 2 goes on after a jar"),
        (changed(decided_after(3), max_draws=2), "Sequence 1 draws again at its last bead"),
        (decided_after(2, 3)[:-1], "Sequence 2 ends without a choice"),
        (decided_after(2, 3)[1:], "Sequence 1 lacks its first beads"),
        (decided_after(3)[-1:] + decided_after(0, 5)[-1:], "Sequence 1 lacks its first beads"),
    ],
)
def test_impossible_sequences_are_refused(rows, message):
    with pytest.raises(InputError, match=f"{message}.*participant p1"):
        fisherbeads.fit("draws", pd.DataFrame(rows).assign(participant="p1"))


def test_a_file_without_the_settings_gets_its_measures_and_a_reason():
    trials = pd.DataFrame(decided_after(3, 2)).drop(columns="max_draws").assign(participant=1)
    found = fisherbeads.fit("draws", trials)
    assert found.fits["status"].str.contains("needs max_draws").all()
    assert list(found.measures["draws_to_decision"]) == [2.5]
    assert set(fisherbeads.fit("draws", trials, max_draws=20).fits["status"]) == {"ok"}


def test_both_parameters_are_recovered():
    found = fisherbeads.recover("draws", 80).parameters.query("model == 'COSTED'")
    assert (found["r"] > 0.6).all()
