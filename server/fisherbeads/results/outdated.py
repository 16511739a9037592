"""Stored results that must be computed again, though no answer and no rule has changed."""

from datetime import timedelta

from sqlalchemy import select

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow, StudyRow, now
from fisherbeads.tasks.contract.assessment import MODEL_VERSION

_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=30), timedelta(hours=6)


def sessions_of(db: Db, study_id: int) -> set[int]:
    """Those whose last assessment failed, or was made by other code than this."""
    covered = (SessionRow.study_id == study_id, SessionRow.withheld.is_(None))
    stale = (SessionRow.model_version < MODEL_VERSION) | SessionRow.retry_at.is_not(None)
    return set(db.scalars(select(SessionRow.id).where(*covered, stale)))


def owe_all(db: Db) -> None:
    for study_id in db.scalars(select(StudyRow.id)).all():
        jobs.owe_results(db, study_id, sessions_of(db, study_id))


def plan_retry(session: SessionRow, failed: bool) -> None:
    """Most failures pass, such as a full disk. The pauses grow, in case this one does not."""
    pause = min(_FIRST_PAUSE * 2 ** min(session.failures, 20), _LONGEST_PAUSE)
    session.failures, session.retry_at = (
        (session.failures + 1, now() + pause) if failed else (0, None)
    )


def retries_due(db: Db) -> list[SessionRow]:
    due = (SessionRow.retry_at < now(), SessionRow.withheld.is_(None))
    return list(db.scalars(select(SessionRow).where(*due)))
