"""Make a study from files of trials that were collected elsewhere."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Response

from fisherbeads.api.trial_files.options import UNITS, options_for
from fisherbeads.db.engine import Database
from fisherbeads.errors import InputError, OptionName, all_of
from fisherbeads.files.variables import KINDS
from fisherbeads.sessions.import_records import ImportChoices, ImportPreview
from fisherbeads.tasks.registry import TASKS
from fisherbeads.web.dashboard.access import Researcher, Visit, study_home
from fisherbeads.web.dashboard.uploads import chosen_files, go_on, ticks, with_database_apart

router = APIRouter()
_MOST_WAVES = 100


@dataclass(frozen=True)
class OptionField:
    name: str
    title: str
    help: str
    value: str
    choices: Mapping[str, str]
    usual: bool  # shown before "More options" is opened
    blamed: bool  # a problem names it


@router.get("/import")
def choose_files(visit: Researcher) -> Response:
    return _page(visit, ImportChoices(next(iter(_tasks())), ""), None)


@router.post("/import")
async def import_study(visit: Researcher) -> Response:
    """The button Import sends the fingerprint of what the page showed."""
    choices, agreed_to = _choices(visit), visit.text("save")
    try:
        async with chosen_files(visit) as paths:
            asked = paths, choices, agreed_to, visit.user.id, visit.user.email
            preview = await with_database_apart(visit, _import, *asked)
    except InputError as error:
        preview = ImportPreview([error])
    if preview.imported:
        people = f"{study_home(choices.slug)}/people"
        return go_on(visit, people, "Imported. The fits are being computed.")
    if agreed_to and not preview.problems:
        preview.problems.append(InputError("Not imported: the reading has changed. Look again."))
    return await to_thread.run_sync(_page, visit, choices, preview)


def _import(database: Database, paths: list[Path], *asked: Any) -> ImportPreview:
    from fisherbeads.sessions.import_preview import import_files

    return import_files(database, paths, *asked)


def _tasks() -> dict[str, str]:
    return {name: task.title for name, task in TASKS.items() if task.file_columns and task.models()}


def _choices(visit: Visit) -> ImportChoices:
    if (task := visit.text("task")) not in _tasks():
        raise InputError("Choose a task.")
    options: dict[str, Any] = {}
    for name, field in options_for(tuple(TASKS[task].file_columns)).model_fields.items():
        if text := visit.text(name):
            lines = [line for line in text.splitlines() if line.strip()]
            options[name] = lines if isinstance(field.default, list) else text
    waves = {
        label: visit.number(f"wave.{at}", 1, _MOST_WAVES)
        for at, label in enumerate(visit.texts("label"))
    }
    kinds, keep, _ = ticks(visit)
    return ImportChoices(
        task, visit.text("slug").lower() or _slug(visit), options, waves, kinds, keep
    )


def _slug(visit: Visit) -> str:
    """A short name from the first file's."""
    name = Path(getattr(next(iter(visit.form.getlist("file")), None), "filename", "") or "").stem
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-") or "imported"


def _page(visit: Visit, choices: ImportChoices, preview: ImportPreview | None) -> Response:
    error = all_of(preview.problems if preview else [])
    fields = {field.name: field for field in _fields(choices, error)}
    problem = error.worded(lambda name: f"“{fields[name].title}”")
    return visit.page(
        "import",
        400 if problem else 200,
        tasks=_tasks(),
        kinds=KINDS,
        choices=choices,
        preview=preview,
        fields=list(fields.values()),
        problems=problem.split("\n") if problem else [],
    )


def _fields(choices: ImportChoices, error: InputError) -> Iterator[OptionField]:
    columns = TASKS[choices.task].file_columns
    usual = {"participant_column"} | {column.option for column in columns if column.is_required}
    usual |= {option.name for one in columns for option in (one.scale, one.constant) if option}
    blamed = {part for part in error.args if isinstance(part, OptionName)}
    for name, field in options_for(tuple(columns)).model_fields.items():
        value = choices.options.get(name, field.default or "")
        yield OptionField(
            name,
            str(field.title),
            str(field.description),
            "\n".join(value) if isinstance(value, list) else value,
            UNITS if name == "rt_unit" else {},
            name in usual,
            name in blamed,
        )
