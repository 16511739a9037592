"""Make a study from files of trials that were collected elsewhere."""

import re

from fastapi import APIRouter, Response
from pydantic import ValidationError

from fisherbeads.api.trial_files.options import ReadOptions
from fisherbeads.errors import InputError, field_messages
from fisherbeads.tasks.registry import TASKS
from fisherbeads.web.dashboard import apart
from fisherbeads.web.dashboard.access import Researcher, study_home
from fisherbeads.web.dashboard.forms import Form

router = APIRouter()


@router.api_route("/import", methods=["GET", "POST"])
async def import_study(visit: Researcher) -> Response:
    form, problems, problem = Form(ReadOptions), {}, None
    values = ReadOptions().model_dump()
    if visit.request.method == "POST":
        values |= form.read(visit.form)
        try:
            options = ReadOptions.model_validate(values)
            async with apart.uploaded_file(visit) as path:
                what = visit.text("slug"), visit.text("task"), path, options
                slug = await apart.run_apart(
                    apart.import_trials,
                    visit.services.settings,
                    *what,
                    visit.user.id,
                    visit.user.email,
                )
            return visit.go(f"{study_home(slug)}/people", "Imported. The fits are being computed.")
        except ValidationError as error:
            problems, problem = field_messages(error), "Not imported: see the notes below."
        except InputError as error:
            problem = _in_the_forms_words(str(error))
    tasks = {name: task.title for name, task in TASKS.items() if task.models()}
    fields = form.fields(values, problems)
    return visit.page(
        "import", 400 if problem else 200, tasks=tasks, fields=fields, problem=problem
    )


def _in_the_forms_words(message: str) -> str:
    """The reader's advice names the command's options."""
    for name, field in ReadOptions.model_fields.items():
        message = re.sub(rf"--{name.replace('_', '-')}(?![\w-])", f"“{field.title}” below", message)
    return message
