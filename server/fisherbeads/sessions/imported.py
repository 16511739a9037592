"""A study made from another lab's file of trials."""

from pathlib import Path

from fisherbeads import catalog
from fisherbeads.api.trial_files.options import ReadOptions
from fisherbeads.api.trial_files.reader import Person, read_people
from fisherbeads.db import audit
from fisherbeads.db.engine import Database, Db
from fisherbeads.db.tables import StudyRow
from fisherbeads.errors import InputError
from fisherbeads.people import identities
from fisherbeads.sessions.ready_made import add_answered
from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import Recruiting
from fisherbeads.tasks.contract.step import Row

# Short transactions, so that a running study's saves are not held up.
_PEOPLE_PER_COMMIT = 10


def import_study(
    database: Database,
    slug: str,
    task: str,
    path: Path,
    options: ReadOptions,
    user_id: int,
    who: str,
) -> str:
    step, found = read_people(task, path, options)
    visits = {(p.participant.strip().casefold(), p.wave, p.attempt) for p in found}
    if len(visits) < len(found):
        raise InputError("Two visits have the same id, wave and attempt, letter case aside.")
    waves = min(max(person.wave for person in found), 100)
    recruiting = Recruiting(recruiter="personal", waves=waves)
    content = Study(title=f"Imported: {slug}", steps=[step], recruiting=recruiting)
    with database.write() as db:
        study = catalog.add_study(db, slug, content, user_id)
        study.state = "closed"
        audit.log(db, study.id, who, "imported the study", f"{len(found)} sessions")
    try:
        for start in range(0, len(found), _PEOPLE_PER_COMMIT):
            with database.write() as db:
                for person in found[start : start + _PEOPLE_PER_COMMIT]:
                    _add(db, study, step.name, person)
    except Exception:
        with database.write() as db:
            catalog.delete_study(db, study.id)
        raise
    return study.slug


def _add(db: Db, study: StudyRow, step: str, visit: Person) -> None:
    lookup = identities.lookup_of(study, visit.participant)
    person = identities.find_person(db, study, lookup) or identities.add_person(db, study, lookup)
    identities.identity_of(db, study, lookup, visit.wave, visit.participant)
    # The rows say what was shown. One more planned trial marks a task as unfinished.
    plan: list[Row] = [{}] * (len(visit.rows) + (not visit.finished))
    add_answered(
        db,
        study,
        person,
        {step: plan},
        {step: dict(enumerate(visit.rows))},
        kind="real",
        source="import",
        wave=visit.wave,
        attempt=visit.attempt,
        seed=0,
        step_order=step,
    )
