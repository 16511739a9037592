"""Approve submissions, or ask for their return. Each attempt is recorded before it is sent."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import delete, update

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import ApprovalRow, StudyRow, SubmissionRow, now
from fisherbeads.db.tables.submissions import APPROVED
from fisherbeads.errors import InputError
from fisherbeads.people.erasure import forget_unneeded_of
from fisherbeads.recruiters.fetching import read_again
from fisherbeads.recruiters.payees import Review
from fisherbeads.recruiters.prolific_api import (
    MAX_APPROVALS,
    OutcomeUnknown,
    Prolific,
    ProlificError,
)
from fisherbeads.recruiters.reconcile import Entry, reconcile

_APPROVED, _UNDER_WAY, _ASKED = "approved", "sent, but not yet shown by Prolific", "asked to return"
# The outcomes that need no warning.
AS_WISHED = {_APPROVED, _UNDER_WAY, _ASKED}


@dataclass
class Result:
    """How many of the chosen submissions ended in which way, and what went wrong."""

    counts: Counter[str] = field(default_factory=Counter)
    problem: str | None = None


def chosen_entries(db: Db, review: Review, submission_ids: Collection[str]) -> list[Entry]:
    entries = reconcile(db, db.get_one(StudyRow, review.study_id), review.wave)
    return [entry for entry in entries if entry.submission_id in submission_ids]


def approve(
    review: Review, prolific: Prolific, submission_ids: set[str], only_ready: bool = False
) -> Result:
    """Approve at most one submission for a person, and read back what Prolific made of it."""
    chosen = _look_again(review, prolific, submission_ids)
    listed = {str(entry.submission_id) for entry in chosen}
    result, sent = Result(), False
    in_order = sorted(listed)
    for start in range(0, len(in_order), MAX_APPROVALS):
        with review.write() as db:
            entries = chosen_entries(db, review, set(in_order[start : start + MAX_APPROVALS]))
            claimed = _claim(db, review, entries, only_ready)
        if not claimed:
            continue
        try:
            prolific.approve([str(entry.submission_id) for entry in claimed])
        except OutcomeUnknown:
            pass  # the reading below tells, or a later one
        except ProlificError as error:
            _release(review, claimed)
            result.problem = f"{error} {len(claimed):,} could not be approved."
            break
        sent = True
    if sent:
        try:
            read_again(review, prolific, _ids_without_a_study(review, listed))
        except ProlificError as error:
            result.problem = f"The approvals were sent, but could not be read back. {error}"

    # By their hashes, since an erased person's ids go as soon as they are paid.
    lookups = {entry.submission.lookup for entry in chosen if entry.submission}
    with review.database.read() as db:
        entries = reconcile(db, db.get_one(StudyRow, review.study_id), review.wave)
    result.counts.update(
        _outcome(e) for e in entries if e.submission and e.submission.lookup in lookups
    )
    result.counts += Counter({"not listed": len(submission_ids) - len(lookups)})
    return result


def _look_again(review: Review, prolific: Prolific, submission_ids: set[str]) -> list[Entry]:
    """Ask Prolific about the chosen submissions, and about all others of the same people.

    Returns the chosen ones that Prolific knows, as they were listed here before.
    """
    with review.database.read() as db:
        chosen = chosen_entries(db, review, submission_ids)
    theirs = {id_ for entry in chosen for id_ in entry.payee.submission_ids()}
    known = {found.submission_id for found in read_again(review, prolific, theirs)}
    return [entry for entry in chosen if entry.submission_id in known]


def _ids_without_a_study(review: Review, submission_ids: set[str]) -> list[str]:
    with review.database.read() as db:
        entries = chosen_entries(db, review, submission_ids)
    return [
        str(e.submission_id)
        for e in entries
        if e.submission and not e.submission.recruiter_study_id
    ]


def _claim(db: Db, review: Review, entries: list[Entry], only_ready: bool) -> list[Entry]:
    claimed: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.group != "ready"):
        if entry.group == "ready" or (entry.can_approve and not only_ready):
            claimed.setdefault(entry.payee.lookup, entry)
    for entry in claimed.values():
        _record(db, review, entry, by_hand=False)
    if claimed:
        review.log(db, "asked Prolific to approve", [entry.payee for entry in claimed.values()])
    return list(claimed.values())


def _record(db: Db, review: Review, entry: Entry, by_hand: bool) -> None:
    in_link = entry.session.submission if entry.session else None
    row = ApprovalRow(
        study_id=review.study_id,
        person_lookup=entry.payee.lookup,
        wave=review.wave,
        submission=entry.submission.lookup if entry.submission else in_link,
        by_hand=by_hand,
        at=now(),
    )
    if entry.payee.approval:
        db.merge(row)
    else:
        db.add(row)


def _release(review: Review, refused: list[Entry]) -> None:
    """An earlier attempt keeps its claim, since that one may yet be carried out."""
    first_tries = [entry.payee.lookup for entry in refused if not entry.payee.approval]
    ours = ApprovalRow.study_id == review.study_id, ApprovalRow.wave == review.wave
    with review.write() as db:
        db.execute(delete(ApprovalRow).where(*ours, ApprovalRow.person_lookup.in_(first_tries)))
        review.log(db, "had approvals refused by Prolific", [entry.payee for entry in refused])


def _outcome(entry: Entry) -> str:
    assert entry.submission
    if entry.submission.status in APPROVED:
        return _APPROVED
    if entry.group == "sent":
        return _UNDER_WAY
    if entry.awaits_review:
        return "not approved" if entry.can_approve else "already paid under another submission"
    return f"{entry.submission.status.lower()}, so not approved"


def ask_to_return(
    review: Review, prolific: Prolific, submission_ids: set[str], reason: str
) -> Result:
    """Prolific sends each person a message. They must still return the submission themselves."""
    _look_again(review, prolific, submission_ids)
    with review.write() as db:
        asked = [e for e in chosen_entries(db, review, submission_ids) if e.can_ask_to_return]
        _note_request(db, review, asked, True)
        if asked:
            review.log(db, "asked for a return", [entry.payee for entry in asked])
    result = Result()
    result.counts += Counter({"asked before, or not open": len(submission_ids) - len(asked)})
    for place, entry in enumerate(asked):
        try:
            sure = _send_request(prolific, str(entry.submission_id), reason)
        except ProlificError as error:
            with review.write() as db:
                _note_request(db, review, asked[place:], False)
            result.problem = f"{error} {len(asked) - place:,} could not be asked."
            break
        result.counts[_ASKED if sure else "perhaps asked, so look on Prolific"] += 1
    return result


def _send_request(prolific: Prolific, submission_id: str, reason: str) -> bool:
    """False if the outcome stays unknown."""
    try:
        prolific.request_return(submission_id, reason)
    except OutcomeUnknown:
        with suppress(ProlificError):
            return any(found.return_requested for found in prolific.details([submission_id]))
        return False
    return True


def _note_request(db: Db, review: Review, entries: list[Entry], asked: bool) -> None:
    lookups = [entry.submission.lookup for entry in entries if entry.submission]
    theirs = SubmissionRow.study_id == review.study_id, SubmissionRow.lookup.in_(lookups)
    db.execute(
        update(SubmissionRow).where(*theirs).values(return_asked_at=now() if asked else None)
    )


def settle_by_hand(review: Review, person_lookup: str) -> None:
    """Record that an erased person's pay was dealt with on Prolific, which lets their id go."""
    with review.write() as db:
        entries = reconcile(db, db.get_one(StudyRow, review.study_id), review.wave)
        theirs = [entry for entry in entries if entry.payee.lookup == person_lookup]
        if not (entry := next((entry for entry in theirs if entry.can_settle), None)):
            return
        if entry.payee.approval and not entry.payee.approval.by_hand:
            raise InputError("An approval was sent from here. Fetch from Prolific to settle it.")
        _record(db, review, entry, by_hand=True)
        review.log(db, "marked pay as settled", [entry.payee])
        forget_unneeded_of(db, review.study_id, [person_lookup])
