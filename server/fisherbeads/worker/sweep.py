"""Find the work that is owed, whatever became of its delivery."""

import logging

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import UNAVAILABLE, Database, Db
from fisherbeads.db.queue import Queues
from fisherbeads.db.tables import JobRow, SessionRow, StudyRow
from fisherbeads.people.statuses import PRESENT
from fisherbeads.results import assess, pooled
from fisherbeads.sessions import lifecycle, places

log = logging.getLogger(__name__)

_DELIVERED_AT_ONCE = 100


def deliver_owed(database: Database, queues: Queues) -> None:
    """Refill each queue that has run dry. A job delivered twice is still claimed only once."""
    for lane, huey in queues.hueys.items():
        if huey.pending_count():
            continue
        owed = select(JobRow.key).where(jobs.ready(), JobRow.lane == lane)
        with database.read() as db:
            keys = db.scalars(owed.order_by(JobRow.id.desc()).limit(_DELIVERED_AT_ONCE)).all()
        for key in keys:
            queues.send(lane, key)


def find_new_work(database: Database) -> None:
    with database.read() as db:
        silent, unpooled, deserted = jobs.silent(db), pooled.studies_due(db), _deserted_studies(db)
    for job in silent:
        fail(database, job, "the worker died while doing it")
    for study_id in unpooled:
        with database.write() as db:
            jobs.owe(db, "pool", study_id, [{}])
    for study_id in deserted:
        with database.write() as db:
            study = catalog.lock_study(db, study_id)
            places.release_idle(db, study, catalog.current(db, study))


def fail(database: Database, job: JobRow, reason: str, final: bool = False) -> None:
    if job.claim is None:
        return
    with database.write() as db:
        catalog.lock_study(db, job.study_id)
        if job.kind == "assess":
            # Before the job, as a save takes them.
            lifecycle.lock_session(db, job.request["session"])
        if jobs.fail(db, job, reason, final) and job.kind == "assess":
            try:
                with db.begin_nested():
                    assess.give_up(db, job, reason)
            except UNAVAILABLE:
                raise
            except Exception:
                # What broke the job can break this too. The job itself still states the reason.
                log.exception("The failure of a session's job could not be stored with it")


def _deserted_studies(db: Db) -> list[int]:
    anyone = select(SessionRow.id).limit(1)
    present = anyone.where(SessionRow.study_id == StudyRow.id, SessionRow.status.in_(PRESENT))
    return [
        study.id
        for study in db.scalars(select(StudyRow).where(present.exists())).all()
        if db.scalar(anyone.where(*places.idle(study, catalog.current(db, study))))
    ]
