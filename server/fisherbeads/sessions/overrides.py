"""What a researcher can change about a session."""

from sqlalchemy import delete

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow, StudyRow
from fisherbeads.errors import InputError
from fisherbeads.people import consent, identities, inclusion
from fisherbeads.people.history import history_of, lock_history


def grant_retake(db: Db, session: SessionRow) -> None:
    if _later_attempts(db, session) and not session.retake_granted:
        raise InputError("This person already has a later attempt.")
    session.retake_granted = True


def cancel_retake(db: Db, session: SessionRow) -> None:
    """A new attempt that was opened, but not yet consented to, goes with the grant."""
    later = _later_attempts(db, session) if session.retake_granted else []
    if any(attempt.consented_at or attempt.status == "withdrawn" for attempt in later):
        raise InputError("The new attempt has begun, so it cannot be cancelled.")
    for attempt in later:
        db.delete(attempt)
    session.retake_granted = False


def _later_attempts(db: Db, session: SessionRow) -> list[SessionRow]:
    theirs = lock_history(db, session.person_id).sessions
    return [s for s in theirs if s.wave == session.wave and s.attempt > session.attempt]


def reclassify(db: Db, session: SessionRow, kind: str) -> None:
    """Count a preview as a real person, or a real person as a preview."""
    if session.kind == "simulated" or session.source == "step" or session.erased:
        raise InputError("This session cannot be reclassified.")
    if session.kind == kind:
        return
    if kind == "real":
        _join_namesake(db, session)
    session.kind = kind
    consent.review(db, history_of(db, session.person_id))
    inclusion.settle(db, session.person_id)
    jobs.owe_results(db, session.study_id, [session.id])
    jobs.drop_reports(db, session.study_id)


def _join_namesake(db: Db, session: SessionRow) -> None:
    """A preview is nobody in particular. As a real person, it must be found by its id."""
    study, person = db.get_one(StudyRow, session.study_id), db.get_one(PersonRow, session.person_id)
    own_id = identities.ids_of(db, session).participant
    if own_id is None or (lookup := identities.lookup_of(study, own_id)) == person.lookup:
        return
    identities.remember(db, study, lookup, own_id)
    before = (IdentityRow.study_id == study.id, IdentityRow.lookup == person.lookup)
    db.execute(delete(IdentityRow).where(*before))
    if namesake := identities.find_person(db, study, lookup):
        attempts = [
            s.attempt for s in history_of(db, namesake.id).sessions if s.wave == session.wave
        ]
        session.person_id, session.attempt = namesake.id, max(attempts, default=0) + 1
    else:
        person.lookup = lookup
