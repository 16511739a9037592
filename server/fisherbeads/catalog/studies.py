"""Find a stored study."""

import re

from sqlalchemy import select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import StudyRow
from fisherbeads.db.tables.studies import IMPORTING
from fisherbeads.errors import InputError

SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")
_WHOLE = StudyRow.state != IMPORTING


def find_study(db: Db, slug: str) -> StudyRow | None:
    return db.scalar(select(StudyRow).where(StudyRow.slug == slug.lower(), _WHOLE))


def require_study(db: Db, slug: str) -> StudyRow:
    if study := find_study(db, slug):
        return study
    known = (
        ", ".join(db.scalars(select(StudyRow.slug).where(_WHOLE).order_by(StudyRow.slug))) or "none"
    )
    raise InputError(f"There is no study “{slug}”. Studies here: {known}.")


def free_slug(db: Db, slug: str) -> str:
    """The short name as it is stored, if a new study can have it."""
    slug = slug.strip().lower()
    if not SLUG.fullmatch(slug):
        raise InputError("A study's short name has up to 60 letters, digits and hyphens.")
    if find_study(db, slug):
        raise InputError(f"The short name “{slug}” is taken.")
    return slug


def lock_study(db: Db, study_id: int) -> StudyRow:
    """Writers that touch several of a study's rows take this first, so none waits in a circle."""
    return db.get_one(
        StudyRow, study_id, with_for_update={"key_share": True}, populate_existing=True
    )
