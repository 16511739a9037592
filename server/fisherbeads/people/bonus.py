"""The one bonus that a person gets in a wave. The last screen and the ledger both ask here."""

from collections.abc import Iterable

from sqlalchemy import select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import BonusRow, PersonRow, SessionRow
from fisherbeads.db.tables.payments import OWED


def amount_due(earned: Iterable[int], row: BonusRow | None) -> int:
    """The highest of their attempts' bonuses, unless one has been paid, or may have been."""
    return row.amount if row and row.state != OWED and row.amount else max(earned, default=0)


def due_after(db: Db, session: SessionRow) -> int:
    person = db.get_one(PersonRow, session.person_id)
    attempts = SessionRow.person_id == person.id, SessionRow.wave == session.wave
    earned = db.scalars(select(SessionRow.bonus).where(*attempts)).all()
    return amount_due(earned, db.get(BonusRow, (person.study_id, person.lookup, session.wave)))
