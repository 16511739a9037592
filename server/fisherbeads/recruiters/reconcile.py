"""Our sessions beside Prolific's submissions. Flags and exclusions play no part in this."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean, stdev
from typing import Any

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow, StudyRow, now
from fisherbeads.db.tables.submissions import (
    APPROVED,
    AWAITING,
    PROCESSING,
    RETURNED,
    SCREENED_OUT,
    SETTLED,
)
from fisherbeads.people.statuses import STATUS_TITLES, has_ended
from fisherbeads.recruiters.payees import SESSION_COLUMNS, Payee, payees
from fisherbeads.recruiters.submissions import REQUEST_TAKES

GROUPS = ("ready", "sent", "look", "no_data", "no_submission", "settled")
AUTOMATIC_APPROVAL = timedelta(days=21)
_SHORT_STUDY_MINUTES = 5


@dataclass(frozen=True)
class Entry:
    """One submission, or one session that has none."""

    payee: Payee
    submission: Any | None
    session: Any | None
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
    def days_left(self) -> int | None:
        """Whole days until Prolific approves it by itself."""
        if not (self.submission and self.awaits_review):
            return None
        ended: datetime | None = self.submission.completed_at
        if ended is None and self.session and self.session.submission == self.submission.lookup:
            ended = self.session.ended_at
        if ended is None:
            return None
        return max((min(ended, now()) + AUTOMATIC_APPROVAL - now()).days, 0)


@dataclass(frozen=True)
class _Rules:
    """What Prolific accepts as grounds for doubt."""

    checks_allowed: int
    too_quick_s: float
    other_codes: dict[str, str]  # the outcome that each code but the finishers' stands for
    previews: dict[str | None, Any]  # by the hash of their submission


def reconcile(db: Db, study: StudyRow, wave: int) -> list[Entry]:
    people, content = payees(db, study.id, wave), catalog.current(db, study)
    times = [s for payee in people for session in payee.sessions if (s := _seconds(session))]
    codes = content.recruiting.codes
    previews = select(*SESSION_COLUMNS).where(
        SessionRow.study_id == study.id, SessionRow.wave == wave, SessionRow.kind == "preview"
    )
    rules = _Rules(
        checks_allowed=0 if content.minutes() < _SHORT_STUDY_MINUTES else 1,
        too_quick_s=fmean(times) - 3 * stdev(times) if len(times) > 2 else 0,
        other_codes={code: name for name, code in codes if code and code != codes.completed},
        previews={row.submission: row for row in db.execute(previews)},
    )
    return [entry for payee in people for entry in _entries(payee, rules)]


def by_group(entries: list[Entry]) -> dict[str, list[Entry]]:
    return {group: [entry for entry in entries if entry.group == group] for group in GROUPS}


def _seconds(session: Any) -> float | None:
    """None where the time says nothing, as after the server's clock was set back."""
    if session.status != "completed" or not (session.consented_at and session.ended_at):
        return None
    seconds: float = (session.ended_at - session.consented_at).total_seconds()
    return seconds if seconds > 0 else None


def _entries(payee: Payee, rules: _Rules) -> Iterator[Entry]:
    one_is_ready = False
    attempts = {s.submission: place for place, s in enumerate(payee.sessions)}
    for row in sorted(payee.submissions, key=lambda row: (attempts.get(row.lookup, 0), row.lookup)):
        entry = _judge(payee, row, rules, one_is_ready)
        one_is_ready |= entry.group == "ready"
        yield entry
    listed = {row.lookup for row in payee.submissions}
    unlisted = [
        session
        for session in payee.sessions
        if session.source == "prolific"
        and (session.answered or session.finished)
        and not (listed and session.submission in (None, *listed))
    ]
    session = _furthest(unlisted)
    if session and payee.participant_id and not (payee.approval and session.erased):
        yield Entry(payee, None, session, "no_submission", [])


def _furthest(sessions: list[Any]) -> Any | None:
    """A finished attempt, or else the latest."""
    return max(reversed(sessions), key=lambda session: session.finished, default=None)


def _we_approved(payee: Payee, row: Any) -> bool:
    approval = payee.approval
    return approval is not None and not approval.by_hand and approval.submission == row.lookup


def _paid_otherwise(payee: Payee, row: Any) -> str | None:
    """Why approving this submission might pay the person a second time."""
    others = [other for other in payee.submissions if other is not row]
    if any(other.status in APPROVED for other in others):
        return "Already paid for this wave, under another submission."
    if any(other.status == PROCESSING for other in others):
        return "Prolific is processing another submission of theirs, which may pay them."
    approval = payee.approval
    if approval and approval.submission != row.lookup and (approval.submission or others):
        return "Already paid for this wave, or about to be, under another submission."
    return None


def _judge(payee: Payee, row: Any, rules: _Rules, another_is_ready: bool) -> Entry:
    own = _furthest([s for s in payee.sessions if s.submission in (row.lookup, None)])
    session = own or _furthest(payee.sessions)
    paid, approval = _paid_otherwise(payee, row), payee.approval
    revoked = ["Consent was revoked on Prolific."] if row.revoked else []

    def entry(group: str, *notes: str, can_approve: bool = False) -> Entry:
        return Entry(payee, row, session, group, [*notes, *revoked], can_approve)

    if row.lookup not in payee.ids or row.status in set(SETTLED) - {RETURNED}:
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
    if own is None:
        doubts.append("They took part under another submission. Is this the right wave?")
    elif another_is_ready:
        doubts.append("Another submission of theirs is ready, and only one is paid.")
    return entry("look" if doubts or revoked else "ready", *doubts, can_approve=True)


def _doubts(payee: Payee, row: Any, session: Any, rules: _Rules) -> Iterator[str]:
    if session.status == "withdrawn" and session.finished:
        yield "Finished, and then withdrew. The work was done, so they should be paid."
    elif session.status != "completed":
        yield f"Here: {STATUS_TITLES[session.status].lower()}."
    elif outcome := rules.other_codes.get(row.entered_code):
        yield f"Entered the code for “{STATUS_TITLES[outcome]}”."
    if session.finished and session.failed_checks > rules.checks_allowed:
        yield f"Attention checks failed: {session.failed_checks}."
    if (seconds := _seconds(session)) and seconds < rules.too_quick_s:
        yield "Total time was 3 SD below the mean."
    if any(other.status == SCREENED_OUT for other in payee.submissions):
        yield "Was paid as screened out, under another submission."
