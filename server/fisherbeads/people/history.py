"""All that one person has done in a study: their sessions, beside their submissions."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PersonRow, SessionRow, SubmissionRow

_AT_ONCE = 500


@dataclass(frozen=True)
class History:
    person: PersonRow
    sessions: list[SessionRow]  # by wave and attempt
    submissions: list[SubmissionRow]

    @property
    def has_empty_session(self) -> bool:
        """Whether a session was erased, or never had consent. Only then can an id be unneeded."""
        return not all(session.consented_at and not session.erased for session in self.sessions)

    def submission_of(self, session: SessionRow) -> SubmissionRow | None:
        """The listed submission that a session was done under."""
        if session.submission:
            found = [row for row in self.submissions if row.lookup == session.submission]
        else:
            # It is not known. Only a single candidate is beyond doubt.
            found = [row for row in self.submissions if row.wave == session.wave]
            claimed = {other.submission for other in self.sessions}
            found = [row for row in found if row.lookup not in claimed] or found
        return found[0] if len(found) == 1 else None


def history_of(db: Db, person_id: int) -> History:
    person = db.get_one(PersonRow, person_id)
    return next(histories(db, person.study_id, [person.lookup]))


def histories(db: Db, study_id: int, lookups: Collection[str]) -> Iterator[History]:
    """For those of these people who are known here. Callers that write hold the study's lock."""
    ordered = sorted(lookups)
    for start in range(0, len(ordered), _AT_ONCE):
        batch = ordered[start : start + _AT_ONCE]
        named = (PersonRow.study_id == study_id, PersonRow.lookup.in_(batch))
        people = db.scalars(select(PersonRow).where(*named)).all()
        sessions, submissions = defaultdict(list), defaultdict(list)
        theirs = select(SessionRow).where(SessionRow.person_id.in_([p.id for p in people]))
        for session in db.scalars(theirs.order_by(SessionRow.wave, SessionRow.attempt)):
            sessions[session.person_id].append(session)
        listed = (SubmissionRow.study_id == study_id, SubmissionRow.person_lookup.in_(batch))
        for submission in db.scalars(select(SubmissionRow).where(*listed)):
            submissions[submission.person_lookup].append(submission)
        yield from (History(p, sessions[p.id], submissions[p.lookup]) for p in people)


def lock_history(db: Db, person_id: int) -> History:
    """With the sessions locked, so that no answer is stored while consent changes."""
    theirs = select(SessionRow).where(SessionRow.person_id == person_id).order_by(SessionRow.id)
    db.scalars(theirs.with_for_update().execution_options(populate_existing=True)).all()
    return history_of(db, person_id)
