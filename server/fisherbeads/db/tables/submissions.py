"""What Prolific has reported about submissions."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import Base, part_of

AWAITING, RETURNED, REJECTED = "AWAITING REVIEW", "RETURNED", "REJECTED"
TIMED_OUT, SCREENED_OUT, PROCESSING = "TIMED-OUT", "SCREENED OUT", "PROCESSING"
APPROVED = ("APPROVED", "PARTIALLY APPROVED")
# Prolific sends someone else in their stead.
REPLACED = (RETURNED, REJECTED, TIMED_OUT, SCREENED_OUT)
# Nothing is left for the researcher to decide.
SETTLED = (*APPROVED, RETURNED, REJECTED, SCREENED_OUT)


class SubmissionRow(Base):
    """It holds ids only as salted hashes, so the record of who was paid outlives an erasure."""

    __tablename__ = "submissions"

    study_id: Mapped[int] = part_of("studies", primary_key=True)
    person_lookup: Mapped[str] = mapped_column(primary_key=True)
    lookup: Mapped[str] = mapped_column(primary_key=True)
    wave: Mapped[int]
    recruiter_study_id: Mapped[str | None]
    status: Mapped[str]
    entered_code: Mapped[str | None]
    # Consent was revoked for the "person", or only for this "submission" by returning it.
    revoked: Mapped[str | None]
    completed_at: Mapped[datetime | None]
    return_asked_at: Mapped[datetime | None]
    listed_at: Mapped[datetime]
