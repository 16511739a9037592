import pytest

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.tables import JobRow, StudyRow
from fisherbeads.document.records import Report, View
from fisherbeads.results import reports
from fisherbeads.tasks.beads import design
from fisherbeads.tasks.beads.step import BeadsStep

PAGE = "/dashboard/studies/study/planning"
ASKED = {"kind": "design", "step": "beads", "trials": 20, "population": "both", "seed": 1}
CHOSEN = ["1111101000", "0000010111"]


@pytest.fixture
def run(lab, researcher):
    """A finished design. The browser's test has the worker make one."""
    lab.add_study()
    researcher.get(PAGE, **ASKED)
    proposal = design.settings(BeadsStep(), [(CHOSEN[0], 80)])
    report = Report(title="", views=[View(key="design", label="", sections=[])], proposal=proposal)
    with lab.database.write() as db:
        job = jobs.claim(db, lab.all(JobRow)[0].key)
        jobs.finish(db, job)
        reports.store(db, job, report.model_dump_json(), {})
    return job.key


def current(lab):
    (study,) = lab.all(StudyRow)
    with lab.database.read() as db:
        return study.version, catalog.current(db, study)


def edit_beads(lab, **changes):
    fisher, beads = (step.model_dump() for step in current(lab)[1].steps)
    lab.edit_study(steps=[fisher, beads | changes])


def test_using_a_design_twice_makes_one_version(lab, researcher, run):
    assert "Use these trials" in researcher.get(PAGE, run=run).text
    for _ in range(2):
        page = researcher.post(f"{PAGE}/use", run=run, version=1).text
        assert "The study has these trials" in page and "Use these trials" not in page
    version, study = current(lab)
    assert version == 2 and [own.beads for own in study.steps[1].sequences] == CHOSEN


def test_another_edit_in_the_meantime_stays(lab, researcher, run):
    edit_beads(lab, name="jars", memory_aid=False)
    assert researcher.post(f"{PAGE}/use", run=run, version=1).is_success
    step = current(lab)[1].steps[1]
    assert (step.name, step.memory_aid, step.sequences[0].beads) == ("jars", False, CHOSEN[0])


@pytest.mark.parametrize("changes", [{"majority": 60}, {"sequences": [{"beads": "110"}]}, None])
def test_a_design_for_a_step_that_has_changed_is_not_used(lab, researcher, run, changes):
    edit_beads(lab, **changes) if changes else lab.edit_study(steps=[{"task": "fisher"}])
    before = current(lab)
    assert "Not saved" in researcher.post(f"{PAGE}/use", run=run, version=1).text
    assert "Use these trials" not in researcher.get(PAGE, run=run).text
    assert current(lab) == before


def test_another_studys_design_and_an_unfinished_one_are_not_used(lab, researcher, run):
    lab.add_study("other")
    researcher.get(PAGE, **ASKED | {"seed": 2})
    for page, key in ((PAGE.replace("study/", "other/"), run), (PAGE, lab.all(JobRow)[-1].key)):
        assert "no longer kept" in researcher.post(f"{page}/use", run=key, version=1).text
    assert [study.version for study in lab.all(StudyRow)] == [1, 1]


def test_draws_get_a_plain_message_and_no_form(lab, researcher):
    lab.add_study(steps=[{"task": "draws"}])
    page = researcher.get(PAGE, kind="design").text
    assert "cannot be chosen" in page and "Choose trials</button>" not in page


@pytest.mark.parametrize("asked", [ASKED, {"kind": "power", "sample_sizes": 40}])
def test_the_study_can_be_its_own_pilot_once_it_has_people(lab, researcher, asked):
    lab.add_study()
    defaults = {"effect": "difference", "size": 0.5, "second_share": 0.5, "alpha": 0.05, "seed": 1}
    careful = dict.fromkeys(("lapse", "extra_lapse", "repeat"), 0)
    researcher.get(PAGE, **defaults | careful | {"step": "beads", "pilot": "on"} | asked)
    lab.work()
    (job,) = lab.all(JobRow)
    assert job.state == "failed" and "A pilot needs" in job.message
