import numpy as np
import pandas as pd
import pytest

import fisherbeads
from fisherbeads.api.pooling import pool
from fisherbeads.tasks.fisher.step import FisherStep
from tests.tasks.cohorts import changed, stored_rows

STEP = FisherStep()
PEOPLE = {seed: stored_rows(STEP, seed) for seed in range(5)}


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


def beside_the_truth(task, model, seed):
    cohort = fisherbeads.simulate(task, 80, seed)
    found = fisherbeads.fit(task, cohort.trials, pool=True)
    table = found.pooled.set_index(["participant", "model", "parameter"])
    for name, source in (("true", cohort.parameters), ("published", found.fits)):
        table[name] = source.set_index(["participant", "model"]).stack()
    logged = table.index.get_level_values("parameter").isin(["nu", "kappa1"])
    table = table.astype(float)
    table[logged] = np.log(table[logged])
    return table.xs(model, level="model")


@pytest.mark.parametrize(("task", "model"), [("fisher", "CINI"), ("beads", "HGF6")])
def test_pooled_estimates_are_nearer_the_truth_and_their_intervals_cover_it(task, model):
    # Several cohorts, because all people in one share the error of its learned population.
    found = pd.concat(beside_the_truth(task, model, seed) for seed in (1, 2, 3, 4))
    assert len(found) == 4 * 80 * 4
    for name, own in found.groupby("parameter"):
        assert rmse(own["estimate"] - own["true"]) < rmse(own["published"] - own["true"]), name
    assert 0.9 <= found["true"].between(found["low"], found["high"]).mean() <= 0.98


def test_five_people_keep_their_differences_in_any_order():
    found = pool("fisher", PEOPLE.items())
    assert ((found["low"] >= 0) & (found["low"] < found["estimate"])).all()
    assert ((found["estimate"] < found["high"]) & (found["high"] <= 1)).all()
    published = [
        STEP.scoring().assess(STEP, rows).fits[3].parameters["w_p"] for rows in PEOPLE.values()
    ]
    np.testing.assert_allclose(found.query("parameter == 'w_p'")["estimate"], published, atol=0.12)
    backwards = pool("fisher", reversed(PEOPLE.items()))
    pd.testing.assert_frame_equal(
        backwards.sort_values("participant", kind="stable", ignore_index=True), found
    )


def test_excluded_people_get_estimates_but_change_no_one_elses():
    odd = {"flat": changed(PEOPLE[0], confidence=0.5), "blank": changed(PEOPLE[0], confidence=None)}
    found = pool("fisher", (PEOPLE | odd).items(), excluded={"flat"})
    assert list(found["estimate"][:20]) == list(pool("fisher", PEOPLE.items())["estimate"])
    assert set(found["participant"][20:]) == {"flat"}
    assert found.query("participant == 'flat' and parameter == 'w_s'")["estimate"].item() < 0.05


@pytest.mark.parametrize("task", ["fisher", "beads"])
def test_nobody_gives_an_empty_table(task):
    assert pool(task, []).shape == (0, 6)


@pytest.mark.parametrize("rating", [0, 0.5, 1])
def test_constant_ratings_give_finite_estimates(rating):
    trials = fisherbeads.simulate("beads", 1).trials.assign(rating=rating)
    found = fisherbeads.fit("beads", trials, pool_model="hgf4").pooled
    assert list(found["parameter"]) == ["omega", "sigma2_0", "phi", "nu"]
    assert np.isfinite(found[["estimate", "low", "high"]]).all(axis=None)
