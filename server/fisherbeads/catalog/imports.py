"""Clear away what an import left unfinished."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import StudyRow, now
from fisherbeads.db.tables.studies import IMPORTING

# A running import revises its study several times a second.
_SILENCE = timedelta(minutes=5)


def stalled_imports(db: Db) -> Sequence[int]:
    stalled = StudyRow.state == IMPORTING, StudyRow.revised_at < now() - _SILENCE
    return db.scalars(select(StudyRow.id).where(*stalled)).all()


def discard_import(db: Db, study_id: int) -> None:
    """Does nothing to one that was finished."""
    db.execute(delete(StudyRow).where(StudyRow.id == study_id, StudyRow.state == IMPORTING))
