"""The form for one step's settings."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from fastapi import Path as InPath
from pydantic import ValidationError

from fisherbeads import catalog
from fisherbeads.errors import InputError, field_messages
from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import new_step
from fisherbeads.tasks.contract.settings import Path
from fisherbeads.tasks.contract.step import Step
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.forms import Form
from fisherbeads.web.dashboard.setup.editor import Editor, Values
from fisherbeads.web.dashboard.setup.saving import base_of

router = APIRouter(prefix="/setup/steps")


class _StepEditor(Editor):
    """It finds its step by id, wherever that has moved. One that is not in the study is added."""

    def __init__(self, visit: StudyVisit, step: Step) -> None:
        super().__init__(visit, "steps", Form(type(step)))
        self.step, self.name = step, step.name

    def values_in(self, content: Study) -> Values:
        own = (s for s in content.steps if (s.id == self.step.id if s.id else s.name == self.name))
        return next(own, self.step).model_dump()

    def study_with(self, values: Values) -> Study:
        new, steps = type(self.step).model_validate(values), list(self.base.steps)
        self.name = new.name
        place = next((n for n, step in enumerate(steps) if step.id == new.id), len(steps))
        renamed = {old.name: new.name for old in steps[place : place + 1]}
        steps[place : place + 1] = [new]
        balanced = [renamed.get(name, name) for name in self.base.counterbalance]
        try:
            return self.base.revised(steps=steps, counterbalance=balanced)
        except ValidationError as error:
            raise InputError(f"Not saved: {next(iter(field_messages(error).values()))}.") from error

    def on_form(self, path: Path) -> Path:
        return path[2:]

    def _place_in(self, content: Study) -> int:
        keys = [step.id if self.step.id else step.name for step in content.steps]
        own = self.step.id or self.name
        return keys.index(own) if own in keys else 0

    def address_in(self, content: Study) -> str:
        return f"{self.visit.home}/setup/steps/{self._place_in(content)}"

    def preview_of(self, content: Study) -> dict[str, str]:
        return {"step": content.steps[self._place_in(content)].name}


@router.api_route("/new", methods=["GET", "POST"])
def add_step(visit: Member, preset: str = "questionnaire") -> Response:
    step = new_step(preset, [step.name for step in base_of(visit).steps])
    step = step.model_copy(update={"only_for": visit.texts("only_for")})
    return _StepEditor(visit, step).respond(step=step)


@router.api_route("/{place}", methods=["GET", "POST"])
def edit_step(visit: Member, place: Annotated[int, InPath(ge=0)]) -> Response:
    steps = base_of(visit).steps
    found = steps[place : place + 1]
    if key := visit.text("step_id"):
        with visit.database.read() as db:
            removed = [step for old in catalog.history(db, visit.study) for step in old.steps]
        found = [step for step in [*steps, *reversed(removed)] if step.id == key]
    if not found:
        raise HTTPException(404)
    return _StepEditor(visit, found[0]).respond(step=found[0])
