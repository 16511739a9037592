from dataclasses import replace

import pytest

from fisherbeads.analysis.answers import GroupModel, Refusal
from fisherbeads.analysis.options import ReportOptions
from fisherbeads.analysis.report import build_report
from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.draws.step import DrawsStep
from fisherbeads.tasks.fisher.step import FisherStep
from tests.analysis.simulated import questionnaire, simulate_study


def refuse(patch):
    patch.setattr(GroupModel, "answer", lambda *_: Refusal("It was not asked."))


@pytest.fixture
def without_group_model(monkeypatch):
    """For tests of the rest of a report, which would otherwise take minutes."""
    refuse(monkeypatch)


@pytest.fixture(scope="session")
def study():
    """24 controls and 16 patients on every task. The first three are excluded."""
    steps = [FisherStep(), BeadsStep(), DrawsStep(), questionnaire("aq", "AQ-50")]
    data = simulate_study(steps, controls=24, patients=16)
    people = data.people.assign(included=1, exclusion="")
    people.loc[:2, ["included", "exclusion"]] = 0, "failed attention check"
    return replace(data, people=people)


@pytest.fixture(scope="session")
def report(study):
    """Without the group model."""
    options = ReportOptions(group="diagnosis", traits=["aq_total", "score"], covariates=["age"])
    with pytest.MonkeyPatch.context() as patch:
        refuse(patch)
        return build_report(study, options)
