"""Each person of a wave, with all that bears on their pay."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import func, or_, select

from fisherbeads import catalog
from fisherbeads.db import audit
from fisherbeads.db.engine import Database, Db
from fisherbeads.db.tables import (
    ApprovalRow,
    BonusRow,
    IdentityRow,
    PersonRow,
    SessionRow,
    SubmissionRow,
)

_FINISHED = or_(SessionRow.status == "completed", SessionRow.withdrawn_from == "completed")
_NEEDED = (
    *("code", "source", "status", "version", "answered", "failed_checks", "withheld", "erased"),
    *("submission", "recruiter_study_id", "bonus", "consented_at", "ended_at"),
)
SESSION_COLUMNS = (
    *(SessionRow.__table__.c[name] for name in _NEEDED),
    _FINISHED.is_(True).label("finished"),
)


@dataclass(frozen=True)
class Review:
    """A researcher at work on one wave's pay."""

    database: Database
    study_id: int
    wave: int
    who: str

    @contextmanager
    def write(self) -> Iterator[Db]:
        """Researchers take turns, so that each sees what the other has just done."""
        with self.database.write() as db:
            catalog.lock_study(db, self.study_id)
            yield db

    def log(self, db: Db, action: str, people: list["Payee"], detail: str = "") -> None:
        names = " ".join(payee.pseudonym for payee in people if payee.pseudonym)
        summary = f"Wave {self.wave}, {len(people)} in all{detail}: {names}"
        audit.log(db, self.study_id, self.who, action, summary)


@dataclass
class Payee:
    """The rows here are plain records, since a wave can have ten thousand people."""

    lookup: str
    ids: Mapping[str, str]  # the study's recruiter ids that are still stored, by their hashes
    pseudonym: str | None = None  # None for someone who never arrived
    sessions: list[Any] = field(default_factory=list)  # by attempt
    submissions: list[Any] = field(default_factory=list)
    approval: Any | None = None
    bonus: Any | None = None

    @property
    def participant_id(self) -> str | None:
        return self.ids.get(self.lookup)

    def submission_ids(self) -> list[str]:
        """Those that Prolific listed, and those that their links named."""
        lookups = {row.lookup for row in self.submissions}
        lookups |= {s.submission for s in self.sessions if s.source == "prolific"}
        return sorted(self.ids[lookup] for lookup in lookups if lookup in self.ids)


def payees(db: Db, study_id: int, wave: int) -> list[Payee]:
    """Everyone who took part for real, or whom Prolific listed, in the order of their ids."""
    connection = db.connection()
    named = select(IdentityRow.lookup, IdentityRow.value).where(IdentityRow.study_id == study_id)
    ids = dict(connection.execute(named).all())
    found: dict[str, Payee] = {}

    def payee(lookup: str) -> Payee:
        return found.get(lookup) or found.setdefault(lookup, Payee(lookup, ids))

    def rows_of(table: type[SubmissionRow | ApprovalRow | BonusRow]) -> Any:
        in_wave = table.study_id == study_id, table.wave == wave
        return connection.execute(select(table.__table__).where(*in_wave))

    sessions = (
        select(PersonRow.lookup, PersonRow.pseudonym, *SESSION_COLUMNS)
        .join_from(SessionRow, PersonRow)
        .where(SessionRow.study_id == study_id, SessionRow.wave == wave, SessionRow.kind == "real")
        .order_by(SessionRow.attempt)
    )
    for session in connection.execute(sessions):
        payee(session.lookup).pseudonym = session.pseudonym
        payee(session.lookup).sessions.append(session)
    for row in rows_of(SubmissionRow):
        payee(row.person_lookup).submissions.append(row)
    for row in rows_of(ApprovalRow):
        payee(row.person_lookup).approval = row
    for row in rows_of(BonusRow):
        payee(row.person_lookup).bonus = row
    return sorted(found.values(), key=lambda one: (one.participant_id or "~", one.lookup))


def waves_to_review(db: Db, study_id: int, planned: int) -> range:
    """People of a wave must still be paid after the study's number of waves was lowered."""
    latest = (
        db.scalar(select(func.max(table.wave)).where(table.study_id == study_id))
        for table in (SessionRow, SubmissionRow)
    )
    return range(1, max(planned, *(wave or 1 for wave in latest)) + 1)
