"""Putting the trials that the planning page chose into the study."""

from typing import Literal

from fastapi import APIRouter, Response

from fisherbeads import catalog
from fisherbeads.db.tables import JobRow
from fisherbeads.document.records import Report
from fisherbeads.errors import InputError
from fisherbeads.results import reports
from fisherbeads.tasks.contract.designing import with_settings
from fisherbeads.tasks.contract.step import Step
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.setup.saving import Clash, base_of, save

router = APIRouter()

_OUTDATED = "Not saved: the step was changed or removed meanwhile. Choose trials again."


def standing(visit: StudyVisit, job: JobRow, report: Report) -> Literal["new", "used", "outdated"]:
    """Edits that the design does not depend on, such as of wording, leave it usable."""
    then = _designed_step(visit, job)
    now = next(filter(then.same_as, visit.content.steps), None)
    if now is None:
        return "outdated"
    names = set(report.proposal)
    held = now.model_dump(include=names)
    if held == with_settings(then, report.proposal).model_dump(include=names):
        return "used"
    return "new" if held == then.model_dump(include=names) else "outdated"


def _designed_step(visit: StudyVisit, job: JobRow) -> Step:
    with visit.database.read() as db:
        study = catalog.definition(db, visit.study.id, job.request["version"])
    return study.parts[job.request["step"]]


@router.post("/planning/use")
def use_design(visit: Member) -> Response:
    with visit.database.read() as db:
        job = reports.job_of(db, visit.study.id, visit.text("run"))
        stored = reports.text(db, job) if job and job.kind == "design" else None
    if not job or not stored:
        raise InputError("That design is no longer kept. Choose trials again.")
    report, back = Report.model_validate_json(stored), f"{visit.home}/planning?run={job.key}"
    found = standing(visit, job, report)
    if found == "used":
        return visit.go(back, "The study already has these trials.")
    if found == "outdated":
        raise InputError(_OUTDATED)
    base, designed = base_of(visit), _designed_step(visit, job)
    if not any(map(designed.same_as, base.steps)):
        raise InputError("This page is out of date. Reload it, and try again.")
    steps = [with_settings(s, report.proposal) if designed.same_as(s) else s for s in base.steps]
    try:
        save(visit, base.model_copy(update={"steps": steps}), f"chosen trials in {designed.name}")
    except Clash as clash:
        raise InputError(_OUTDATED) from clash
    return visit.go(back, "Saved. Anyone who has already begun keeps the earlier trials.")
