"""The study builder: its forms, and the same definition as a file."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, ValidationError

from fisherbeads import catalog
from fisherbeads.errors import InputError, field_messages, first_problem
from fisherbeads.studies import study_file
from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import Recruiting
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.forms import Form, Path

router = APIRouter(prefix="/setup")

_BASICS = (
    *("title", "contact", "consent", "debrief", "devices", "fullscreen"),
    "failed_checks",
)
_SECTIONS = {"basics": _BASICS, "wording": ("language", "direction", "texts")}


def revised(visit: StudyVisit, **changes: Any) -> Study:
    try:
        return visit.content.revised(**changes)
    except ValidationError as error:
        raise InputError(first_problem(error)) from error


def save(visit: StudyVisit, content: Study, what: str) -> None:
    with visit.database.write() as db:
        if catalog.lock_study(db, visit.study.id).version != visit.number("version"):
            raise InputError(
                "The study was changed in another window. Save again to overwrite that change."
            )
        catalog.edit_study(db, visit.study.id, content)
        visit.log(db, "edited the study", what)


def edit(
    visit: StudyVisit,
    section: str,
    form: Form,
    settings: BaseModel,
    into_study: Callable[[Any], Study],
    **context: Any,
) -> Response:
    """Show a form for some settings, or take it in. `into_study` puts them in their place."""
    values: dict[str, Any] = settings.model_dump()
    problems: Mapping[Path, str] = {}
    problem = None
    if visit.request.method == "POST":
        values |= form.read(visit.form)
        if not form.rearrange(values, visit.text("action")):
            try:
                save(visit, into_study(type(settings).model_validate(values)), section)
                return visit.go(visit.request.url.path, "Saved.")
            except ValidationError as error:
                problems, problem = field_messages(error), "Not saved yet: see the notes below."
            except InputError as error:
                problem = str(error)
    fields = form.fields(values, problems)
    context |= {"section": section, "fields": fields, "problem": problem}
    return visit.page("settings", 400 if problem else 200, **context)


@router.api_route("/recruiting", methods=["GET", "POST"])
def edit_recruiting(visit: Member) -> Response:
    def into_study(recruiting: Recruiting) -> Study:
        return revised(visit, recruiting=recruiting)

    return edit(visit, "recruiting", Form(Recruiting), visit.content.recruiting, into_study)


@router.get("/study.yaml")
def download_definition(visit: Member) -> Response:
    headers = {"content-disposition": f'attachment; filename="{visit.study.slug}.yaml"'}
    return Response(study_file.dump(visit.content), media_type="application/yaml", headers=headers)


@router.api_route("/file", methods=["GET", "POST"])
def edit_file(visit: Member) -> Response:
    if visit.request.method == "GET":
        return visit.page("study_file", text=study_file.dump(visit.content))
    source: str | bytes = "".join(visit.texts("text"))
    if visit.text("action") == "upload":
        source = visit.file().file.read(study_file.MAX_BYTES + 1)
    try:
        save(visit, study_file.load(source), "file")
    except InputError as error:
        text = source if isinstance(source, str) else source.decode("utf-8-sig", "replace")
        return visit.page("study_file", 400, text=text, problem=str(error))
    return visit.go(f"{visit.home}/setup/file", "Saved.")


@router.api_route("/text/{section}", methods=["GET", "POST"])
def edit_section(visit: Member, section: Literal["basics", "wording"]) -> Response:
    return edit(visit, section, Form(Study, _SECTIONS[section]), visit.content, lambda study: study)
