"""Keep what Prolific reports about each submission."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, delete, func, select, update

from fisherbeads import catalog
from fisherbeads.db import audit, jobs
from fisherbeads.db.engine import Database, Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow, now
from fisherbeads.people import identities
from fisherbeads.recruiters.prolific_api import Prolific, ProlificError, Submission

AWAITING = "AWAITING REVIEW"
# Prolific sends someone else in their stead.
REPLACED = ("RETURNED", "TIMED-OUT", "REJECTED")


def in_wave(study_id: int, wave: int) -> tuple[ColumnElement[bool], ...]:
    return IdentityRow.study_id == study_id, IdentityRow.wave == wave


def spelled_alike(status: str) -> str:
    status = status.strip().upper().replace("_", " ")
    return "TIMED-OUT" if status == "TIMED OUT" else status


def prolific_study_ids(db: Db, study_id: int, wave: int) -> list[str]:
    """Those that real participants' links or earlier listings named. A quota study has several."""
    previews = (
        select(PersonRow.lookup)
        .join(SessionRow)
        .where(SessionRow.study_id == study_id, SessionRow.kind != "real")
    )
    named = select(IdentityRow.recruiter_study_id).where(
        *in_wave(study_id, wave), IdentityRow.lookup.not_in(previews)
    )
    return sorted(filter(None, db.scalars(named.distinct())))


def store(
    db: Db, study_id: int, wave: int, submissions: Iterable[Submission], known_only: bool = False
) -> None:
    study = catalog.lock_study(db, study_id)
    known_ids = {
        i.lookup: i for i in db.scalars(select(IdentityRow).where(*in_wave(study_id, wave)))
    }
    theirs = select(SessionRow, PersonRow.lookup).join(PersonRow)
    sessions = db.execute(
        theirs.where(SessionRow.study_id == study_id, SessionRow.wave == wave)
    ).all()
    erased = {lookup for _, lookup in sessions} - {lookup for s, lookup in sessions if not s.erased}
    was_revoked = {lookup for lookup, identity in known_ids.items() if identity.consent_revoked}
    for found in sorted(submissions, key=liveliness):
        lookup = identities.lookup_of(study, found.participant_id)
        if lookup not in known_ids:
            if known_only:
                continue
            known_ids[lookup] = identities.identity_of(
                db, study, lookup, wave, found.participant_id
            )
        identity = known_ids[lookup]
        identity.status, identity.entered_code = spelled_alike(found.status), found.entered_code
        identity.submission_id = found.submission_id or identity.submission_id
        identity.recruiter_study_id = found.study_id or identity.recruiter_study_id
        identity.synced_at = now()
        if found.consent_revoked is not None:
            identity.consent_revoked = found.consent_revoked
    for session, lookup in sessions:
        if known := known_ids.get(lookup):
            session.returned = known.status in REPLACED
            if known.consent_revoked != (lookup in was_revoked):
                jobs.owe_results(db, study_id, [session.id])
    db.flush()
    # An erased person's id is kept only while their submission needs a decision.
    for lookup in erased & known_ids.keys():
        if known_ids[lookup].status != AWAITING:
            db.delete(known_ids[lookup])


def forget(db: Db, study_id: int, wave: int) -> None:
    """Undo every listing of this wave, such as another study's file."""
    catalog.lock_study(db, study_id)
    ours = select(PersonRow.lookup).where(PersonRow.study_id == study_id)
    erased = ours.join(SessionRow).where(SessionRow.wave == wave).group_by(PersonRow.lookup)
    erased = erased.having(func.count().filter(~SessionRow.erased) == 0)
    strangers = IdentityRow.lookup.not_in(ours) | IdentityRow.lookup.in_(erased)
    db.execute(delete(IdentityRow).where(*in_wave(study_id, wave), strangers))
    unlisted = dict.fromkeys(("submission_id", "status", "entered_code", "synced_at"))
    db.execute(update(IdentityRow).where(*in_wave(study_id, wave)).values(unlisted))
    theirs = (SessionRow.study_id == study_id, SessionRow.wave == wave)
    db.execute(update(SessionRow).where(*theirs).values(returned=False))


def liveliness(submission: Submission) -> tuple[bool, bool]:
    """Of one person's submissions, the last in this order is the one that matters."""
    status = spelled_alike(submission.status)
    return status not in REPLACED, status == AWAITING


def sync(
    database: Database,
    prolific: Prolific,
    study_id: int,
    wave: int,
    prolific_ids: Sequence[str],
    known_only: bool = False,
) -> list[Submission]:
    """Nothing is stored unless every page could be read."""
    listed = [found for prolific_id in prolific_ids for found in prolific.submissions(prolific_id)]
    with database.write() as db:
        store(db, study_id, wave, listed, known_only)
    return listed


def approve(
    database: Database, prolific: Prolific, study_id: int, wave: int, wanted: set[str], who: str
) -> dict[str, str]:
    """Approve those of the wanted submissions that await review. Returns each one's true status."""
    with database.read() as db:
        theirs = select(IdentityRow).where(*in_wave(study_id, wave))
        ours = [identity for identity in db.scalars(theirs) if identity.submission_id in wanted]
    prolific_ids = sorted({i.recruiter_study_id for i in ours if i.recruiter_study_id})

    def statuses() -> dict[str, str]:
        listed = sync(database, prolific, study_id, wave, prolific_ids, known_only=True)
        listing = {found.submission_id: spelled_alike(found.status) for found in listed}
        return {
            i.submission_id: listing.get(i.submission_id, "NOT LISTED")
            for i in ours
            if i.submission_id
        }

    awaiting = [submission for submission, status in statuses().items() if status == AWAITING]
    if awaiting:
        lookups = {identity.lookup for identity in ours if identity.submission_id in awaiting}
        with database.write() as db:
            named = db.execute(
                select(PersonRow.lookup, PersonRow.pseudonym).where(PersonRow.study_id == study_id)
            )
            names = " ".join(pseudonym for lookup, pseudonym in named if lookup in lookups)
            audit.log(db, study_id, who, "asked Prolific to approve", f"{len(awaiting)}: {names}")
        prolific.approve(awaiting)
    try:
        return statuses()
    except ProlificError as error:
        raise ProlificError(
            f"The approvals were sent, but could not be read back. {error}"
        ) from error
