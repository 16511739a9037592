"""Withdrawal and erasure. A bare session row stays as a tombstone, to stop late retries."""

from sqlalchemy import delete, select, update

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import (
    Base,
    IdentityRow,
    PersonRow,
    SessionRow,
    TabRow,
    VariablesRow,
    now,
)

# Found from the tables themselves, so that a new one cannot be forgotten.
_SESSION_DATA = [
    table
    for table in Base.metadata.sorted_tables
    if "session_id" in table.c and table is not TabRow.__table__
]


def withdraw(db: Db, session: SessionRow) -> None:
    """Take the session out of all results and downloads."""
    if session.status != "withdrawn":
        session.status, session.ended_at = "withdrawn", now()
        session.included = session.chosen = False
        session.exclusion = "Withdrew"
        # Another attempt of theirs may now be the one that counts.
        jobs.owe_results(db, session.study_id, [session.id])
        if session.kind != "preview":
            jobs.drop_reports(db, session.study_id)


def cancel_withdrawal(db: Db, session: SessionRow) -> None:
    if session.status == "withdrawn" and not session.erased:
        session.status, session.ended_at = "started", None
        jobs.owe_results(db, session.study_id, [session.id])


def erase_person(db: Db, person_id: int) -> None:
    theirs = select(SessionRow).where(SessionRow.person_id == person_id).with_for_update()
    for session in db.scalars(theirs).all():
        withdraw(db, session)
        erase(db, session)
    person = db.get_one(PersonRow, person_id)
    person.link_key = None
    _forget(db, person)


def erase(db: Db, session: SessionRow) -> None:
    for table in _SESSION_DATA:
        db.execute(delete(table).where(table.c.session_id == session.id))
    db.execute(update(TabRow).where(TabRow.session_id == session.id).values(device={}))
    session.erased, session.answered, session.failed_checks, session.seed = True, 0, 0, 0
    session.flag_level, session.best_models, session.model_version = None, "", None
    theirs = (SessionRow.person_id == session.person_id, ~SessionRow.erased)
    waves_left = set(db.scalars(select(SessionRow.wave).where(*theirs)))
    if session.wave not in waves_left:
        _forget(db, db.get_one(PersonRow, session.person_id), session.wave if waves_left else None)


def _forget(db: Db, person: PersonRow, wave: int | None = None) -> None:
    """Remove the uploaded values and the ids of one wave, or of all."""
    values = delete(VariablesRow).where(VariablesRow.person_id == person.id)
    theirs = (IdentityRow.study_id == person.study_id, IdentityRow.lookup == person.lookup)
    ids = delete(IdentityRow).where(*theirs)
    db.execute(values.where(VariablesRow.wave == wave) if wave else values)
    # A personal link's label is stored once, and the other waves still need it.
    if not (wave and person.link_key):
        db.execute(ids.where(IdentityRow.wave == wave) if wave else ids)
