"""Erasure. A bare session row stays as a tombstone, to stop late retries and a second entry."""

from collections.abc import Collection

from sqlalchemy import delete, update

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import Base, IdentityRow, SessionRow, TabRow, VariablesRow, now
from fisherbeads.people import consent
from fisherbeads.people.history import History, histories, lock_history
from fisherbeads.people.unpaid import unpaid_submissions

# Found from the tables themselves, so that a new one cannot be forgotten.
_SESSION_DATA = [
    table
    for table in Base.metadata.sorted_tables
    if "session_id" in table.c and table is not TabRow.__table__
]


def erase_person(db: Db, person_id: int) -> None:
    """Every session, value and link of a person, who need not have come at all."""
    history = lock_history(db, person_id)
    history.person.link_key, history.person.erased_at = None, now()
    for session in history.sessions:
        session.retake_granted = False
    erase(db, history, history.sessions)


def erase_withheld(db: Db, sessions: Collection[SessionRow]) -> list[SessionRow]:
    """Erase those of these sessions that consent no longer covers, and return them."""
    waiting = [session for session in sessions if session.withheld and not session.erased]
    for session in waiting:
        erase(db, lock_history(db, session.person_id), [session])
    return waiting


def erase(db: Db, history: History, sessions: Collection[SessionRow]) -> None:
    consent.withdraw(db, history, sessions)
    for session in sessions:
        empty(db, session)
        session.erased, session.answered, session.failed_checks, session.seed = True, 0, 0, 0
        session.flag_level, session.best_models, session.model_version = None, "", None
        session.condition, session.use_agreed, session.retry_at = None, False, None
    forget_unneeded(db, history)


def empty(db: Db, session: SessionRow) -> None:
    """Leave nothing but the session's own row, and the hashes of its tabs' credentials."""
    for table in _SESSION_DATA:
        db.execute(delete(table).where(table.c.session_id == session.id))
    db.execute(update(TabRow).where(TabRow.session_id == session.id).values(device={}))


def forget_unneeded(db: Db, history: History) -> None:
    """Remove the uploaded values and the ids that no stored session and no open payment needs."""
    person, sessions = history.person, history.sessions
    holding = [session for session in sessions if session.consented_at and not session.erased]
    # Someone who has not answered the consent question may still come, and so may an invitee.
    refused = [s for s in sessions if s.erased or s.status == "no_consent"]
    if not holding and (refused or not person.link_key):
        values = delete(VariablesRow).where(VariablesRow.person_id == person.id)
    else:
        waves = {session.wave for session in refused} - {session.wave for session in holding}
        theirs = (VariablesRow.person_id == person.id, VariablesRow.wave.in_(waves))
        values = delete(VariablesRow).where(*theirs)
    if db.connection().execute(values).rowcount:
        jobs.note_change(db, person.study_id)

    unpaid = unpaid_submissions(db, history)
    needed = unpaid | {session.submission for session in holding}
    if holding:
        # Those with no session here tell the researcher who was paid before.
        needed |= {row.lookup for row in history.submissions} - {s.submission for s in sessions}
    if holding or unpaid or person.link_key:
        needed.add(person.lookup)
    known = {person.lookup, *(row.lookup for row in history.submissions)}
    known |= {session.submission for session in sessions if session.submission}
    if unneeded := known - needed:
        ids = (IdentityRow.study_id == person.study_id, IdentityRow.lookup.in_(unneeded))
        db.execute(delete(IdentityRow).where(*ids))


def forget_unneeded_of(db: Db, study_id: int, lookups: Collection[str]) -> None:
    """For these people, after a change to their pay."""
    for history in histories(db, study_id, lookups):
        if history.has_empty_session:
            forget_unneeded(db, history)
