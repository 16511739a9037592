"""Accounts, and the one-time links that make them."""

import re
from datetime import timedelta

from argon2 import PasswordHasher
from sqlalchemy import delete, func, select

from fisherbeads.accounts import members
from fisherbeads.db import audit
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import InvitationRow, LoginRow, LoginTryRow, UserRow, now
from fisherbeads.db.tokens import digest, new_token
from fisherbeads.errors import InputError

# OWASP's Argon2id setting. The library's default takes 64 MB for each login under way.
HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
MIN_PASSWORD, MAX_PASSWORD = 10, 1_000
INVITATION_LIFE = timedelta(days=7)


def normalise(email: str) -> str:
    return email.strip().lower()


def hash_password(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password has from {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.")
    return HASHER.hash(password)


def find_user(db: Db, email: str) -> UserRow | None:
    return db.scalar(select(UserRow).where(UserRow.email == normalise(email)))


def require_user(db: Db, email: str) -> UserRow:
    if user := find_user(db, email):
        return user
    raise InputError(f"There is no account for {email}.")


def all_users(db: Db) -> list[UserRow]:
    return list(db.scalars(select(UserRow).order_by(UserRow.email)))


def any_user(db: Db) -> bool:
    return db.scalar(select(UserRow.id).limit(1)) is not None


def add_user(db: Db, email: str, password_hash: str, admin: bool) -> UserRow:
    email = normalise(email)
    if not re.fullmatch(r"[^@\s]{1,100}@[^@\s]{1,150}", email):
        raise InputError("That does not look like an e-mail address.")
    if find_user(db, email):
        raise InputError(f"{email} already has an account.")
    user = UserRow(email=email, password_hash=password_hash, admin=admin)
    db.add(user)
    db.flush()
    db.execute(delete(InvitationRow).where(InvitationRow.purpose == "first"))
    return user


def log_out_everywhere(db: Db, user: UserRow) -> None:
    db.execute(delete(LoginRow).where(LoginRow.user_id == user.id))


def set_password(db: Db, user: UserRow, password_hash: str) -> int:
    """Whoever knew the old password loses all that they made with it.

    Returns how many of the lab's one-time links that cancelled.
    """
    user.password_hash = password_hash
    db.execute(delete(LoginTryRow).where(LoginTryRow.email_hash == digest(user.email)))
    return _revoke(db, user)


def set_disabled(db: Db, user: UserRow, disabled: bool) -> int:
    """Returns how many of the lab's one-time links were cancelled with the account."""
    others = select(func.count()).where(UserRow.admin, ~UserRow.disabled, UserRow.id != user.id)
    if disabled and user.admin and not db.scalar(others):
        raise InputError("The last administrator cannot be disabled.")
    user.disabled = disabled
    return _revoke(db, user) if disabled else 0


def _revoke(db: Db, user: UserRow) -> int:
    user.api_token_hash = None
    log_out_everywhere(db, user)
    members.end_previews(db, members.visible_studies(user))
    db.execute(delete(InvitationRow).where(InvitationRow.user_id == user.id))
    # An administrator may have made any of the unused links, and kept it.
    return cancel_links(db, user.email) if user.admin else 0


def unused_links(db: Db) -> int:
    live = InvitationRow.created_at > now() - INVITATION_LIFE
    return db.scalar(select(func.count()).where(live)) or 0


def cancel_links(db: Db, who: str) -> int:
    if cancelled := unused_links(db):
        audit.log(db, None, who, "had the unused one-time links cancelled", str(cancelled))
    db.execute(delete(InvitationRow))
    return cancelled


def cancellation_notice(cancelled: int) -> str:
    if not cancelled:
        return ""
    links = "1 unused link" if cancelled == 1 else f"{cancelled:,} unused links"
    return f" This cancelled {links} for joining or for a new password. Make new ones under Lab."


def renew_api_token(user: UserRow) -> str:
    token = new_token()
    user.api_token_hash = digest(token)
    return token


def invite(db: Db, purpose: str, user_id: int | None = None) -> str:
    """The path of a new one-time link."""
    token = new_token()
    db.add(InvitationRow(token_hash=digest(token), purpose=purpose, user_id=user_id))
    return f"/join/{token}"


def find_invitation(db: Db, token: str) -> InvitationRow | None:
    invitation = db.get(InvitationRow, digest(token))
    return invitation if invitation and invitation.created_at > now() - INVITATION_LIFE else None


def invited_user(db: Db, invitation: InvitationRow) -> UserRow | None:
    """The account whose password the link sets, if it is such a link."""
    return db.get_one(UserRow, invitation.user_id) if invitation.user_id else None


def accept_invitation(db: Db, token: str, email: str, password_hash: str) -> UserRow:
    invitation = find_invitation(db, token)
    spend = delete(InvitationRow).where(InvitationRow.token_hash == digest(token))
    if invitation is None or db.scalar(spend.returning(InvitationRow.purpose)) is None:
        raise InputError("This link has been used, or has expired.")
    if (user := invited_user(db, invitation)) is None:
        return add_user(db, email, password_hash, admin=invitation.purpose in ("first", "admin"))
    set_password(db, user, password_hash)
    return user
