"""Fit, measure and flag one session, and store what was found."""

import logging
from collections.abc import Iterator
from dataclasses import asdict

from sqlalchemy import delete, insert, select

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import Database, Db
from fisherbeads.db.tables import (
    FitRow,
    FlagRow,
    JobRow,
    ResultRow,
    SessionRow,
    StudyRow,
    TabRow,
)
from fisherbeads.db.tables.submissions import REJECTED
from fisherbeads.people import consent, inclusion
from fisherbeads.sessions import lifecycle
from fisherbeads.sessions.course import Course, course_of
from fisherbeads.studies.definition import Study
from fisherbeads.tasks.contract.assessment import MODEL_VERSION, Assessment, Fit, Flag
from fisherbeads.tasks.contract.step import Step

log = logging.getLogger(__name__)

# A step with the settings it was judged by, what was found, and why nothing was if so.
Finding = tuple[Step, Assessment, str | None]


def assess_session(database: Database, job: JobRow) -> None:
    with database.read() as db:
        session = db.get_one(SessionRow, job.request["session"])
        course, latest = course_of(db, session), _latest_definition(db, session)
    findings: list[Finding] = []
    for step in _finished_steps(course, latest):
        try:
            part = course.parts[step.name]
            rows = list(step.rows(part.plan, part.answers))
            findings.append((step, step.scoring().assess(step, rows), None))
        except Exception as error:
            log.exception("Session %s could not be assessed", session.code)
            findings.append(_failure(step, f"{type(error).__name__}: {error}"))
    with database.write() as db:
        session = lifecycle.lock_session(db, session.id)
        if jobs.finish(db, job):
            _store(db, session, course, latest, findings)


def give_up(db: Db, job: JobRow, reason: str) -> None:
    """Store the reason in place of results, for a job that has used up its attempts."""
    session = lifecycle.lock_session(db, job.request["session"])
    course, latest = course_of(db, session), _latest_definition(db, session)
    findings = [_failure(step, reason) for step in _finished_steps(course, latest)]
    _store(db, session, course, latest, findings)


def owe_outdated(db: Db) -> None:
    """Have results computed again that an older version of the models gave."""
    for study_id in db.scalars(select(StudyRow.id)).all():
        old = (SessionRow.study_id == study_id, SessionRow.model_version < MODEL_VERSION)
        jobs.owe_results(db, study_id, db.scalars(select(SessionRow.id).where(*old)).all())


def _latest_definition(db: Db, session: SessionRow) -> Study:
    return catalog.current(db, db.get_one(StudyRow, session.study_id))


def _finished_steps(course: Course, latest: Study) -> list[Step]:
    return [
        part.step.judged_as(latest.steps) for part in course.parts.values() if not part.pending()
    ]


def _failure(step: Step, reason: str) -> Finding:
    fits = [Fit(model.name, {}, None, None, None, f"failed: {reason}") for model in step.models()]
    detail = f"“{step.name}” could not be assessed, so its quality is unchecked ({reason})."
    flag = Flag("not_assessed", "review", None, None, detail)
    return step, Assessment(fits=fits, flags=[flag]), reason


def _session_flags(db: Db, session: SessionRow, course: Course, latest: Study) -> Iterator[Flag]:
    if (failed := session.failed_checks) >= latest.failed_checks:
        detail = f"Failed {failed} attention check{'s' * (failed > 1)}."
        yield Flag("failed_attention_check", "exclude", failed, latest.failed_checks, detail)
    for name in course.failed_late_checks():
        detail = f"Failed the comprehension check of “{name.partition('.')[0]}” twice."
        yield Flag("failed_comprehension", "exclude", None, None, detail)
    if (submission := consent.submission_of(db, session)) and submission.status == REJECTED:
        yield Flag("rejected", "exclude", None, None, "The submission was rejected on Prolific.")
    devices = db.scalars(select(TabRow.device).where(TabRow.session_id == session.id))
    if any(device.get("automated") for device in devices):
        yield Flag("automated_browser", "review", 1, 1, "The browser said that software drove it.")


def _store(
    db: Db, session: SessionRow, course: Course, latest: Study, findings: list[Finding]
) -> None:
    if session.status != "withdrawn":
        # Someone who closed the tab right after the last answer has finished too.
        lifecycle.conclude(db, session, course)
    if session.withheld is None:
        _replace_results(db, session, findings, list(_session_flags(db, session, course, latest)))
    inclusion.settle(db, session.person_id)


def _replace_results(
    db: Db, session: SessionRow, findings: list[Finding], session_flags: list[Flag]
) -> None:
    results = [
        {
            "step": step.name,
            "model_version": MODEL_VERSION,
            "thresholds": step.model_dump().get("flags", {}),
            "error": error,
            "measures": found.measures,
            "charts": found.charts,
        }
        for step, found, error in findings
    ]
    fits = [asdict(fit) | {"task": step.task} for step, found, _ in findings for fit in found.fits]
    flags = [asdict(flag) | {"step": None} for flag in session_flags] + [
        asdict(flag) | {"step": step.name} for step, found, _ in findings for flag in found.flags
    ]
    for table, rows in ((ResultRow, results), (FitRow, fits), (FlagRow, flags)):
        db.execute(delete(table).where(table.session_id == session.id))
        if rows:
            db.connection().execute(insert(table).values(session_id=session.id), rows)
    levels = {flag["level"] for flag in flags}
    session.flag_level = next((level for level in ("exclude", "review") if level in levels), None)
    by_task = sorted(findings, key=lambda finding: finding[0].task)
    session.best_models = ", ".join(filter(None, (found.best_model for _, found, _ in by_task)))
    session.model_version = MODEL_VERSION
