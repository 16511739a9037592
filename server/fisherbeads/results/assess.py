"""Fit, measure and flag one session, and store what was found."""

import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from sqlalchemy import delete, insert, select, tuple_

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import UNAVAILABLE, Database, Db
from fisherbeads.db.tables import FitRow, FlagRow, JobRow, ResultRow, SessionRow, StudyRow, TabRow
from fisherbeads.db.tables.submissions import REJECTED
from fisherbeads.people import consent, inclusion
from fisherbeads.results import models, outdated
from fisherbeads.sessions import lifecycle
from fisherbeads.sessions.course import Course, Part, course_of
from fisherbeads.sessions.rules import Rules, rules_of
from fisherbeads.tasks.contract.agents import input_flags
from fisherbeads.tasks.contract.assessment import MODEL_VERSION, Assessment, Flag, unfitted
from fisherbeads.tasks.contract.step import Step

log = logging.getLogger(__name__)

_FAILED = "failed: "
_FIT_COLUMNS = ("model", "parameters", "objective", "bic", "log_evidence", "status")


@dataclass(frozen=True)
class Finding:
    step: Step  # with the rules that it was judged by
    assessment: Assessment
    error: str | None = None


def assess_session(database: Database, job: JobRow) -> None:
    with database.read() as db:
        session = db.get_one(SessionRow, job.request["session"])
        course, rules = course_of(db, session), rules_of(db, session.study_id)
    finished = [] if session.withheld else _assessable(course)
    findings = [_assess(session, part, rules.judged(part.step)) for part in finished]
    with database.write() as db:
        locked = lifecycle.lock_session(db, session.id)
        version = db.get_one(StudyRow, session.study_id).version
        if (version, locked.withheld) != (rules.version, session.withheld):
            jobs.hand_back(db, job)
        elif jobs.finish(db, job):
            _store(db, locked, course, rules, findings)


def fail(database: Database, job: JobRow, reason: str, final: bool = False) -> None:
    """Note that a job failed. After a session's last attempt, the reason stands for its results."""
    if job.claim is None:
        return
    with database.write() as db:
        catalog.lock_study(db, job.study_id)
        # Before the job, as a save takes them.
        session = job.kind == "assess" and lifecycle.lock_session(db, job.request["session"])
        if jobs.fail(db, job, reason, final) and session:
            outdated.plan_retry(session, failed=True)
            try:
                with db.begin_nested():
                    course, rules = course_of(db, session), rules_of(db, session.study_id)
                    steps = [rules.judged(part.step) for part in _assessable(course)]
                    _store(db, session, course, rules, [_failure(step, reason) for step in steps])
            except UNAVAILABLE:
                raise
            except Exception:
                # What broke the job can break this too. The job itself still states the reason.
                log.exception("The failure of a session's job could not be stored with it")


def _assessable(course: Course) -> list[Part]:
    """A task whose package is gone keeps the results that it has."""
    return [part for part in course.finished_parts() if not part.step.absent]


def _assess(session: SessionRow, part: Part, step: Step) -> Finding:
    try:
        found = step.scoring().assess(step, list(step.rows(part.plan, part.answers)))
    except Exception as error:
        log.exception("Session %s could not be assessed", session.code)
        return _failure(step, f"{type(error).__name__}: {error}")
    failed = {fit.model: fit.status for fit in found.fits if fit.status.startswith(_FAILED)}
    if (model := step.default_model()) in failed:
        detail = f"The fit of {model} failed. It will be tried again."
        found = replace(found, flags=[*found.flags, _not_assessed(detail)])
    return Finding(step, found, next(iter(failed.values()), "").removeprefix(_FAILED) or None)


def _failure(step: Step, reason: str) -> Finding:
    fits = [unfitted(model, _FAILED + reason) for model in step.models()]
    flag = _not_assessed(f"This step could not be assessed ({reason}). It will be tried again.")
    return Finding(step, Assessment(fits=fits, flags=[flag]), reason)


