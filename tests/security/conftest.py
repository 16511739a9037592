import pytest

from fisherbeads.db import jobs
from fisherbeads.document.records import Panel, Plot, Report, Section, Series, View
from fisherbeads.worker import heavy
from tests.support.lab import SHORT_BEADS

QUESTIONS = {"task": "questionnaire", "name": "mood", "wording": ["I sleep well.", "I worry."]}


@pytest.fixture
def site(lab, researcher, person):
    """A study with one of everything, and the values that lead a route to it."""
    study = lab.add_study(steps=[SHORT_BEADS, QUESTIONS])
    ada = person().complete()
    lab.work()
    panel = Panel(series=[Series(kind="line", x=[0, 1], y=[0, 1])])
    section = Section(title="S", items=[Plot(id="line", title="L", caption="", panels=[panel])])
    report = Report(title="R", views=[View(key="all", label="All", sections=[section])])
    with lab.database.write() as db:
        jobs.owe(db, "report", study.id, [{}])
        job = jobs.claim(db, jobs.job_key("report", study.id, {}))
        jobs.finish(db, job)
        heavy.store(db, job, (report.model_dump_json(), {"line": "<svg></svg>"}))
    return {
        "slug": "study",
        "code": ada.code,
        "key": job.key,
        "name": "line",
        "step": "beads",
        "extension": "csv",
        "section": "basics",
        "place": 0,
        "download": "participants.csv",
        "token": "unknown",
        "version": "old",
        "path": "icon.svg",
    }
