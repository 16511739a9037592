"""The study builder's steps: their order, and each one's settings."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response

from fisherbeads.errors import InputError
from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import STEP_PRESETS
from fisherbeads.tasks.contract.step import Step
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.forms import Form
from fisherbeads.web.dashboard.setup.builder import edit, revised, save

router = APIRouter(prefix="/setup/steps")


@router.get("")
def list_steps(visit: Member) -> Response:
    taken = {step.task for step in visit.content.steps if not step.repeatable}
    presets = {
        key: title for key, (title, make) in STEP_PRESETS.items() if make().task not in taken
    }
    return visit.page("steps", presets=presets)


@router.post("")
def arrange_steps(visit: Member) -> Response:
    steps, here = list(visit.content.steps), f"{visit.home}/setup/steps"
    names = [step.name for step in steps]
    verb, _, name = visit.text("action").partition(" ")
    if verb == "add":
        steps.append(_new_step(visit.text("preset"), names))
        here += f"/{len(steps) - 1}"
    elif name in names:
        place = names.index(name)
        step = steps.pop(place)
        if verb != "remove":
            steps.insert(max(place - 1, 0) if verb == "raise" else place + 1, step)
    if not steps:
        raise InputError("A study needs a step. Add another before you remove this one.")
    balanced = [step.name for step in steps if step.name in visit.texts("counterbalance")]
    if len(balanced) > 4:
        raise InputError("Up to four steps can be counterbalanced, which makes 24 orders.")
    save(visit, revised(visit, steps=steps, counterbalance=balanced), "steps")
    return visit.go(here, "Added. Check its settings." if verb == "add" else "Saved.")


@router.api_route("/{place}", methods=["GET", "POST"])
def edit_step(visit: Member, place: Annotated[int, Path(ge=0)]) -> Response:
    steps = visit.content.steps
    if place >= len(steps):
        raise HTTPException(404)
    old = steps[place]

    def into_study(new: Step) -> Study:
        balanced = [new.name if name == old.name else name for name in visit.content.counterbalance]
        return revised(
            visit, steps=[*steps[:place], new, *steps[place + 1 :]], counterbalance=balanced
        )

    return edit(visit, "steps", Form(type(old)), old, into_study, step=old)


def _new_step(preset: str, taken: list[str]) -> Step:
    if preset not in STEP_PRESETS:
        raise InputError("Choose what to add.")
    step = STEP_PRESETS[preset][1]()
    names = (f"{step.name}{number if number > 1 else ''}" for number in range(1, len(taken) + 2))
    return step.model_copy(update={"name": next(name for name in names if name not in taken)})
