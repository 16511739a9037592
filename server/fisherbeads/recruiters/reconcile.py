"""Our sessions beside Prolific's submissions. Flags and exclusions play no part in this."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean, stdev

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import ApprovalRow, StudyRow, now
from fisherbeads.db.tables.submissions import (
    APPROVED,
    AWAITING,
    PROCESSING,
    REJECTED,
    RETURNED,
    SCREENED_OUT,
    SETTLED,
)
from fisherbeads.people.statuses import STATUS_TITLES, has_ended
from fisherbeads.recruiters.payees import Attempt, Listed, Payee, attempts, payees
from fisherbeads.recruiters.submissions import REQUEST_TAKES

GROUPS = ("ready", "sent", "look", "no_data", "no_submission", "settled")
AUTOMATIC_APPROVAL = timedelta(days=21)
_SHORT_STUDY_MINUTES = 5
# A finisher who returned the submission may still deserve a look.
_DECIDED = set(SETTLED) - {RETURNED}


@dataclass(slots=True)
class Entry:
    """One submission, or one session that has none."""

    payee: Payee
    submission: Listed | None
    session: Attempt | None
    group: str
    notes: list[str]
    can_approve: bool = False

    @property
    def submission_id(self) -> str | None:
        return self.payee.ids.get(self.submission.lookup) if self.submission else None

    @property
    def awaits_review(self) -> bool:
        return self.submission is not None and self.submission.status == AWAITING

    @property
    def can_ask_to_return(self) -> bool:
        return (
            self.submission is not None
            and self.awaits_review
            and not self.submission.return_asked_at
            and not _we_approved(self.payee, self.submission)
        )

    @property
    def can_settle(self) -> bool:
        """Whether an erased person's id is kept for this alone."""
        erased = self.session is not None and self.session.erased
        return erased and self.group != "settled" and self.payee.participant_id is not None

    @property
    def safe_to_paste(self) -> bool:
        """Prolific's bulk approval takes people's ids, which cannot tell two submissions apart."""
        return len(self.payee.submissions) == 1

    @property
    def submitted_at(self) -> datetime | None:
        """Where Prolific's list does not say, the end of the session that was done under it."""
        if self.submission is None:
            return None
        own = self.session and self.session.submission == self.submission.lookup
        return self.submission.completed_at or (
            self.session.ended_at if self.session and own else None
        )

    @property
    def days_left(self) -> int | None:
        return days_left([self])


def days_left(entries: list[Entry]) -> int | None:
    """Whole days until Prolific approves the first of these by itself."""
    first = min((at for e in entries if e.awaits_review and (at := e.submitted_at)), default=None)
    return None if first is None else max((min(first, now()) + AUTOMATIC_APPROVAL - now()).days, 0)


@dataclass(frozen=True)
class _Rules:
    """What Prolific accepts as grounds for doubt."""

    checks_allowed: int
    too_quick_s: float
    other_codes: dict[str, str]  # the outcome that each code but the finishers' stands for
    previews: dict[str | None, Attempt]  # by the hash of their submission


def reconcile(db: Db, study: StudyRow, wave: int) -> list[Entry]:
    return entries_of(db, study, wave, payees(db, study.id, wave))


def entries_of(db: Db, study: StudyRow, wave: int, people: list[Payee]) -> list[Entry]:
    content = catalog.current(db, study)
    times = [s for payee in people for session in payee.sessions if (s := _seconds(session))]
    codes = content.recruiting.codes
    rules = _Rules(
        checks_allowed=0 if content.minutes() < _SHORT_STUDY_MINUTES else 1,
        too_quick_s=fmean(times) - 3 * stdev(times) if len(times) > 2 else 0,
        other_codes={code: name for name, code in codes if code and code != codes.completed},
        previews={one.submission: one for *_, one in attempts(db, study.id, wave, "preview")},
    )
    return [entry for payee in people for entry in _entries(payee, rules)]


def by_group(entries: list[Entry]) -> dict[str, list[Entry]]:
    return {group: [entry for entry in entries if entry.group == group] for group in GROUPS}


def _seconds(session: Attempt) -> float | None:
    """None where the time says nothing, as after the server's clock was set back."""
    if session.status != "completed" or not (session.consented_at and session.ended_at):
        return None
    seconds = (session.ended_at - session.consented_at).total_seconds()
    return seconds if seconds > 0 else None


def _entries(payee: Payee, rules: _Rules) -> Iterator[Entry]:
    rows, one_is_ready = payee.submissions, False
    if len(rows) > 1:
        attempt = {session.submission: place for place, session in enumerate(payee.sessions)}
        rows = sorted(rows, key=lambda row: (attempt.get(row.lookup, 0), row.lookup))
    for row in rows:
        entry = _judge(payee, row, rules, one_is_ready)
        one_is_ready |= entry.group == "ready"
        yield entry
    # A session whose link named no submission belongs to any of them.
    covered = [None, *[row.lookup for row in rows]] if rows else []
    unlisted = [s for s in payee.sessions if s.submission not in covered and s.source == "prolific"]
    session = _furthest([s for s in unlisted if s.answered or s.finished]) if unlisted else None
    if session and payee.participant_id and not (payee.approval and session.erased):
        yield Entry(payee, None, session, "no_submission", [])


