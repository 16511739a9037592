"""Read a study only once its results are whole, and all follow the same rules."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import UNAVAILABLE, Database, Db
from fisherbeads.db.tables import JobRow, StudyRow
from fisherbeads.results import assess, outdated, pooled

log = logging.getLogger(__name__)

_POLL_S = 0.1


@contextmanager
def current_results(
    database: Database,
    study_id: int,
    progress: Callable[[float, str], None] = lambda *_: None,
    with_pooled: bool = False,
) -> Iterator[Db]:
    """One view of the data, after the results that are owed now have been computed.

    Whatever a running worker has not taken is computed here. People who finish meanwhile are not
    waited for, or a busy study would never be read. They show as not yet included.
    """
    while True:
        version = _catch_up(database, study_id, progress)
        if with_pooled:
            pool_if_behind(database, study_id, progress)
        with database.read() as db:
            # An edit meanwhile may have changed the rules once more.
            if db.get_one(StudyRow, study_id).version == version:
                yield db
                return


def pool_if_behind(
    database: Database, study_id: int, progress: Callable[[float, str], None]
) -> None:
    """Pooled estimates depend on who is included. The worker renews them only in a quiet moment."""
    with database.read() as db:
        study, job = db.get_one(StudyRow, study_id), jobs.find(db, "pool", study_id, {})
        if job and (job.state, job.revision) == ("done", study.revision):
            return
        revision, rows = study.revision, pooled.estimate(db, study, progress)
    with database.write() as db:
        catalog.lock_study(db, study_id)
        pooled.store(db, study_id, rows)
        jobs.owe(db, "pool", study_id, [{}])
        if done := jobs.claim(db, jobs.job_key("pool", study_id, {})):
            done.revision = revision
            jobs.finish(db, done)


def _catch_up(database: Database, study_id: int, progress: Callable[[float, str], None]) -> int:
    """Returns the version of the study that the results then follow."""
    with database.read() as db:
        stale = outdated.sessions_of(db, study_id)
    if stale:
        with database.write() as db:
            jobs.owe_results(db, study_id, stale)
    unfinished = select(JobRow.key).where(jobs.results_owed(study_id))
    with database.read() as db:
        version = db.get_one(StudyRow, study_id).version
        waiting = db.scalars(unfinished.order_by(JobRow.id)).all()
    total = len(waiting)
    while waiting:
        for done, key in enumerate(waiting, total - len(waiting)):
            progress(done / total, f"Computing results: {done:,} of {total:,} sessions")
            _compute(database, key)
        with database.read() as db:
            left, silent = set(db.scalars(unfinished)), jobs.silent(db)
        for job in silent:
            assess.fail(database, job, jobs.WORKER_DIED)
        if waiting := [key for key in waiting if key in left]:
            time.sleep(_POLL_S)
    return version


def _compute(database: Database, key: str) -> None:
    with database.write() as db:
        job = jobs.claim(db, key)
    if job is None:
        return
    try:
        assess.assess_session(database, job)
    except UNAVAILABLE:
        raise
    except Exception as error:
        log.exception("A session's results could not be computed")
        assess.fail(database, job, str(error))
