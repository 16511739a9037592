"""Stored results that must be computed again, though no answer and no rule has changed."""

from datetime import timedelta

from sqlalchemy import func, select, tuple_

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import FitRow, ModelRow, SessionRow, StudyRow, now
from fisherbeads.tasks import registry
from fisherbeads.tasks.contract.assessment import MODEL_VERSION

_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=30), timedelta(hours=6)


def sessions_of(db: Db, study_id: int) -> set[int]:
    """Those whose last assessment failed, or lacks one of the models as they are now."""
    covered = (SessionRow.study_id == study_id, SessionRow.withheld.is_(None))
    stale = (SessionRow.model_version < MODEL_VERSION) | SessionRow.retry_at.is_not(None)
    found = set(db.scalars(select(SessionRow.id).where(*covered, stale)))
    for task, loaded in registry.models().items():
        exact = tuple_(ModelRow.name, ModelRow.fingerprint).in_(
            [(model.name, model.fingerprint) for model in loaded]
        )
        current = FitRow.model_id.in_(select(ModelRow.id).where(ModelRow.task == task, exact))
        fitted = select(FitRow.session_id).join(SessionRow).where(*covered, FitRow.task == task)
        lacking = func.count().filter(current) < len(loaded)
        found.update(db.scalars(fitted.group_by(FitRow.session_id, FitRow.step).having(lacking)))
    return found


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
