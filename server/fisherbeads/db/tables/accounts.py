"""Researchers, their logins and their log."""

from datetime import datetime

from sqlalchemy import (
    ForeignKey,
)
from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import Base, now, part_of


class UserRow(Base):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    api_token_hash: Mapped[str | None] = mapped_column(unique=True)
    admin: Mapped[bool]
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)


class LoginRow(Base):
    __tablename__ = "logins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = part_of("users", index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class LoginTryRow(Base):
    """A login that has not succeeded."""

    __tablename__ = "login_tries"

    id: Mapped[int] = mapped_column(primary_key=True)
    email_hash: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime] = mapped_column(default=now)


class InvitationRow(Base):
    """A one-time link that makes an account or, with `user_id`, sets a new password."""

    __tablename__ = "invitations"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    purpose: Mapped[str]  # first, admin, member or password
    user_id: Mapped[int | None] = part_of("users")
    created_at: Mapped[datetime] = mapped_column(default=now)


class MemberRow(Base):
    __tablename__ = "members"

    study_id: Mapped[int] = part_of("studies", primary_key=True)
    user_id: Mapped[int] = part_of("users", primary_key=True)


class AuditRow(Base):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[int | None] = mapped_column(
        ForeignKey("studies.id", ondelete="SET NULL"), index=True
    )
    who: Mapped[str]
    action: Mapped[str]
    detail: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)
