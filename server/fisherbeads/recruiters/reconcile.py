"""Our sessions beside Prolific's submissions. Flags and exclusions play no part in this."""

from dataclasses import dataclass
from statistics import fmean, stdev
from types import SimpleNamespace
from typing import Any

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow, StudyRow
from fisherbeads.db.tables.submissions import AWAITING
from fisherbeads.people.identities import SAME_PERSON
from fisherbeads.people.statuses import STATUS_TITLES, has_ended
from fisherbeads.recruiters.submissions import with_ids

GROUPS = ("ready", "look", "no_data", "no_submission", "settled")
_DECIDED = ("APPROVED", "PARTIALLY APPROVED", "REJECTED", "SCREENED OUT")
_SHORT_STUDY_MINUTES = 5


@dataclass(frozen=True)
class Entry:
    identity: Any
    session: Any | None
    note: str


def reconcile(db: Db, study: StudyRow, wave: int) -> dict[str, list[Entry]]:
    connection = db.connection()
    ours = (
        select(
            PersonRow.lookup,
            PersonRow.pseudonym,
            IdentityRow.value.label("participant_id"),
            *(SessionRow.__table__.c[name] for name in _NEEDED),
        )
        .join(PersonRow)
        .outerjoin(IdentityRow, SAME_PERSON)
        .where(SessionRow.study_id == study.id, SessionRow.wave == wave)
        # The last row for a person stands: a finished attempt, or else their latest.
        .order_by(SessionRow.status == "completed", SessionRow.attempt)
    )
    stored = connection.execute(ours).all()
    sessions = {row.lookup: row for row in stored if row.kind == "real"}
    previews = {(r.participant_id or "").casefold(): r for r in stored if r.kind == "preview"}
    seconds = {
        lookup: (row.ended_at - row.consented_at).total_seconds()
        for lookup, row in sessions.items()
        if row.status == "completed"
    }
    times = list(seconds.values())
    too_quick = fmean(times) - 3 * stdev(times) if len(times) > 2 else 0
    checks_allowed = 0 if catalog.current(db, study).minutes() < _SHORT_STUDY_MINUTES else 1

    groups: dict[str, list[Entry]] = {group: [] for group in GROUPS}
    listed = connection.execute(with_ids(study.id, wave).order_by("participant_id")).all()
    for identity in listed:
        session = sessions.get(identity.person_lookup)
        preview = None if session else previews.get(str(identity.participant_id).casefold())
        if preview and identity.status == AWAITING:
            note = "Stored as a preview. If this is a real person, say so on their page."
            groups["look"].append(Entry(identity, preview, note))
            continue
        doubts = ["Consent was revoked on Prolific."] * bool(identity.revoked)
        if session and session.submission not in (None, identity.lookup):
            doubts.append("They took part under another submission. Is this the right wave?")
        if session and session.lookup in seconds:
            if session.failed_checks > checks_allowed:
                doubts.append(f"Attention checks failed: {session.failed_checks}.")
            if seconds[session.lookup] < too_quick:
                doubts.append("Total time was 3 SD below the mean.")
        if placed := _place(identity.status, session, doubts):
            groups[placed[0]].append(Entry(identity, session, " ".join(placed[1])))
    for lookup in sessions.keys() - {row.person_lookup for row in listed}:
        session = sessions[lookup]
        if session.participant_id and _place(None, session, []):
            unknown = dict.fromkeys(("submission_id", "status", "entered_code"))
            unlisted = SimpleNamespace(participant_id=session.participant_id, **unknown)
            groups["no_submission"].append(Entry(unlisted, session, ""))
    return groups


_NEEDED = (
    *("code", "status", "source", "answered", "failed_checks"),
    *("consented_at", "ended_at", "kind", "submission"),
)


def _place(status: str | None, session: Any, doubts: list[str]) -> tuple[str, list[str]] | None:
    finished = session is not None and session.status == "completed"
    if status is None:
        recruited = session is not None and session.source == "prolific"
        return ("no_submission", []) if recruited and session.answered else None
    if status in _DECIDED:
        return "settled", doubts
    if status != AWAITING:
        if finished:
            return "look", [f"Finished here, but Prolific says {status.lower()}.", *doubts]
        return "settled", doubts
    if session is None or not (session.answered or has_ended(session.status)):
        return "no_data", ["Never arrived." if session is None else "Gave no answers.", *doubts]
    if not finished:
        return "look", [f"Here: {STATUS_TITLES[session.status].lower()}.", *doubts]
    return "look" if doubts else "ready", doubts
