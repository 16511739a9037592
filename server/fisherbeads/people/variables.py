"""Uploaded groups and covariates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PersonRow, SessionRow, StudyRow, VariablesRow
from fisherbeads.errors import InputError
from fisherbeads.people.identities import lookup_of

EVERY_WAVE = 0
MAX_VARIABLES = 500


def people_with_data(db: Db, study_id: int) -> list[PersonRow]:
    """Those who can have variables: nobody whose data were erased."""
    arrived = select(SessionRow.person_id).where(SessionRow.study_id == study_id)
    invited = PersonRow.link_key.is_not(None) & PersonRow.id.not_in(arrived)
    known = PersonRow.id.in_(arrived.where(~SessionRow.erased)) | invited
    return list(db.scalars(select(PersonRow).where(PersonRow.study_id == study_id, known)))


def stored(db: Db, study_id: int) -> dict[tuple[int, int], VariablesRow]:
    rows = db.scalars(select(VariablesRow).join(PersonRow).where(PersonRow.study_id == study_id))
    return {(row.person_id, row.wave): row for row in rows}


def values_by_name(db: Db, study_id: int) -> dict[str, Counter[Any]]:
    """How often each value of each variable occurs."""
    counts: dict[str, Counter[Any]] = defaultdict(Counter)
    theirs = select(VariablesRow.content).join(PersonRow).where(PersonRow.study_id == study_id)
    for content in db.connection().scalars(theirs):
        for name, value in content.items():
            if value is not None:
                counts[name][value] += 1
    return counts


def match(db: Db, study: StudyRow, ids: Iterable[str]) -> tuple[dict[str, int], list[str]]:
    """The person for each known recruiter id or pseudonym, and who finished but is absent."""
    known = people_with_data(db, study.id)
    by_key = {
        key: person.id for person in known for key in (person.lookup, person.pseudonym.casefold())
    }
    matched = {
        given: person_id
        for given in ids
        if (person_id := by_key.get(lookup_of(study, given)) or by_key.get(given.casefold()))
    }
    finished = catalog.counted_sessions(study).where(SessionRow.status == "completed")
    absent = set(db.scalars(finished.with_only_columns(SessionRow.person_id))) - {*matched.values()}
    return matched, sorted(person.pseudonym for person in known if person.id in absent)


def for_session(
    rows: Mapping[tuple[int, int], VariablesRow], session: SessionRow
) -> dict[str, Any]:
    found = (rows.get((session.person_id, wave)) for wave in (EVERY_WAVE, session.wave))
    return {name: value for row in found if row for name, value in row.content.items()}


def save(
    db: Db,
    study_id: int,
    wave: int,
    kinds: Mapping[str, str],
    by_person: Mapping[int, Mapping[str, Any]],
) -> None:
    """Add variables, or replace their values for these people. Others keep theirs."""
    study = catalog.lock_study(db, study_id)
    # A column without values says nothing about its kind. It can only empty a stored one.
    filled = {name for values in by_person.values() for name in values if values[name] is not None}
    kinds = {
        name: kind if name in filled else study.variables[name]
        for name, kind in kinds.items()
        if name in filled or name in study.variables
    }
    for name, kind in kinds.items():
        if (study.variables.get(name, kind) == "number") != (kind == "number"):
            was = "numbers" if study.variables[name] == "number" else "words"
            raise InputError(f"“{name}” was saved before as {was}. Remove it first, or rename it.")
    study.variables = study.variables | {
        name: kind for name, kind in kinds.items() if study.variables.get(name) != "text"
    }
    if len(study.variables) > MAX_VARIABLES:
        raise InputError(f"A study can hold {MAX_VARIABLES} uploaded variables.")
    rows = stored(db, study_id)
    in_wave = select(SessionRow.person_id).where(
        SessionRow.study_id == study_id, SessionRow.wave == wave
    )
    erased = {*db.scalars(in_wave)} - {*db.scalars(in_wave.where(~SessionRow.erased))}
    for person in people_with_data(db, study_id):
        if person.id in by_person and person.id not in erased:
            row = rows.get((person.id, wave)) or VariablesRow(
                person_id=person.id, wave=wave, content={}
            )
            row.content = row.content | {name: by_person[person.id].get(name) for name in kinds}
            db.add(row)
    jobs.note_change(db, study_id)


def remove(db: Db, study_id: int, name: str) -> None:
    study = catalog.lock_study(db, study_id)
    study.variables = {kept: kind for kept, kind in study.variables.items() if kept != name}
    for row in stored(db, study_id).values():
        row.content = {kept: value for kept, value in row.content.items() if kept != name}
    jobs.drop_reports(db, study_id)
