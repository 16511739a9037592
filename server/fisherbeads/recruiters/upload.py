"""Check an uploaded table of people, and save it once the researcher has seen what it changes.

The file is sent again for each look and for the save, so nothing is stored before they agree.
"""

import hashlib
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fisherbeads import catalog
from fisherbeads.db import audit
from fisherbeads.db.engine import Database
from fisherbeads.db.tables import StudyRow
from fisherbeads.db.tokens import digest
from fisherbeads.errors import InputError, OptionName
from fisherbeads.files.people import ID_NAMES, People, event_column, find_ids, people_of, read_cells
from fisherbeads.files.variables import Kind
from fisherbeads.files.workbooks import sheet_names
from fisherbeads.people import variables
from fisherbeads.people.upload_plan import UploadPlan, variable_names
from fisherbeads.people.upload_records import Choices, Preview, Some
from fisherbeads.recruiters import submissions
from fisherbeads.recruiters.demographics import BOOKKEEPING, split_demographics
from fisherbeads.recruiters.prolific_api import Submission

# Short transactions with pauses between them, so that participants' saves are not held up.
_VALUES_PER_COMMIT, _SUBMISSIONS_PER_COMMIT, _PAUSE_S = 60_000, 500, 0.05


def upload_table(
    database: Database, study_id: int, path: Path, choices: Choices, agreed_to: str, who: str
) -> Preview:
    """Saves only if `agreed_to` is the fingerprint of this very preview."""
    preview = Preview(wave=choices.wave)
    try:
        table = _read(path, choices, preview)
        table, listed = split_demographics(table, preview.id_column)
        with database.read() as db:
            study = db.get_one(StudyRow, study_id)
            preview.wave = _wave(choices, bool(listed), catalog.current(db, study).recruiting.waves)
            people = _people(table, study, choices, preview)
            plan = UploadPlan(db, study, people, replace(choices, wave=preview.wave))
        _describe(preview, people, plan, listed)
        if not preview.problem and (plan.matched or listed):
            preview.fingerprint = _fingerprint(path, preview, plan)
        if agreed_to and agreed_to == preview.fingerprint:
            _save(database, study_id, path.name, preview, plan, listed, who)
    except InputError as error:
        preview.problem = error
    return preview


def _read(path: Path, choices: Choices, preview: Preview) -> pd.DataFrame:
    preview.sheets = sheet_names(path)
    hint = [*([choices.id_column] if choices.id_column else ID_NAMES), *BOOKKEEPING]
    table = read_cells(path, hint, choices.sheet, choices.encoding)
    preview.headings = list(table.columns)
    if events := event_column(table):
        preview.events = list(table[events].unique()[:100])
        table = table[table[events] == choices.event] if choices.event else table
    preview.id_column = find_ids(table, choices.id_column)
    return table


def _wave(choices: Choices, is_demographics: bool, waves: int) -> int:
    if choices.only_demographics and not is_demographics:
        raise InputError(
            "This file lists no submissions, so it is not Prolific's demographics file. "
            "Other tables go on the Groups page."
        )
    if is_demographics and not choices.wave and waves > 1:
        advice = "A demographics file belongs to one wave. Choose which under "
        raise InputError(advice, OptionName("wave"), ".")
    return choices.wave or int(is_demographics)


def _people(table: pd.DataFrame, study: StudyRow, choices: Choices, preview: Preview) -> People:
    """A stored column of words stays one, even if this file has only digits or “None” in it."""
    names = variable_names(list(table.columns), study.variables)
    stored = {heading: study.variables.get(name, "number") for heading, name in names.items()}
    kinds: dict[str, Kind] = {h: kind for h, kind in stored.items() if kind != "number"}
    kinds |= choices.kinds
    try:
        return people_of(table, preview.id_column, kinds)
    except InputError as error:
        preview.problem = error
        # The columns are shown all the same, so that another kind can be chosen.
        return people_of(
            table, preview.id_column, {h: k for h, k in kinds.items() if k != "number"}
        )


def _describe(preview: Preview, people: People, plan: UploadPlan, listed: list[Submission]) -> None:
    preview.rows, preview.matched = len(people.keys), len(plan.matched)
    preview.submissions, preview.notes, preview.columns = len(listed), people.notes, plan.columns
    preview.unknown, preview.absent = Some.of(plan.unknown), Some.of(plan.absent)
    preview.without_consent, preview.changes = Some.of(plan.without_consent), plan.changes
    preview.revoked = Some.of([found.participant_id for found in listed if found.consent_revoked])


def _fingerprint(path: Path, preview: Preview, plan: UploadPlan) -> str:
    """Of the file, its reading, and every stored value that it replaces."""
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    columns = [(one.variable, one.kind, one.stored_kind) for one in plan.columns]
    return digest(
        ascii(
            [
                content,
                preview.id_column,
                preview.wave,
                preview.rows,
                columns,
                plan.changes_hash.hexdigest(),
            ]
        )
    )


def _save(
    database: Database,
    study_id: int,
    name: str,
    preview: Preview,
    plan: UploadPlan,
    listed: list[Submission],
    who: str,
) -> None:
    kept = [column for column in plan.columns if column.kept]
    given = set().union(*plan.by_person.values())
    kinds = {column.variable: column.kind for column in kept if column.variable in given}
    # First, so that someone whom this file shows to have withdrawn gets no values.
    for start in range(0, len(listed), _SUBMISSIONS_PER_COMMIT):
        with database.write() as db:
            some = listed[start : start + _SUBMISSIONS_PER_COMMIT]
            submissions.store(db, study_id, preview.wave, some)
        time.sleep(_PAUSE_S)
    with database.write() as db:
        upload_id = variables.begin_upload(db, study_id, preview.wave, name, bool(listed))
    people, size = sorted(plan.by_person), _VALUES_PER_COMMIT // (len(kinds) + 20)
    for start in range(0, len(people), size):
        time.sleep(_PAUSE_S)
        with database.write() as db:
            batch = {person: plan.by_person[person] for person in people[start : start + size]}
            variables.add_values(db, upload_id, batch)
    with database.write() as db:
        variables.finish_upload(db, upload_id, kinds)
        variables.set_shared(db, study_id, {column.variable: column.shared for column in kept})
        audit.log(db, study_id, who, "uploaded a table", ", ".join(kinds))
    preview.saved = True
