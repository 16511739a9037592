"""Whose pay is still open. Their recruiter ids outlive an erasure for as long as it is."""

from sqlalchemy import select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import ApprovalRow, BonusRow
from fisherbeads.db.tables.payments import CLOSED
from fisherbeads.db.tables.submissions import APPROVED, AWAITING, PROCESSING, SETTLED
from fisherbeads.people.history import History


def unpaid_submissions(db: Db, history: History) -> set[str | None]:
    """The hashes of the submissions on which a reward or a bonus is still to be decided.

    None stands for a session whose link named no submission.
    """
    return _without_reward(db, history) | _without_bonus(db, history)


def _without_reward(db: Db, history: History) -> set[str | None]:
    person = history.person
    finished = [
        s for s in history.sessions if s.finished and (s.source, s.kind) == ("prolific", "real")
    ]
    waiting = [row for row in history.submissions if row.status in (AWAITING, PROCESSING)]
    if not (finished or waiting):
        return set()
    theirs = ApprovalRow.study_id == person.study_id, ApprovalRow.person_lookup == person.lookup
    by_hand = select(ApprovalRow.wave, ApprovalRow.at).where(*theirs, ApprovalRow.by_hand)
    settled_at = dict(db.execute(by_hand).all())
    # A later list from Prolific outranks the researcher's word.
    unpaid: set[str | None] = {
        row.lookup
        for row in waiting
        if row.wave not in settled_at or row.listed_at >= settled_at[row.wave]
    }
    paid_waves = {row.wave for row in history.submissions if row.status in APPROVED}
    for session in finished:
        listed = history.submission_of(session)
        decided = listed is not None and listed.status in SETTLED
        if not (decided or session.wave in paid_waves or session.wave in settled_at):
            unpaid.add(listed.lookup if listed else session.submission)
    return unpaid


def _without_bonus(db: Db, history: History) -> set[str | None]:
    person = history.person
    waves = {s.wave for s in history.sessions if s.bonus > 0 and s.kind == "real"}
    if waves:
        theirs = BonusRow.study_id == person.study_id, BonusRow.person_lookup == person.lookup
        waves -= set(db.scalars(select(BonusRow.wave).where(*theirs, BonusRow.state.in_(CLOSED))))
    in_links = {session.submission for session in history.sessions if session.wave in waves}
    return in_links | {row.lookup for row in history.submissions if row.wave in waves}
