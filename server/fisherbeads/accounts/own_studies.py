"""The studies that a researcher can open."""

from fisherbeads.accounts.members import visible_studies
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import StudyRow, UserRow


def studies_of(db: Db, user: UserRow) -> list[StudyRow]:
    """The newest is first."""
    return list(db.scalars(visible_studies(user).order_by(StudyRow.id.desc())))


def study_of(db: Db, user: UserRow, slug: str) -> StudyRow | None:
    return db.scalar(visible_studies(user).where(StudyRow.slug == slug))
