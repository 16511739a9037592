"""What a participant does apart from answering: consent, finish, leave, meet an error."""

from sqlalchemy import func, select, update

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import BrowserErrorRow, SessionRow, StudyRow, TabRow, now
from fisherbeads.db.tokens import digest
from fisherbeads.people import erasure
from fisherbeads.sessions import places
from fisherbeads.sessions.course import Course
from fisherbeads.sessions.states import Refusal, gone, has_ended, unknown_credential
from fisherbeads.studies.recruiting import Outcome

MAX_ERRORS = 50


def identify(db: Db, token: str) -> tuple[TabRow, SessionRow]:
    """The tab with this credential, and its session, locked."""
    tab = db.get(TabRow, digest(token))
    if tab is None:
        raise unknown_credential()
    return tab, lock_session(db, tab.session_id)


def lock_session(db: Db, session_id: int) -> SessionRow:
    catalog.lock_study(db, db.get_one(SessionRow, session_id).study_id)
    return db.get_one(SessionRow, session_id, with_for_update=True, populate_existing=True)


def consent(db: Db, tab: TabRow, session: SessionRow) -> None:
    if session.status == "withdrawn":
        raise gone()
    if session.consented_at:
        return
    if has_ended(session.status):
        raise Refusal(409, "invalid", "This session has ended.")
    if session.status == "abandoned":
        study = db.get_one(StudyRow, session.study_id)
        places.readmit(db, study, catalog.current(db, study), session)
    session.status, session.consent_browser = "started", tab.browser_hash
    session.consented_at = session.seen_at = now()


def conclude(session: SessionRow, course: Course) -> bool:
    """End the session if its stored answers say so. True if that happened just now."""
    session.failed_checks = course.failed_attention_checks()
    outcome = course.outcome() if session.consented_at and not has_ended(session.status) else None
    if outcome:
        session.status, session.ended_at = outcome, session.seen_at
        session.exclusion = "Results are being computed"
    return outcome is not None


def leave(db: Db, session: SessionRow, outcome: Outcome) -> None:
    if outcome == "withdrawn":
        erasure.withdraw(db, session)
    elif session.consented_at is None and not has_ended(session.status):
        session.status, session.ended_at = outcome, now()
        db.execute(update(TabRow).where(TabRow.session_id == session.id).values(device={}))
        jobs.owe_results(db, session.study_id, [session.id])
    elif not has_ended(session.status):
        raise Refusal(409, "invalid", "After consenting, you can leave by withdrawing.")


def erase_if_own(db: Db, tab: TabRow, session: SessionRow) -> None:
    """Anyone with the link could withdraw from another browser, so a researcher confirms that."""
    own_browser = session.consented_at is None or session.consent_browser == tab.browser_hash
    if session.status == "withdrawn" and own_browser:
        erasure.erase(db, session)


def note_error(db: Db, session: SessionRow, screen: str, message: str) -> None:
    if session.status == "withdrawn":
        raise gone()
    stored = db.scalar(select(func.count()).where(BrowserErrorRow.session_id == session.id)) or 0
    if stored < MAX_ERRORS:
        db.add(BrowserErrorRow(session_id=session.id, screen=screen, message=message))
