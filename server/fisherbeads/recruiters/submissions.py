"""Keep what Prolific reports about each submission."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, delete, select
from sqlalchemy.orm import aliased

from fisherbeads import catalog
from fisherbeads.db import audit, jobs
from fisherbeads.db.engine import Database, Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow, StudyRow, SubmissionRow, now
from fisherbeads.db.tables.submissions import AWAITING, REJECTED, REPLACED, RETURNED
from fisherbeads.people import consent, erasure, identities
from fisherbeads.people.history import histories
from fisherbeads.recruiters.prolific_api import Prolific, ProlificError, Submission


def in_wave(study_id: int, wave: int) -> tuple[ColumnElement[bool], ...]:
    return SubmissionRow.study_id == study_id, SubmissionRow.wave == wave


def with_ids(study_id: int, wave: int) -> Select[Any]:
    """A wave's submissions, each with its two ids. An id that was erased is None."""
    person, own = aliased(IdentityRow), aliased(IdentityRow)
    ids = person.value.label("participant_id"), own.value.label("submission_id")
    return (
        select(SubmissionRow.__table__, *ids)
        .outerjoin(
            person, and_(person.study_id == study_id, person.lookup == SubmissionRow.person_lookup)
        )
        .outerjoin(own, and_(own.study_id == study_id, own.lookup == SubmissionRow.lookup))
        .where(*in_wave(study_id, wave))
    )


def spelled_alike(status: str) -> str:
    status = status.strip().upper().replace("_", " ")
    return "TIMED-OUT" if status == "TIMED OUT" else status


def prolific_study_ids(db: Db, study_id: int, wave: int) -> list[str]:
    """Those that real participants' links or earlier listings named. A quota study has several."""
    ours = (SessionRow.study_id == study_id, SessionRow.wave == wave, SessionRow.kind == "real")
    named = select(SessionRow.recruiter_study_id).where(*ours, SessionRow.consented_at.is_not(None))
    listed = select(SubmissionRow.recruiter_study_id).where(*in_wave(study_id, wave))
    return sorted(filter(None, db.scalars(named.union(listed))))


def store(
    db: Db, study_id: int, wave: int, submissions: Iterable[Submission], known_only: bool = False
) -> None:
    study = catalog.lock_study(db, study_id)
    theirs = db.scalars(select(SubmissionRow).where(SubmissionRow.study_id == study_id))
    stored = {(row.person_lookup, row.lookup): row for row in theirs}
    arrivals = select(PersonRow.lookup, SessionRow.submission, SessionRow.wave).join(SessionRow)
    arrivals = arrivals.where(PersonRow.study_id == study_id).order_by(SessionRow.wave.desc())
    # A link tells the wave for certain. A list may have been read under the wrong one.
    wave_of = {(person, own): came_in for person, own, came_in in db.execute(arrivals)}
    known = {person for person, _ in (*stored, *wave_of)}
    ids: dict[str, str | None] = {}
    touched, rejudged = set(), set()
    for found in submissions:
        person = identities.lookup_of(study, found.participant_id)
        if known_only and person not in known:
            continue
        key = person, identities.submission_lookup(study, found.submission_id or "")
        if (row := stored.get(key)) is None:
            row = stored[key] = SubmissionRow(
                study_id=study_id, person_lookup=person, lookup=key[1]
            )
            db.add(row)
        status = spelled_alike(found.status)
        if (row.status == REJECTED) != (status == REJECTED):
            rejudged.add(person)
        row.wave, row.status, row.listed_at = wave_of.get(key, wave), status, now()
        row.entered_code = found.entered_code
        row.recruiter_study_id = found.study_id or row.recruiter_study_id
        # No later list takes a revocation back: it may be an older one.
        if found.consent_revoked and row.revoked != "person":
            row.revoked = "submission" if status == RETURNED else "person"
        ids |= dict(zip(key, (found.participant_id, found.submission_id), strict=True))
        touched.add(person)
    identities.remember_all(db, study, {lookup: value for lookup, value in ids.items() if value})
    _apply(db, study, touched, rejudged)


def _apply(db: Db, study: StudyRow, people: set[str], rejudged: set[str]) -> None:
    """Draw the consequences for these people's sessions. `rejudged` need their flags again."""
    for history in histories(db, study.id, people):
        consent.review(db, history)
        if not all(session.consented_at and not session.erased for session in history.sessions):
            erasure.forget_unneeded(db, history)
        if history.person.lookup in rejudged:
            jobs.owe_results(db, study.id, [s.id for s in history.sessions if s.consented_at])


def forget(db: Db, study_id: int, wave: int) -> None:
    """Undo every listing of this wave, such as another study's file."""
    study = catalog.lock_study(db, study_id)
    gone = delete(SubmissionRow).where(*in_wave(study_id, wave))
    people = set(db.scalars(gone.returning(SubmissionRow.person_lookup)))
    in_use = (
        select(column).where(table.study_id == study_id, column.is_not(None))
        for table, column in (
            (PersonRow, PersonRow.lookup),
            (SessionRow, SessionRow.submission),
            (SubmissionRow, SubmissionRow.person_lookup),
            (SubmissionRow, SubmissionRow.lookup),
        )
    )
    unused = (IdentityRow.lookup.not_in(lookups) for lookups in in_use)
    db.execute(delete(IdentityRow).where(IdentityRow.study_id == study_id, *unused))
    _apply(db, study, people, people)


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
        ours = [row for row in db.execute(with_ids(study_id, wave)) if row.submission_id in wanted]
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
        lookups = {row.person_lookup for row in ours if row.submission_id in awaiting}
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
