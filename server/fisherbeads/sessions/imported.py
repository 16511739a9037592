"""A study made from another lab's file of trials."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fisherbeads import catalog
from fisherbeads.api.trial_files.reader import Visit, read_trials
from fisherbeads.api.trial_files.rows import rows_of
from fisherbeads.api.trial_files.waves import number_visits, suggested_waves
from fisherbeads.db import audit
from fisherbeads.db.engine import Database, Db
from fisherbeads.db.tables import StudyRow
from fisherbeads.errors import InputError
from fisherbeads.people import identities
from fisherbeads.sessions.ready_made import add_answered
from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import Recruiting
from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.step import Row, Step

# Short transactions, so that a running study's saves are not held up.
_PEOPLE_PER_COMMIT = 10
MOST_ROWS = 500_000


def import_study(
    database: Database,
    slug: str,
    task: str,
    path: Path,
    options: Mapping[str, Any],
    user_id: int,
    who: str,
) -> str:
    default, science = modelled(task)
    visits = read_trials(default, path, options).visits
    sizes = [len(visit.trials[science.answer_column]) for visit in visits]
    if sum(sizes) > MOST_ROWS:
        raise InputError(f"An import takes up to {MOST_ROWS:,} rows. `fisherbeads fit` takes more.")
    step = science.step_like(visits[sizes.index(max(sizes))].trials)
    found = list(zip(visits, number_visits(visits, suggested_waves(visits)), strict=True))
    waves = max(wave for _, (wave, _) in found)
    recruiting = Recruiting(recruiter="personal", waves=waves)
    content = Study(title=f"Imported: {slug}", steps=[step], recruiting=recruiting)
    with database.write() as db:
        study = catalog.add_study(db, slug, content, user_id)
        study.state = "closed"
        audit.log(db, study.id, who, "imported the study", f"{len(found)} sessions")
    try:
        for start in range(0, len(found), _PEOPLE_PER_COMMIT):
            with database.write() as db:
                for visit, numbers in found[start : start + _PEOPLE_PER_COMMIT]:
                    _add(db, study, step, visit, *numbers)
    except Exception:
        with database.write() as db:
            catalog.delete_study(db, study.id)
        raise
    return study.slug


def _add(db: Db, study: StudyRow, step: Step, visit: Visit, wave: int, attempt: int) -> None:
    participant = str(visit.identity["participant"])
    rows = rows_of(visit.trials, step.file_columns)
    lookup = identities.lookup_of(study, participant)
    person = identities.find_person(db, study, lookup) or identities.add_person(db, study, lookup)
    identities.remember(db, study, lookup, participant)
    # The rows say what was shown. One more planned trial marks a task as unfinished.
    plan: list[Row] = [{}] * (len(rows) + (not visit.finished))
    add_answered(
        db,
        study,
        person,
        {step.name: plan},
        {step.name: dict(enumerate(rows))},
        kind="real",
        source="import",
        wave=wave,
        attempt=attempt,
        seed=0,
        step_order=step.name,
    )