def _not_assessed(detail: str) -> Flag:
    return Flag(inclusion.NOT_ASSESSED, "review", None, None, detail)


def _session_flags(db: Db, session: SessionRow, course: Course, rules: Rules) -> Iterator[Flag]:
    failed = course.failed_attention_items(rules)
    if len(failed) >= rules.failed_checks:
        checks = f"{len(failed)} attention check{'s' * (len(failed) > 1)}"
        detail = f"Failed {checks}: {'; '.join(failed)}"
        yield Flag("failed_attention_check", "exclude", len(failed), rules.failed_checks, detail)
    for check in course.failed_late_checks(rules):
        step = rules.name(check).partition(".")[0]
        detail = f"Failed the comprehension check of “{step}” twice."
        yield Flag("failed_comprehension", "exclude", None, None, detail)
    if (submission := consent.submission_of(db, session)) and submission.status == REJECTED:
        yield Flag("rejected", "exclude", None, None, "The submission was rejected on Prolific.")
    yield from input_flags(row for part in course.parts.values() for row in part.answers.values())
    for part in course.parts.values():
        yield from rules.judged(part.step).software_flags(part.plan, part.answers)
    devices = db.scalars(select(TabRow.device).where(TabRow.session_id == session.id))
    if any(device.get("automated") for device in devices):
        yield Flag("automated_browser", "review", 1, 1, "The browser said that software drove it.")


def _store(
    db: Db, session: SessionRow, course: Course, rules: Rules, findings: list[Finding]
) -> None:
    # Someone who closed the tab right after the last answer has finished too.
    lifecycle.conclude(db, session, course)
    if session.consented_at and not session.withheld:
        session.failed_checks = len(course.failed_attention_items(rules))
        _replace_results(db, session, findings, list(_session_flags(db, session, course, rules)))
        outdated.plan_retry(session, failed=any(finding.error for finding in findings))
    inclusion.settle(db, session.person_id)


def _replace_results(
    db: Db, session: SessionRow, findings: list[Finding], session_flags: list[Flag]
) -> None:
    results, fits = [], []
    flags = [asdict(flag) | {"step": None} for flag in session_flags]
    for finding in findings:
        step, found = finding.step, finding.assessment
        results.append(
            {
                "step": step.name,
                "model_version": MODEL_VERSION,
                "thresholds": step.model_dump().get("flags", {}),
                "error": finding.error,
                "measures": found.measures,
                "charts": found.charts,
            }
        )
        fits += [
            {name: getattr(fit, name) for name in _FIT_COLUMNS}
            | {"step": step.name, "task": step.task, "model_id": model_id}
            for fit, model_id in zip(
                found.fits, models.stored_ids(db, step.task, found.fits), strict=True
            )
        ]
        flags += [asdict(flag) | {"step": step.name} for flag in found.flags]
    # What cannot be computed now stays: the fits of a model or a task whose package is gone.
    steps = [finding.step.name for finding in findings]
    refitted = tuple_(FitRow.step, FitRow.model).in_([(fit["step"], fit["model"]) for fit in fits])
    for table, rows, replaced in (
        (ResultRow, results, ResultRow.step.in_(steps)),
        (FitRow, fits, refitted),
        (FlagRow, flags, FlagRow.step.in_(steps) | FlagRow.step.is_(None)),
    ):
        db.execute(delete(table).where(table.session_id == session.id, replaced))
        if rows:
            db.connection().execute(insert(table).values(session_id=session.id), rows)
    levels = set(db.scalars(select(FlagRow.level).where(FlagRow.session_id == session.id)))
    session.flag_level = next((level for level in ("exclude", "review") if level in levels), None)
    by_step = sorted(findings, key=lambda finding: (finding.step.task, finding.step.key))
    session.best_models = ", ".join(filter(None, (f.assessment.best_model for f in by_step)))
    session.model_version = MODEL_VERSION
