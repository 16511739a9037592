"""What a researcher can change about a session."""

from sqlalchemy import func, select

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow, StudyRow
from fisherbeads.errors import InputError
from fisherbeads.people import identities


def grant_retake(db: Db, session: SessionRow) -> None:
    same = (SessionRow.person_id == session.person_id, SessionRow.wave == session.wave)
    if db.scalar(select(func.max(SessionRow.attempt)).where(*same)) != session.attempt:
        raise InputError("This person already has a later attempt.")
    session.retake_granted = True


def reclassify(db: Db, session: SessionRow) -> None:
    """Count a preview as a real person, or a real person as a preview."""
    if session.kind == "simulated" or session.source == "step" or session.erased:
        raise InputError("This session cannot be reclassified.")
    if session.kind == "preview":
        _join_namesake(db, session)
    session.kind = "real" if session.kind == "preview" else "preview"
    jobs.owe_results(db, session.study_id, [session.id])
    jobs.drop_reports(db, session.study_id)


def _join_namesake(db: Db, session: SessionRow) -> None:
    """A preview is nobody in particular. As a real person, it must be found by its id."""
    study, person = db.get_one(StudyRow, session.study_id), db.get_one(PersonRow, session.person_id)
    own = db.get(IdentityRow, (study.id, person.lookup, session.wave))
    if own is None or (lookup := identities.lookup_of(study, own.participant_id)) == person.lookup:
        return
    identity = identities.identity_of(db, study, lookup, session.wave, own.participant_id)
    identity.recruiter_study_id = identity.recruiter_study_id or own.recruiter_study_id
    identity.arrived_with = own.arrived_with
    db.delete(own)
    if namesake := identities.find_person(db, study, lookup):
        theirs = (SessionRow.person_id == namesake.id, SessionRow.wave == session.wave)
        attempts = db.scalar(select(func.max(SessionRow.attempt)).where(*theirs)) or 0
        session.person_id, session.attempt = namesake.id, attempts + 1
    else:
        person.lookup = lookup
