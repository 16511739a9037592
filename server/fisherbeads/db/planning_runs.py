"""A study's simulations of recovery and power, which are kept as jobs."""

from sqlalchemy import Select, select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import JobRow


def _runs(study_id: int) -> Select[JobRow]:
    return select(JobRow).where(JobRow.study_id == study_id, JobRow.lane == "planning")


def all_runs(db: Db, study_id: int) -> list[JobRow]:
    return list(db.scalars(_runs(study_id).order_by(JobRow.id.desc())))


def remove(db: Db, study_id: int, key: str) -> None:
    """With its result. A worker that is running it stops at its next heartbeat."""
    if run := db.scalar(_runs(study_id).where(JobRow.key == key).with_for_update()):
        db.delete(run)
