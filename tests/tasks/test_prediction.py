import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import fisherbeads
from fisherbeads.cli import main
from fisherbeads.errors import InputError
from fisherbeads.tasks.beads.step import BeadsStep
from tests.tasks.cohorts import reference

each_task = pytest.mark.parametrize("task", ["fisher", "beads", "draws"])


def test_chosen_parameters_give_the_trajectories_of_tapas():
    _, case = next(iter(reference("beads_trajectories").query("model == 'HGF6'").groupby("case")))
    chosen = dict(case.iloc[0][["omega", "sigma2_0", "kappa1"]])
    found = fisherbeads.predict("beads", case.assign(participant=1), parameters=chosen)
    expected = case.assign(probability=case["s_mu2"], delta1=case["bead"] - case["muhat1"])
    for name in ("mu2", "sigma2", "muhat1", "delta1", "probability"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-9)


@each_task
def test_fitting_first_or_giving_the_fits_in_any_order_predicts_the_same(task):
    trials = fisherbeads.simulate(task, 3).trials
    found = fisherbeads.predict(task, trials)
    fits = fisherbeads.fit(task, trials).fits[::-1]
    pd.testing.assert_frame_equal(found, fisherbeads.predict(task, trials, parameters=fits))
    pd.testing.assert_frame_equal(found[trials.columns], trials, check_dtype=False)


def test_the_chances_of_the_three_choices_sum_to_one_and_forbid_a_last_draw():
    found = fisherbeads.predict("draws", parameters={"cost": 1, "temperature": 4})
    np.testing.assert_allclose(found.filter(like="probability_").sum(axis="columns"), 1)
    assert ((found["probability_draw"] == 0) == (found["trial"] == 20)).all()


def test_someone_without_parameters_keeps_their_rows_and_gets_a_reason():
    cohort = fisherbeads.simulate("beads", 2, model="HAZARD")
    long = cohort.parameters[1:].drop(columns="group")
    long = long.melt(["participant", "model"], var_name="parameter", value_name="estimate")
    found = fisherbeads.predict("beads", cohort.trials, parameters=long)
    assert list(found["status"]) == ["no parameters given"] * 40 + ["ok"] * 40
    assert list(found["belief"].isna()) == [True] * 40 + [False] * 40
    assert set(found["model"]) == {"HAZARD"}


@each_task
def test_people_are_simulated_again_from_their_fits(task):
    trials = fisherbeads.simulate(task, 2).trials
    fits = fisherbeads.fit(task, pd.concat([trials.assign(wave=1), trials.assign(wave=2)])).fits
    again = fisherbeads.simulate(task, parameters=fits)
    own = fits[fits["model"] == again.parameters["model"][0]].reset_index()
    names = again.parameters.columns[3:]
    pd.testing.assert_frame_equal(again.parameters[names], own[names])
    assert len(fisherbeads.fit(task, again.trials).measures) == 4


def test_a_chosen_value_holds_for_everyone_while_the_others_vary():
    found = fisherbeads.simulate("beads", 5, parameters={"kappa1": 2}).parameters
    assert (set(found["kappa1"]), found["omega"].nunique()) == ({2}, 5)


def test_the_commands_take_values_and_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in (
        "simulate fisher --model WB --set w_p=0 --set w_s=1 --people 2 --out .",
        "predict fisher fisher_trials.csv --parameters fisher_parameters.csv --out .",
    ):
        assert CliRunner().invoke(main, line.split(), catch_exceptions=False).exit_code == 0
    found = pd.read_csv("predictions.csv")
    np.testing.assert_allclose(found["probability"], found["likelihood"])


def table(**changes):
    row = {"participant": "c00001", "omega": -2, "sigma2_0": 1, "kappa1": 1}
    return pd.DataFrame([row | changes])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"omega": 0}, "also needs a value for sigma2_0, kappa1"),
        ({"phi": 0.1}, "no free parameter 'phi'"),
        ({"kappa1": 0}, "kappa1 must be a number between 0 and inf"),
        (table(kappa1=-1), "Row 0: kappa1 must be"),
        (table(kappa1=None), "Row 0: kappa1 must be"),
        (table().drop(columns="omega"), "has no omega"),
        (table(participant="other"), "Nobody is both"),
        (pd.concat([table(wave=1), table(wave=2)]), "several rows for participant c00001"),
        (table(model="SB"), "no model 'SB'"),
    ],
)
def test_unusable_parameters_are_refused(parameters, message):
    trials = fisherbeads.simulate(BeadsStep(), 1).trials
    with pytest.raises(InputError, match=message):
        fisherbeads.predict("beads", trials, parameters=parameters)
