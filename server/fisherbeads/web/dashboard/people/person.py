"""One session's page, and what a researcher can do there."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow
from fisherbeads.errors import InputError
from fisherbeads.people import consent, erasure, identities, inclusion, records
from fisherbeads.people.history import history_of
from fisherbeads.results import models
from fisherbeads.results.timing import timing_summary
from fisherbeads.sessions import lifecycle, overrides
from fisherbeads.sessions.course import course_of
from fisherbeads.sessions.rules import rules_of
from fisherbeads.web.dashboard.access import Member, StudyVisit

router = APIRouter(prefix="/people/{code}")


def _session(db: Db, visit: StudyVisit, code: str) -> SessionRow:
    if found := records.find_sessions(db, visit.study.id, [code]):
        return found[0]
    raise HTTPException(404)


@router.get("")
def person_page(visit: Member, code: str) -> Response:
    with visit.database.read() as db:
        session = _session(db, visit, code)
        history, stored = history_of(db, session.person_id), records.stored_about(db, session)
        return visit.page(
            "person",
            session=session,
            own_id=identities.imported_ids(db, [session]).get(session.person_id),
            pseudonym=history.person.pseudonym,
            visits=history.sessions,
            job=jobs.find(db, "assess", visit.study.id, {"session": session.id}),
            parts=[] if session.withheld else list(_parts(db, session, stored)),
            **vars(stored),
        )


def _parts(db: Db, session: SessionRow, stored: records.Stored) -> Iterator[dict[str, Any]]:
    course, rules = course_of(db, session), rules_of(db, session.study_id)
    steps = [part.step for part in course.parts.values()]
    descriptions = models.descriptions(db, steps, [session.id])
    for name, part in course.parts.items():
        step = rules.judged(part.step)
        rows = list(step.rows(part.plan, part.answers))
        own = {fit.model: fit for fit in stored.fits if fit.step == name}
        evidence = [fit.log_evidence for fit in own.values() if fit.log_evidence is not None]
        population = next((row for row in stored.pooled if row.step == name), None)
        yield {
            "step": step,
            "name": rules.name(step).removesuffix(".check"),
            "rows": rows,
            "answered": len(part.answers),
            "finished": not part.pending(),
            "result": next((result for result in stored.results if result.step == name), None),
            "fits": [
                (described, own[model])
                for (task, model), described in descriptions.items()
                if task == step.task and model in own
            ],
            "best_evidence": max(evidence, default=None),
            "pooled": {found["parameter"]: found for found in population.estimates}
            if population
            else {},
            "cohort": population and population.cohort,
            "timing": timing_summary(step, rows),
        }


def _act(
    visit: StudyVisit, code: str, action: Callable[[Db, SessionRow], Any], logged: str, notice: str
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
    if visit.text("cancel"):
        return _act(visit, code, overrides.cancel_retake, "cancelled a new attempt", "Cancelled.")
    notice = "Their link now starts a new attempt. This one is kept."
    return _act(visit, code, overrides.grant_retake, "granted a new attempt", notice)


@router.post("/reclassify")
def reclassify(visit: Member, code: str) -> Response:
    if (kind := visit.text("kind")) not in ("real", "preview"):
        raise InputError("A session counts as a real participant or as a preview.")
    action = partial(overrides.reclassify, kind=kind)
    return _act(visit, code, action, "reclassified", "Reclassified.")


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
    def restore(db: Db, session: SessionRow) -> None:
        consent.cancel_withdrawal(db, session.person_id)

    def erase(db: Db, session: SessionRow) -> None:
        if session.withheld is None:
            raise InputError("This session was restored meanwhile, so nothing was erased.")
        theirs = history_of(db, session.person_id).sessions
        erasure.erase_withheld(db, [s for s in theirs if s.withheld == session.withheld])

    if visit.text("cancel"):
        return _act(visit, code, restore, "cancelled a withdrawal", "Restored.")
    return _act(visit, code, erase, "erased withdrawn data", "The data are erased.")


@router.post("/agreement")
def record_agreement(visit: Member, code: str) -> Response:
    agreed = not visit.text("cancel")
    logged = "recorded" if agreed else "took back"
    action = partial(consent.record_agreement, agreed=agreed)
    return _act(visit, code, action, f"{logged} an agreement to use returned data", "Recorded.")
