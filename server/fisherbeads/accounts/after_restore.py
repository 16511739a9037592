"""A restore brings back data, but nobody's access."""

from sqlalchemy import delete, select, update

from fisherbeads.accounts import members, users
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import InvitationRow, LoginRow, StudyRow, UserRow


def end_credentials(db: Db) -> None:
    """Any of them may have been revoked since the backup."""
    db.execute(delete(LoginRow))
    db.execute(delete(InvitationRow))
    db.execute(update(UserRow).values(api_token_hash=None))
    members.end_previews(db, select(StudyRow))


def keep_access_changes(replaced: Db, restored: Db) -> None:
    """Newer passwords stay, and whoever was disabled or removed from a study stays out."""
    for current in users.all_users(replaced):
        if user := users.find_user(restored, current.email):
            user.password_hash = current.password_hash
            user.disabled |= current.disabled
    # The salt tells a study from another with the same short name.
    by_salt = {study.salt: study.id for study in replaced.scalars(select(StudyRow))}
    for study in restored.scalars(select(StudyRow).where(StudyRow.salt.in_(by_salt))).all():
        staying = {user.email for user in members.members_of(replaced, by_salt[study.salt])}
        for user in members.members_of(restored, study.id):
            if user.email not in staying:
                members.set_member(restored, study.id, user, False)
