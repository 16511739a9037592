"""Make a study from files of trials that were collected elsewhere."""

from fastapi import APIRouter, Response

from fisherbeads.api.trial_files.options import options_for
from fisherbeads.errors import InputError
from fisherbeads.tasks.registry import TASKS
from fisherbeads.web.dashboard import apart
from fisherbeads.web.dashboard.access import Researcher, study_home
from fisherbeads.web.dashboard.forms import Form

router = APIRouter()


@router.api_route("/import", methods=["GET", "POST"])
async def import_study(visit: Researcher) -> Response:
    columns = tuple(column for task in TASKS.values() for column in task.file_columns)
    kind, problem = options_for(columns), None
    form, defaults = Form(kind), kind().model_dump()
    values = dict(defaults)
    if visit.request.method == "POST":
        values |= form.read(visit.form)
        options = {
            name: value for name, value in values.items() if value and value != defaults[name]
        }
        try:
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
        except InputError as error:
            problem = error.worded(lambda name: f"“{kind.model_fields[name].title}” below")
    tasks = {name: task.title for name, task in TASKS.items() if task.models()}
    fields = form.fields(values, {})
    return visit.page(
        "import", 400 if problem else 200, tasks=tasks, fields=fields, problem=problem
    )
