"""Who sees which study: its members, and administrators."""

from sqlalchemy import Select, delete, select, update

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import MemberRow, SessionRow, StudyRow, TabRow, UserRow
from fisherbeads.db.tables.studies import IMPORTING
from fisherbeads.db.tokens import new_token


def visible_studies(user: UserRow) -> Select[StudyRow]:
    studies = select(StudyRow).where(StudyRow.state != IMPORTING)
    return studies if user.admin else studies.join(MemberRow).where(MemberRow.user_id == user.id)


def studies_of(db: Db, user: UserRow) -> list[StudyRow]:
    """The newest is first."""
    return list(db.scalars(visible_studies(user).order_by(StudyRow.id.desc())))


def study_of(db: Db, user: UserRow, slug: str) -> StudyRow | None:
    return db.scalar(visible_studies(user).where(StudyRow.slug == slug))


def members_of(db: Db, study_id: int) -> list[UserRow]:
    theirs = select(UserRow).join(MemberRow).where(MemberRow.study_id == study_id)
    return list(db.scalars(theirs.order_by(UserRow.email)))


def set_member(db: Db, study_id: int, user: UserRow, member: bool) -> None:
    theirs = (MemberRow.study_id == study_id, MemberRow.user_id == user.id)
    was_member = db.scalar(delete(MemberRow).where(*theirs).returning(MemberRow.user_id))
    if member:
        db.add(MemberRow(study_id=study_id, user_id=user.id))
    elif was_member:
        end_previews(db, select(StudyRow).where(StudyRow.id == study_id))


def end_previews(db: Db, studies: Select[StudyRow]) -> None:
    """When someone loses these studies: a preview shows drafts and completion codes.

    The key in a preview link is the same for the whole team, so everyone gets a new one.
    """
    for study in db.scalars(studies.order_by(StudyRow.id)).all():
        catalog.lock_study(db, study.id).preview_key = new_token()
        previews = select(SessionRow.id).where(
            SessionRow.study_id == study.id,
            SessionRow.kind != "real",
            SessionRow.source != "visitor",
        )
        # The tabs stay, as the record of devices, under hashes that no token has.
        live = (TabRow.session_id.in_(previews), ~TabRow.token_hash.startswith("ended"))
        db.execute(update(TabRow).where(*live).values(token_hash="ended" + TabRow.token_hash))
