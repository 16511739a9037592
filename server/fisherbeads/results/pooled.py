"""Empirical-Bayes estimates for a study's people, kept up to date in the background."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from itertools import product

from sqlalchemy import and_, delete, insert, or_, select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import JobRow, PooledRow, SessionRow, StudyRow, now
from fisherbeads.sessions.course import each_course
from fisherbeads.tasks.contract.step import Row

# Every newcomer shifts all estimates a little, so they wait for a pause in the arrivals.
QUIET = timedelta(seconds=20)
# Fewer people say too little about their population.
FEWEST = 5


def studies_due(db: Db) -> list[int]:
    anyone = select(SessionRow.id).where(SessionRow.study_id == StudyRow.id, SessionRow.included)
    outdated = and_(JobRow.state.in_(("done", "failed")), JobRow.revision < StudyRow.revision)
    return list(
        db.scalars(
            select(StudyRow.id)
            .outerjoin(JobRow, and_(JobRow.study_id == StudyRow.id, JobRow.kind == "pool"))
            .where(StudyRow.revised_at < now() - QUIET)
            .where(or_(and_(JobRow.id.is_(None), anyone.exists()), outdated))
        )
    )


def estimate(db: Db, study: StudyRow, progress: Callable[[float, str], None]) -> list[Row]:
    """Each wave is a cohort of its own. Only included people shape it, but all get estimates."""
    from fisherbeads.api.pooling import pool

    sessions = db.scalars(catalog.counted_sessions(study).order_by(SessionRow.id)).all()
    left_out = {session.id for session in sessions if not session.included}
    parts = [part for part in catalog.all_parts(db, study) if part.default_model()]
    waves = {session.wave for session in sessions if session.included}
    rows = []
    for (key, task), wave in product({(part.key, part.task) for part in parts}, waves):
        names = {part.name for part in parts if part.key == key}
        courses = each_course(db, [session for session in sessions if session.wave == wave], names)
        people = (
            (session.id, list(part.rows()))
            for session, course in courses
            for part in course.parts.values()
            if part.step.key == key and not part.pending()
        )
        table = pool(task, people, progress, excluded=left_out)
        estimates = defaultdict(list)
        for found in table.to_dict("records"):
            estimates[int(found.pop("participant"))].append(found)
        cohort = len(estimates.keys() - left_out)
        rows += [
            {"session_id": session.id, "step": step.name, "task": task, "cohort": cohort}
            | {"estimates": estimates[session.id]}
            for session in sessions
            for step in catalog.begun_with(db, session).steps
            if cohort >= FEWEST and step.key == key and session.id in estimates
        ]
    return rows


def store(db: Db, study_id: int, rows: list[Row]) -> None:
    mine = select(SessionRow.id).where(SessionRow.study_id == study_id)
    db.execute(delete(PooledRow).where(PooledRow.session_id.in_(mine)))
    # Someone may have withdrawn while the estimates were made.
    still_in = set(db.scalars(mine.where(SessionRow.withheld.is_(None))))
    if kept := [row for row in rows if row["session_id"] in still_in]:
        db.execute(insert(PooledRow), kept)
