"""The planning page: recovery and power for the study's own design, and efficient designs."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field, ValidationError
from starlette.datastructures import FormData

from fisherbeads.api.design.options import StudyDesignOptions
from fisherbeads.api.planning_options import FEWEST_TO_RECOVER, MOST_TO_RECOVER, StudyPowerOptions
from fisherbeads.db import planning_runs
from fisherbeads.errors import InputError, field_messages
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.designing import designing
from fisherbeads.tasks.contract.step import Settings, Step
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.forms import Form, Problems
from fisherbeads.web.dashboard.results import design
from fisherbeads.web.dashboard.results.reports import KEPT_REPORTS, report_context

router = APIRouter()
router.include_router(design.router)


class RecoveryOptions(Settings):
    people: int = Field(
        200, ge=FEWEST_TO_RECOVER, le=MOST_TO_RECOVER, title="Simulated people for each model"
    )
    seed: int = Field(1, ge=0, le=2**32 - 1, title="Seed of the simulation")


_OPTIONS: dict[str, type[Settings]] = {
    "recover": RecoveryOptions,
    "power": StudyPowerOptions,
    "design": StudyDesignOptions,
}


@router.get("/planning")
def planning(
    visit: Member,
    kind: Literal["recover", "power", "design"] = "recover",
    task: str = "",
    step: str = "",
    run: str = "",
) -> Response:
    """`task` chooses the form's step, the form sends `step` to start a run, and `run` shows one."""
    if step in _steps(visit):
        return _start(visit, kind, step)
    if not run:
        return _page(visit, kind, task, {})
    with visit.database.read() as db:
        found = [job for job in planning_runs.all_runs(db, visit.study.id) if job.key == run]
    if not found:
        return _page(visit, kind, task, {}, problem="That run was cancelled or removed.")
    job = found[0]
    context = report_context(visit, job.kind, job.request, follows_data=False)
    if job.kind == "design" and context["report"]:
        context["standing"] = design.standing(visit, job, context["report"])
    options = job.request["options"] | {"pilot": "pilot" in job.request}
    return _page(visit, job.kind, job.request["step"], options, **context)


@router.post("/planning/remove")
def remove_run(visit: Member) -> Response:
    with visit.database.write() as db:
        planning_runs.remove(db, visit.study.id, visit.text("run"))
    return visit.go(f"{visit.home}/planning", "The run is gone.")


def _steps(visit: StudyVisit) -> dict[str, Step]:
    return {step.name: step for step in visit.content.steps if step.models()}


def _models(step: Step) -> list[Model]:
    return sorted(step.models(), key=lambda model: model.name != step.default_model())


def _targets(step: Step) -> dict[str, str]:
    """Each parameter with its model, so that no impossible pair can be chosen."""
    return {
        f"{model.name}:{parameter.name}": f"{model.name}: {parameter.title}"
        for model in _models(step)
        for parameter in model.parameters
    }


def _start(visit: StudyVisit, kind: str, step: str) -> Response:
    sent = FormData(list(visit.request.query_params.multi_items()))
    values = Form(_OPTIONS[kind]).read(sent)
    if ":" in values.get("parameter", ""):
        values["model"], _, values["parameter"] = values["parameter"].rpartition(":")
    try:
        options = _OPTIONS[kind].model_validate(values).model_dump()
    except ValidationError as error:
        return _page(visit, kind, step, values, field_messages(error))
    request = {"step": step, "version": visit.study.version, "options": options}
    if options.pop("pilot", False):
        # By the study's revision, so that more people make it another run.
        request["pilot"] = visit.study.revision
    job = report_context(visit, kind, request, follows_data=False)["job"]
    # To an address of its own, so that a reload does not start a cancelled run again.
    return visit.go(f"{visit.home}/planning?run={job.key}")


def _page(
    visit: StudyVisit,
    kind: str,
    step: str,
    given: dict[str, Any],
    problems: Problems | None = None,
    **context: Any,
) -> Response:
    steps = _steps(visit)
    chosen = step if step in steps else next(iter(steps), "")
    values = _OPTIONS[kind].model_construct().model_dump()
    if kind == "design" and chosen:
        try:
            values["trials"] = designing(steps[chosen]).USUAL_TRIALS
        except InputError as error:
            context["impossible"] = str(error)
    values |= given
    # For power, the model is chosen with the parameter.
    shown = [name for name in _OPTIONS[kind].model_fields if (kind, name) != ("power", "model")]
    fields = Form(_OPTIONS[kind], shown).fields(values, problems or {})
    for field in fields.children:
        if field.name == "parameter" and chosen:
            field.widget, field.help, field.choices = "select", "", _targets(steps[chosen])
            field.value = f"{values['model']}:{values['parameter']}"
        elif field.name == "model" and chosen:
            models = (model for model in _models(steps[chosen]) if model.belief_parameters)
            field.widget, field.help = "select", "The model whose parameters you will analyse."
            field.choices = {model.name: f"{model.name}: {model.title}" for model in models}
    with visit.database.read() as db:
        runs = planning_runs.all_runs(db, visit.study.id)
    context = {"job": None, "runs": runs, "kept": KEPT_REPORTS} | context
    return visit.page("planning", kind=kind, steps=steps, chosen=chosen, fields=fields, **context)
