import pytest
from click.testing import CliRunner

import fisherbeads
from fisherbeads.cli import main
from fisherbeads.studies import study_file
from tests.support.lab import definition

pytestmark = pytest.mark.usefixtures("few_people")
OWN_MODEL = """
from fisherbeads.tasks.beads.models import HGF6

STEADY = HGF6.variant("STEADY", fixed={"omega": -4})
"""


def design(*arguments):
    return CliRunner().invoke(main, ["design", *map(str, arguments)])


def test_it_writes_a_study_and_keeps_a_file_that_was_in_the_way(tmp_path):
    out = tmp_path / "short.yaml"
    out.write_text("my own work")
    done = design("fisher", "--trials", 21, "--out", out)
    assert done.exit_code == 0, done.output
    (step,) = study_file.load(out.read_bytes()).steps
    assert len(step.trials) == 20 and len(step.practice) == 11
    for words in ("The paper's (130 trials)", "log a_p", "Mean of all models", "untried on people"):
        assert words in done.output
    assert (tmp_path / "short-kept1.yaml").read_text() == "my own work"
    assert step.trials == fisherbeads.design("fisher", 21).step.trials


def test_a_study_keeps_all_else_and_an_own_model_can_be_designed_for(tmp_path):
    study, out, models = (tmp_path / name for name in ("study.yaml", "new.yaml", "mine.py"))
    steps = [{"task": "fisher"}, {"task": "beads", "majority": 60, "scale": "analogue"}]
    before = definition(steps=steps, title="Mine")
    study.write_text(study_file.dump(before), encoding="utf-8")
    models.write_text(OWN_MODEL)
    asked = ("beads", "--trials", 14, "--study", study, "--models", models, "--model", "steady")
    assert "would replace the input" in design(*asked, "--out", study).output
    done = design(*asked, "--out", out)
    assert done.exit_code == 0, done.output
    assert "design for STEADY" in done.output and "Evolution rate" not in done.output
    after = study_file.load(out.read_bytes())
    assert (after.title, after.steps[0].trials) == ("Mine", before.steps[0].trials)
    assert (after.steps[1].lengths(), after.steps[1].majorities()) == ([7, 7], [60])


def test_draws_are_refused_and_nothing_is_written(tmp_path):
    done = design("draws", "--trials", 100, "--out", tmp_path / "draws.yaml")
    assert done.exit_code == 1 and "cannot be chosen" in done.output
    assert not list(tmp_path.iterdir())


def test_a_pilot_of_noisy_people_lowers_the_reliabilities():
    pilot = fisherbeads.simulate("fisher", 25, model="WB", parameters={"noise": 1.6}).trials
    usual, noisy = (fisherbeads.design("fisher", 20, model="WB", pilot=p) for p in (None, pilot))
    assert noisy.population.startswith("a pilot of")
    # Twice the noise is four times the variance, of which the prior takes some away.
    errors = (1 - noisy.parameters["reliability"]) / (1 - usual.parameters["reliability"])
    assert errors[:2].min() > 1.5
