"""The ledger of what we asked Prolific to do. Each row is written before its request is sent.

Their keys allow one approval and one bonus for a person in a wave. They hold no recruiter id.
"""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import Base, now, part_of

# A bonus is closed once Prolific has taken it on (paid), or on a researcher's word (settled).
OWED, PAID, SETTLED_BY_HAND = "owed", "paid", "settled"
CLOSED = (PAID, SETTLED_BY_HAND)
# In every other state nobody knows whether it was paid. The state says why.
SENT, COPIED, RESTORED, FOUND, REOPENED = "sent", "copied", "restored", "found", "reopened"


class ApprovalRow(Base):
    __tablename__ = "approvals"

    study_id: Mapped[int] = part_of("studies", primary_key=True)
    person_lookup: Mapped[str] = mapped_column(primary_key=True)
    wave: Mapped[int] = mapped_column(primary_key=True)
    submission: Mapped[str | None]  # its salted hash
    # We sent nothing: a researcher said that it was settled on Prolific.
    by_hand: Mapped[bool] = mapped_column(default=False)
    at: Mapped[datetime] = mapped_column(default=now)


class BonusRow(Base):
    """A bonus that was earned and has no row here is owed."""

    __tablename__ = "bonuses"

    study_id: Mapped[int] = part_of("studies", primary_key=True)
    person_lookup: Mapped[str] = mapped_column(primary_key=True)
    wave: Mapped[int] = mapped_column(primary_key=True)
    state: Mapped[str]
    amount: Mapped[int]
    # The batch that Prolific prepared with this bonus in it, and that batch's sum.
    batch: Mapped[str | None]
    batch_amount: Mapped[int | None]
    who: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)


class ProlificDraftRow(Base):
    __tablename__ = "prolific_drafts"

    study_id: Mapped[int] = part_of("studies", primary_key=True)
    wave: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[str]
    prolific_id: Mapped[str | None]  # None while the outcome is unknown
    at: Mapped[datetime] = mapped_column(default=now)
