"""Stored fits, while the models that a server has come, change and go."""

from dataclasses import replace

import pytest

from fisherbeads.db.tables import JobRow
from fisherbeads.modeling.records import Normal
from fisherbeads.results import outdated
from fisherbeads.tasks import registry
from fisherbeads.tasks.beads.step import BeadsStep
from tests.support.lab import SHORT_BEADS

pytestmark = pytest.mark.both_databases
HOME = "/dashboard/studies/study"


def own_model(**changes):
    return replace(BeadsStep.model("WEIGHTED"), name="Mine", title="My lab's own", **changes)


def start_worker(lab):
    """How many sessions it finds outdated."""
    with lab.database.write() as db:
        outdated.owe_all(db)
    owed = lab.all(JobRow, JobRow.state == "owed")
    lab.work()
    return len(owed)


def test_a_new_or_changed_model_is_fitted_and_its_fits_outlive_it(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS])
    one = person().complete()
    lab.work()
    assert start_worker(lab) == 0
    with registry.using(own_model(version="0.1")):
        assert [start_worker(lab), start_worker(lab)] == [1, 0]
    with registry.using(own_model(version="0.2", priors={"w_bead": Normal("log", 1, 0.0001)})):
        assert start_worker(lab) == 1

    lab.edit_study(steps=[SHORT_BEADS | {"flags": {"fast_ms": 100}}])
    [kept] = [fit for fit in researcher.table("fits") if fit["model"] == "Mine"]
    assert kept["model_version"] == "0.2" and float(kept["w_bead"]) == pytest.approx(2.718, 0.05)
    assert "own" in researcher.get(f"{HOME}/people/{one.code}").text.partition("Mine")[2][:60]
    meanings = {
        (row["table"], row["column"]): row["meaning"] for row in researcher.table("codebook")
    }
    assert "Mine: My lab's own" in meanings["fits", "model"]
    assert start_worker(lab) == 0
