"""Who counts in analyses. None of this has a bearing on pay."""

from sqlalchemy import or_, select

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import DecisionRow, FlagRow, SessionRow
from fisherbeads.db.tables.sessions import NOT_FINISHED
from fisherbeads.errors import InputError
from fisherbeads.people.statuses import PRESENT, STATUS_TITLES, WITHHELD_TITLES

BEING_COMPUTED = "Results are being computed"
NOT_COMPUTED = "Results could not be computed"
# The flag of a step whose results could not be computed.
NOT_ASSESSED = "not_assessed"


def decide(db: Db, session: SessionRow, include: bool | None, reason: str, who: str) -> None:
    """Include or exclude a session or, with None, leave it to the flags again."""
    if session.withheld or not session.consented_at:
        raise InputError("This session's data are not covered by consent, so they cannot count.")
    if include and session.status != "completed":
        raise InputError("Only a finished session can count in analyses.")
    if not reason.strip():
        raise InputError("Give a reason. It goes into the record, and into the download.")
    db.add(DecisionRow(session_id=session.id, include=include, reason=reason.strip(), who=who))
    settle(db, session.person_id)


def settle(db: Db, person_id: int) -> None:
    """Work out anew which of a person's attempts counts in each wave."""
    theirs = select(SessionRow).where(SessionRow.person_id == person_id)
    sessions = db.scalars(theirs.order_by(SessionRow.attempt)).all()
    decided = DecisionRow.session_id.in_([session.id for session in sessions])
    decisions = db.scalars(select(DecisionRow).where(decided).order_by(DecisionRow.id))
    latest = {decision.session_id: decision for decision in decisions}

    # A preview never stands in for a real attempt.
    for wave, kind in {(session.wave, session.kind) for session in sessions}:
        attempts = [s for s in sessions if (s.wave, s.kind) == (wave, kind)]
        finished = [
            s for s in attempts if s.status == "completed" and not s.withheld and s.source != "step"
        ]
        picked = [s for s in finished if s.id in latest and latest[s.id].include]
        chosen = max(picked, key=lambda s: latest[s.id].id, default=next(iter(finished), None))
        for session in sorted(attempts, key=lambda s: s is not chosen):
            session.chosen = session is chosen
            session.exclusion = _exclusion(db, session, chosen, latest.get(session.id))
            session.included = session.exclusion is None
    if sessions:
        jobs.note_change(db, sessions[0].study_id)


def _exclusion(
    db: Db, session: SessionRow, chosen: SessionRow | None, decision: DecisionRow | None
) -> str | None:
    if session.withheld:
        return WITHHELD_TITLES[session.withheld]
    if session.source == "step":
        return "A preview of one step"
    if decision and decision.include is False:
        return "Excluded by a researcher"
    if session.status != "completed":
        return NOT_FINISHED if session.status in PRESENT else STATUS_TITLES[session.status]
    if chosen and session is not chosen:
        return "Another attempt counts" if chosen.included else "A repeat, not picked to count"
    if session.model_version is None:
        return BEING_COMPUTED
    barring = or_(FlagRow.level == "exclude", FlagRow.flag == NOT_ASSESSED)
    raised = select(FlagRow.flag).where(FlagRow.session_id == session.id, barring)
    flags = db.scalars(raised.order_by(FlagRow.level, FlagRow.id)).all()
    if decision and decision.include:
        flags = [flag for flag in flags if flag == NOT_ASSESSED]
    if not flags:
        return None
    if flags[0] == NOT_ASSESSED:
        return NOT_COMPUTED
    return f"Flag: {flags[0].replace('_', ' ')}"
