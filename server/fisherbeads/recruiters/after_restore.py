"""A restore must not make anything payable a second time."""

from sqlalchemy import func, literal, or_, select, update

from fisherbeads.db import audit
from fisherbeads.db.engine import Db, upsert
from fisherbeads.db.tables import (
    ApprovalRow,
    BonusRow,
    PersonRow,
    ProlificDraftRow,
    SessionRow,
    StudyRow,
    now,
)
from fisherbeads.db.tables.payments import CLOSED, RESTORED


def keep_ledger(replaced: Db, restored: Db) -> None:
    """Carry over what was sent to Prolific since the backup, also for people who came since."""
    # The salt tells a study from another with the same short name.
    study_ids = dict(restored.execute(select(StudyRow.salt, StudyRow.id)).all())
    for table in (ApprovalRow, BonusRow, ProlificDraftRow):
        rows = select(StudyRow.salt, table.__table__).join_from(table, StudyRow)
        for found in replaced.execute(rows.where(StudyRow.salt.in_(study_ids))).mappings():
            values = {name: value for name, value in found.items() if name != "salt"}
            insert = upsert(restored, table.__table__).values(
                values | {"study_id": study_ids[found["salt"]]}
            )
            del values["study_id"]
            restored.execute(
                insert.on_conflict_do_update(
                    index_elements=table.__table__.primary_key,
                    set_=values,
                    # The backup can be the newer of the two.
                    where=BonusRow.state.not_in(CLOSED)
                    if table is BonusRow
                    else table.at < found["at"],
                )
            )


def doubt_bonuses(db: Db) -> None:
    """A bonus that a backup has as unpaid may have been paid since.

    So may that of someone who was still under way, and who can now finish a second time.
    """
    unknown = {"state": RESTORED, "who": audit.COMMAND_LINE, "at": now()}
    still_open = BonusRow.state.not_in(CLOSED)
    db.execute(update(BonusRow).where(still_open).values(unknown | {"batch": None}))
    person_in_wave = SessionRow.study_id, PersonRow.lookup, SessionRow.wave
    earners = (
        select(*person_in_wave, func.max(SessionRow.bonus), *map(literal, unknown.values()))
        .join_from(SessionRow, PersonRow)
        .where(SessionRow.kind == "real", or_(SessionRow.bonus > 0, SessionRow.ended_at.is_(None)))
        .group_by(*person_in_wave)
    )
    columns = ["study_id", "person_lookup", "wave", "amount", *unknown]
    db.execute(
        upsert(db, BonusRow.__table__).from_select(columns, earners).on_conflict_do_nothing()
    )
