"""The one way in which a form of the study builder is shown, checked and saved."""

from collections.abc import Mapping
from typing import Any, Protocol

from fastapi import Response
from pydantic import ValidationError
from starlette.datastructures import FormData

from fisherbeads.errors import InputError, field_messages
from fisherbeads.sessions.links import study_link
from fisherbeads.studies.definition import Study
from fisherbeads.studies.identity import AmbiguousEdit
from fisherbeads.studies.slips import new_slips
from fisherbeads.tasks.contract.settings import Path
from fisherbeads.web.dashboard.access import StudyVisit
from fisherbeads.web.dashboard.forms import Field, Problems
from fisherbeads.web.dashboard.setup.saving import Clash, base_of, base_version, save

Values = dict[str, Any]
SEE_NOTES = "Not saved yet: see the notes below."
SEE_QUESTION = "Not saved yet: please answer the question below."


class Fields(Protocol):
    def read(self, sent: FormData) -> Values: ...
    def rearrange(self, values: Values, action: str) -> bool: ...
    def fields(self, values: Mapping[str, Any], problems: Problems) -> Field: ...


class Editor:
    """A form for some of the study's own settings. Subclasses edit other parts of it."""

    template = "settings"

    def __init__(self, visit: StudyVisit, section: str, form: Fields) -> None:
        self.visit, self.section, self.form = visit, section, form
        self.base = base_of(visit)

    def values_in(self, content: Study) -> Values:
        return content.model_dump()

    def study_with(self, values: Values) -> Study:
        """Raises ValidationError, with paths that start at the form."""
        return Study.model_validate(values)

    def on_form(self, path: Path) -> Path:
        """A path from the study, as one from the form."""
        return path

    def address_in(self, content: Study) -> str:
        return self.visit.request.url.path

    def preview_of(self, content: Study) -> dict[str, str]:
        return {}

    def respond(self, **context: Any) -> Response:
        visit, values = self.visit, self.values_in(self.base)
        context |= {"version": base_version(visit), "problem": None, "doubts": []}
        problems: Problems = {}
        if visit.request.method == "POST":
            values |= self.form.read(visit.form)
        if visit.request.method == "POST" and not self.form.rearrange(values, visit.text("action")):
            try:
                edited = self.study_with(values)
                found = new_slips(self.base, edited)
                problems = {self.on_form(path): advice for path, advice in found.items()}
                if not problems:
                    return self._saved(save(visit, edited, self.section))
            except ValidationError as error:
                problems = field_messages(error)
            except Clash as clash:
                values = self.values_in(clash.content)
                context |= {"version": clash.version, "problem": str(clash)}
            except AmbiguousEdit as ambiguous:
                context |= {"doubts": ambiguous.doubts, "problem": SEE_QUESTION}
            except InputError as error:
                context["problem"] = str(error)
        context |= {"problem": SEE_NOTES} if problems else {}
        fields = self.form.fields(values, problems)
        status = 400 if context["problem"] else 200
        return visit.page(self.template, status, section=self.section, fields=fields, **context)

    def _saved(self, content: Study) -> Response:
        study = self.visit.study
        if self.visit.text("action") == "preview":
            only = self.preview_of(content)
            return self.visit.go(study_link("", study.slug, 1, preview=study.preview_key, **only))
        return self.visit.go(self.address_in(content), "Saved.")
