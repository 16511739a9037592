"""One session's page, and what a researcher can do there."""

from collections.abc import Callable, Iterator
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy import select

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import (
    BrowserErrorRow,
    DecisionRow,
    FitRow,
    FlagRow,
    PersonRow,
    PooledRow,
    ResultRow,
    SessionRow,
    TabRow,
)
from fisherbeads.errors import InputError
from fisherbeads.people import erasure, identities
from fisherbeads.results import inclusion
from fisherbeads.results.timing import timing_summary
from fisherbeads.sessions import lifecycle, overrides
from fisherbeads.sessions.course import Course, course_of
from fisherbeads.web.dashboard.access import Member, StudyVisit

router = APIRouter(prefix="/people/{code}")


def _session(db: Db, visit: StudyVisit, code: str) -> SessionRow:
    mine = (SessionRow.study_id == visit.study.id, SessionRow.code == code)
    if session := db.scalar(select(SessionRow).where(*mine)):
        return session
    raise HTTPException(404)


@router.get("")
def person_page(visit: Member, code: str) -> Response:
    with visit.database.read() as db:
        session = _session(db, visit, code)

        def stored(table: Any, *order: Any) -> list[Any]:
            if session.status == "withdrawn":
                return []
            return list(
                db.scalars(select(table).where(table.session_id == session.id).order_by(*order))
            )

        course = course_of(db, session)
        theirs = select(SessionRow).where(SessionRow.person_id == session.person_id)
        return visit.page(
            "person",
            session=session,
            own_id=identities.imported_ids(db, [session]).get(session.person_id),
            pseudonym=db.get_one(PersonRow, session.person_id).pseudonym,
            visits=db.scalars(theirs.order_by(SessionRow.wave, SessionRow.attempt)).all(),
            job=jobs.find(db, "assess", visit.study.id, {"session": session.id}),
            parts=list(_parts(course, stored(ResultRow), stored(FitRow), stored(PooledRow))),
            flags=stored(FlagRow, FlagRow.level, FlagRow.id),
            decisions=stored(DecisionRow, DecisionRow.id.desc()),
            errors=stored(BrowserErrorRow, BrowserErrorRow.id),
            tabs=stored(TabRow, TabRow.number),
        )


def _parts(
    course: Course, results: list[ResultRow], fits: list[FitRow], pooled: list[PooledRow]
) -> Iterator[dict[str, Any]]:
    for name, part in course.parts.items():
        step, rows = part.step, list(part.rows())
        own = {fit.model: fit for fit in fits if fit.task == step.task}
        evidence = [fit.log_evidence for fit in own.values() if fit.log_evidence is not None]
        population = next((row for row in pooled if row.task == step.task), None)
        yield {
            "step": step,
            "rows": rows,
            "answered": len(part.answers),
            "finished": not part.pending(),
            "result": next((result for result in results if result.step == name), None),
            "fits": [(model, own[model.name]) for model in step.models() if model.name in own],
            "best_evidence": max(evidence, default=None),
            "pooled": {found["parameter"]: found for found in population.estimates}
            if population
            else {},
            "cohort": population and population.cohort,
            "timing": timing_summary(step, rows),
        }


def _act(
    visit: StudyVisit, code: str, action: Callable[[Db, SessionRow], None], logged: str, notice: str
) -> Response:
    with visit.database.write() as db:
        action(db, lifecycle.lock_session(db, _session(db, visit, code).id))
        visit.log(db, logged, code)
    return visit.go(f"{visit.home}/people/{code}", notice)


@router.post("/decision")
def decide(visit: Member, code: str) -> Response:
    choices = {
        "include": (True, "included"),
        "exclude": (False, "excluded"),
        "flags": (None, "left to the flags"),
    }
    if visit.text("decision") not in choices:
        raise InputError("Choose to include or to exclude.")
    include, logged = choices[visit.text("decision")]

    def action(db: Db, session: SessionRow) -> None:
        inclusion.decide(db, session, include, visit.text("reason")[:2_000], visit.user.email)

    # The reason may describe the person, so it is kept where an erasure reaches it, not in the log.
    return _act(visit, code, action, logged, "Saved. This changes nobody's pay.")


@router.post("/retake")
def grant_retake(visit: Member, code: str) -> Response:
    notice = "Their link now starts a new attempt. This one is kept."
    return _act(visit, code, overrides.grant_retake, "granted a new attempt", notice)


@router.post("/reclassify")
def reclassify(visit: Member, code: str) -> Response:
    return _act(visit, code, overrides.reclassify, "reclassified", "Reclassified.")


@router.post("/assess")
def assess_again(visit: Member, code: str) -> Response:
    def action(db: Db, session: SessionRow) -> None:
        jobs.owe_results(db, session.study_id, [session.id])

    return _act(visit, code, action, "asked for new results", "The results will be computed again.")


@router.post("/erase")
def erase_person(visit: Member, code: str) -> Response:
    def action(db: Db, session: SessionRow) -> None:
        erasure.erase_person(db, session.person_id)

    return _act(visit, code, action, "erased a person", "All of this person's data are erased.")


@router.post("/withdrawal")
def settle_withdrawal(visit: Member, code: str) -> Response:
    if visit.text("cancel"):
        return _act(visit, code, erasure.cancel_withdrawal, "cancelled a withdrawal", "Restored.")

    def action(db: Db, session: SessionRow) -> None:
        erasure.withdraw(db, session)
        erasure.erase(db, session)

    return _act(visit, code, action, "erased a session", "This session's data are erased.")
