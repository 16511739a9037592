"""The planning page: recovery and power for the study's own design."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field, ValidationError
from starlette.datastructures import FormData

from fisherbeads.api.planning_options import FEWEST_TO_RECOVER, MOST_TO_RECOVER, PowerOptions
from fisherbeads.errors import field_messages
from fisherbeads.tasks.contract.step import Settings, Step
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.forms import Form
from fisherbeads.web.dashboard.results.reports import report_context

router = APIRouter()


class RecoveryOptions(Settings):
    people: int = Field(
        200, ge=FEWEST_TO_RECOVER, le=MOST_TO_RECOVER, title="Simulated people for each model"
    )
    seed: int = Field(1, ge=0, le=2**32 - 1, title="Seed of the simulation")


@router.get("/planning")
def planning(
    visit: Member, kind: Literal["recover", "power"] = "recover", step: str = ""
) -> Response:
    model = RecoveryOptions if kind == "recover" else PowerOptions
    form, values, problems = Form(model), model().model_dump(), {}
    steps = {candidate.name: candidate for candidate in visit.content.steps if candidate.models()}
    context: dict[str, Any] = {"job": None}
    if step in steps:
        values = form.read(FormData(list(visit.request.query_params.multi_items())))
        try:
            options = model.model_validate(values).model_dump()
            request = {"step": step, "version": visit.study.version, "options": options}
            context = report_context(visit, kind, request, follows_data=False)
        except ValidationError as error:
            problems = field_messages(error)
    fields = form.fields(values, problems)
    offered = _choices(list(steps.values()))
    for field in fields.children:
        if field.name in offered:
            field.widget, field.help, field.choices = "select", "", offered[field.name]
    return visit.page("planning", kind=kind, steps=steps, chosen=step, fields=fields, **context)


def _choices(steps: list[Step]) -> dict[str, dict[str, str]]:
    """What the power form offers in place of free text."""
    models = [(step, model) for step in steps for model in step.models() if model.parameters]
    return {
        "model": {"": "The task's usual model"}
        | {m.name: f"{s.title}: {m.name}" for s, m in models},
        "parameter": {"": "The model's first"}
        | {p.name: f"{s.title}: {p.title.lower()}" for s, m in models for p in m.parameters},
    }
