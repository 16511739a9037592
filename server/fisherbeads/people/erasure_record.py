"""Who was erased, withdrew or revoked consent, kept in a file so that no restore undoes it.

The file holds pseudonyms, session codes and salted hashes: no recruiter id, and no answer.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy import delete, select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PersonRow, SessionRow, SubmissionRow, VariablesRow, now
from fisherbeads.db.tables.submissions import RETURNED
from fisherbeads.people import consent, erasure
from fisherbeads.people.history import History, lock_history

log = logging.getLogger(__name__)

FILE_NAME = "erasures.json"
_AT_ONCE = 500


class Revocation(BaseModel):
    """A submission that was returned, or for which consent was revoked."""

    lookup: str
    wave: int
    status: str
    revoked: str | None
    listed_at: datetime


class Record(BaseModel):
    erased_people: dict[str, datetime] = {}  # by pseudonym
    erased_sessions: dict[str, str] = {}  # the person's pseudonym, by session code
    withdrawn_sessions: set[str] = set()
    returned_sessions: set[str] = set()  # with no agreement to their use
    revocations: dict[str, list[Revocation]] = {}  # by pseudonym


def read(db: Db) -> Record:
    """What this database knows."""
    people = select(PersonRow.pseudonym, PersonRow.erased_at)
    withdrawn = select(SessionRow.code, SessionRow.erased, PersonRow.pseudonym).join(PersonRow)
    sessions = db.execute(withdrawn.where(SessionRow.status == "withdrawn")).all()
    theirs = (PersonRow.study_id == SubmissionRow.study_id) & (
        PersonRow.lookup == SubmissionRow.person_lookup
    )
    taken_back = SubmissionRow.revoked.is_not(None) | (SubmissionRow.status == RETURNED)
    revocations = defaultdict(list)
    for row, pseudonym in db.execute(
        select(SubmissionRow, PersonRow.pseudonym).join(PersonRow, theirs).where(taken_back)
    ):
        revocations[pseudonym].append(Revocation.model_validate(row, from_attributes=True))
    returned = select(SessionRow.code).where(SessionRow.withheld == "returned")
    erased = db.execute(people.where(PersonRow.erased_at.is_not(None)))
    return Record(
        erased_people={pseudonym: at for pseudonym, at in erased if at},
        erased_sessions={code: pseudonym for code, gone, pseudonym in sessions if gone},
        withdrawn_sessions={code for code, gone, _ in sessions if not gone},
        returned_sessions=set(db.scalars(returned)),
        revocations=revocations,
    )


def load(folder: Path) -> Record:
    try:
        return Record.model_validate_json((folder / FILE_NAME).read_bytes())
    except FileNotFoundError:
        return Record()
    except ValidationError:
        kept = (folder / FILE_NAME).replace(folder / f"{FILE_NAME}.damaged-{now():%Y%m%d-%H%M%S}")
        log.warning("The erasures in %s cannot be read. Mend it, and give it its old name.", kept)
        return Record()


def save(db: Db, folder: Path) -> Record:
    """Add what the database knows to the file. An erasure stays in it for good.

    A withdrawal or revocation can be undone, so the database has the last word on those it holds.
    """
    old, new = load(folder), read(db)
    codes = old.withdrawn_sessions | old.returned_sessions
    here = {row.code for row in _named(db, SessionRow.code, codes)}
    here |= {row.pseudonym for row in _named(db, PersonRow.pseudonym, old.revocations)}
    elsewhere = {name: rows for name, rows in old.revocations.items() if name not in here}
    merged = Record(
        erased_people=old.erased_people | new.erased_people,
        erased_sessions=old.erased_sessions | new.erased_sessions,
        withdrawn_sessions=(old.withdrawn_sessions - here) | new.withdrawn_sessions,
        returned_sessions=(old.returned_sessions - here) | new.returned_sessions,
        revocations=elsewhere | new.revocations,
    )
    if merged != old:
        with NamedTemporaryFile(dir=folder, prefix=FILE_NAME, delete=False) as file:
            file.write(merged.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(folder / FILE_NAME)
    return merged


def apply(db: Db, record: Record) -> int:
    """Do again whatever the record holds and the database lacks. Returns for how many people."""
    codes = {*record.erased_sessions, *record.withdrawn_sessions}
    names = {*record.erased_people, *record.erased_sessions.values(), *record.revocations}
    people = {session.person_id for session in _named(db, SessionRow.code, codes)}
    people |= {person.id for person in _named(db, PersonRow.pseudonym, names)}
    emptied = set(record.erased_sessions.values())
    return sum(_apply_to(db, person_id, record, emptied) for person_id in sorted(people))


def _apply_to(db: Db, person_id: int, record: Record, emptied: set[str]) -> bool:
    history = lock_history(db, person_id)
    person, before = history.person, _standing(history)
    for known in record.revocations.get(person.pseudonym, ()):
        whose = {"study_id": person.study_id, "person_lookup": person.lookup}
        db.merge(SubmissionRow(**whose, **known.model_dump()))
    history = lock_history(db, person_id)
    for session in history.sessions:
        session.use_agreed &= session.code not in record.returned_sessions
    consent.withdraw(
        db, history, [s for s in history.sessions if s.code in record.withdrawn_sessions]
    )
    if due := [s for s in history.sessions if s.code in record.erased_sessions and not s.erased]:
        erasure.erase(db, history, due)
    if person.pseudonym in emptied and not history.sessions:
        # An invitee who came, and was erased, only after the backup.
        db.execute(delete(VariablesRow).where(VariablesRow.person_id == person_id))
    # Someone who was erased before the backup, and then invited again, keeps what came after.
    at = record.erased_people.get(person.pseudonym)
    if at and (person.erased_at is None or person.erased_at < at):
        erasure.erase_person(db, person_id)
        person.erased_at = at
    return _standing(history) != before


def _standing(history: History) -> list[object]:
    return [history.person.erased_at, *((s.withheld, s.erased) for s in history.sessions)]


def _named(db: Db, column: Any, names: Collection[str]) -> Iterator[Any]:
    """The rows that have one of these names in this column."""
    ordered = sorted(names)
    for start in range(0, len(ordered), _AT_ONCE):
        batch = ordered[start : start + _AT_ONCE]
        yield from db.scalars(select(column.class_).where(column.in_(batch))).all()