def _furthest(sessions: list[Attempt]) -> Attempt | None:
    """The first finished attempt, or else the latest."""
    for session in sessions:
        if session.finished:
            return session
    return sessions[-1] if sessions else None


def _we_approved(payee: Payee, row: Listed) -> bool:
    approval = payee.approval
    return approval is not None and not approval.by_hand and approval.submission == row.lookup


def _standing_approval(payee: Payee) -> ApprovalRow | None:
    """None if its submission is returned or rejected, so late that it cannot still be paid."""
    if approval := payee.approval:
        for row in payee.submissions:
            void = row.lookup == approval.submission and row.status in (RETURNED, REJECTED)
            if void and row.listed_at - approval.at >= REQUEST_TAKES:
                return None
    return approval


def _paid_otherwise(payee: Payee, row: Listed) -> str | None:
    """Why approving this submission might pay the person a second time."""
    others = {other.status for other in payee.submissions if other is not row}
    if not others.isdisjoint(APPROVED):
        return "Already paid for this wave, under another submission."
    if PROCESSING in others:
        return "Prolific is processing another submission of theirs, which may pay them."
    approval = _standing_approval(payee)
    if approval and approval.submission != row.lookup and (approval.submission or others):
        return "Already paid for this wave, or about to be, under another submission."
    return None


def _judge(payee: Payee, row: Listed, rules: _Rules, another_is_ready: bool) -> Entry:
    own = _furthest([s for s in payee.sessions if s.submission in (row.lookup, None)])
    session = own or _furthest(payee.sessions)
    paid, approval = _paid_otherwise(payee, row), _standing_approval(payee)
    revoked = ["Consent was revoked on Prolific."] if row.revoked else []

    def entry(group: str, *notes: str, can_approve: bool = False) -> Entry:
        return Entry(payee, row, session, group, [*notes, *revoked], can_approve)

    ids_are_erased = (payee.lookup if row.status == AWAITING else row.lookup) not in payee.ids
    if ids_are_erased or row.status in _DECIDED:
        return entry("settled")
    if row.status == PROCESSING:
        return entry("sent", "Prolific is processing it.")
    if row.status != AWAITING:
        if own and own.finished and not (paid or approval):
            return entry("look", f"Finished here, but Prolific says {row.status.lower()}.")
        return entry("settled")
    if paid:
        advice = "" if row.return_asked_at else " Ask them to return this one."
        return entry("look", paid + advice)
    if approval and approval.by_hand and row.listed_at < approval.at:
        return entry("settled", "Marked as settled on Prolific.")
    if approval and not approval.by_hand:
        if row.listed_at - approval.at < REQUEST_TAKES:
            return entry("sent", "Our approval was sent, but Prolific does not show it yet.")
        note = "Our approval did not arrive. Approving it again cannot pay twice."
        return entry("look", note, can_approve=True)

    asked = ["Asked to return it."] if row.return_asked_at else []
    if session is None and (session := rules.previews.get(row.lookup)):
        note = "Stored as a preview. If this is a real person, say so on their page."
        return entry("look", note, *asked, can_approve=True)
    if session is None or not (session.answered or has_ended(session.status)):
        note = "Gave no answers." if session else "Never arrived."
        return entry("no_data", note, *asked, can_approve=True)
    doubts = [*asked, *_doubts(payee, row, session, rules)]
    returned = [other.lookup for other in payee.submissions if other.status == RETURNED]
    if own is None and session.submission in returned:
        doubts.append(
            "They returned the submission under which they took part, then made this one."
        )
    elif own is None:
        doubts.append("They took part under another submission. Is this the right wave?")
    elif another_is_ready:
        doubts.append("Another submission of theirs is ready, and only one is paid.")
    return entry("look" if doubts or revoked else "ready", *doubts, can_approve=True)


def _doubts(payee: Payee, row: Listed, session: Attempt, rules: _Rules) -> Iterator[str]:
    if session.status == "withdrawn" and session.finished:
        yield "Finished, and then withdrew. The work was done, so they should be paid."
    elif session.status != "completed":
        yield f"Here: {STATUS_TITLES[session.status].lower()}."
    elif outcome := rules.other_codes.get(row.entered_code or ""):
        yield f"Entered the code for “{STATUS_TITLES[outcome]}”."
    if session.finished and session.failed_checks > rules.checks_allowed:
        yield f"Attention checks failed: {session.failed_checks}."
    if (seconds := _seconds(session)) and seconds < rules.too_quick_s:
        yield "Total time was 3 SD below the mean."
    if SCREENED_OUT in [other.status for other in payee.submissions]:
        yield "Was paid as screened out, under another submission."
