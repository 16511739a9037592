"""The study builder's forms for the study as a whole."""

from fastapi import APIRouter, Response

from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import Recruiting
from fisherbeads.tasks.contract.settings import Path
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.forms import Form
from fisherbeads.web.dashboard.setup import as_file, step_list, versions, wording
from fisherbeads.web.dashboard.setup.editor import Editor, Values

router = APIRouter(prefix="/setup")
for _pages in (as_file, step_list, versions, wording):
    router.include_router(_pages.router)

_BASICS = (
    *("title", "contact", "consent", "debrief", "devices", "fullscreen"),
    *("failed_checks", "currency"),
)


class _RecruitingEditor(Editor):
    def values_in(self, content: Study) -> Values:
        return content.recruiting.model_dump()

    def study_with(self, values: Values) -> Study:
        recruiting = Recruiting.model_validate(values).with_suitable_codes(self.base.recruiting)
        return self.base.revised(recruiting=recruiting)

    def on_form(self, path: Path) -> Path:
        return path[1:]


@router.api_route("/text/basics", methods=["GET", "POST"])
def edit_basics(visit: Member) -> Response:
    return Editor(visit, "basics", Form(Study, _BASICS)).respond()


@router.api_route("/recruiting", methods=["GET", "POST"])
def edit_recruiting(visit: Member) -> Response:
    return _RecruitingEditor(visit, "recruiting", Form(Recruiting)).respond()
