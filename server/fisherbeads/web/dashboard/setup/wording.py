"""One form with every word that a participant can read."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from fisherbeads.studies.definition import Study
from fisherbeads.studies.translation import Phrase, phrases, untranslated
from fisherbeads.tasks.contract.settings import Path
from fisherbeads.tasks.registry import TASKS
from fisherbeads.web.dashboard.access import Member, text_of
from fisherbeads.web.dashboard.forms import Field, Form, Problems, lines_of, name_of
from fisherbeads.web.dashboard.setup.editor import Editor, Values
from fisherbeads.web.dashboard.setup.saving import base_of

router = APIRouter()


class _WordingForm:
    def __init__(self, content: Study) -> None:
        self._content, self._language = content, Form(Study, ("language", "direction"))

    def read(self, sent: FormData) -> Values:
        values = self._content.model_dump() | self._language.read(sent)
        for phrase in phrases(self._content):
            text = text_of(sent, name_of(phrase.path)).replace("\r\n", "\n").strip()
            typed = text if isinstance(phrase.text, str) else lines_of(text)
            if name_of(phrase.path) in sent and typed != phrase.text:
                _at(values, phrase.path[:-1])[phrase.path[-1]] = typed
        return values

    def rearrange(self, values: Values, action: str) -> bool:
        return False

    def fields(self, values: Mapping[str, Any], problems: Problems) -> Field:
        """The language, then a section for the study's own words and one for each step's."""
        content, unplaced = self._content, _without_task_names(problems)
        english = {phrase.path for phrase in untranslated(content)}
        titles = ["Around the steps", *(f"{s.label()} ({s.name})" for s in content.steps)]
        sections = [Field(f"words{n}", "texts", title, "") for n, title in enumerate(titles)]
        for phrase in phrases(content):
            own = [path for path in unplaced if path[: len(phrase.path)] == phrase.path]
            field = _field(phrase, _at(values, phrase.path))
            field.problem = " ".join(f"{unplaced.pop(path)}." for path in own)
            field.untranslated = phrase.path in english
            place = int(phrase.path[1]) + 1 if phrase.path[0] == "steps" else 0
            sections[place].children.append(field)
        root = self._language.fields(values, unplaced)
        root.children += sections
        return root


class _WordingEditor(Editor):
    def values_in(self, content: Study) -> Values:
        self.form = _WordingForm(content)  # after a clash, the steps can be others
        return content.model_dump()


def _at(values: Any, path: Path) -> Any:
    return reduce(getitem, path, values)


def _without_task_names(problems: Problems) -> dict[Path, str]:
    """Pydantic puts a step's task into the path of its errors."""
    return {
        (*path[:2], *path[3:])
        if path[0] == "steps" and path[2:] and path[2] in TASKS
        else path: message
        for path, message in problems.items()
    }


def _field(phrase: Phrase, value: str | list[str]) -> Field:
    name = name_of(phrase.path)
    if isinstance(value, list):
        return Field(name, "lines", phrase.title, "", "\n".join(value or phrase.text), roomy=True)
    source = f"English: {phrase.english}" if phrase.english not in ("", value) else ""
    return Field(name, "paragraphs", phrase.title, source, value)


@router.api_route("/text/wording", methods=["GET", "POST"])
def edit_wording(visit: Member) -> Response:
    editor = _WordingEditor(visit, "wording", _WordingForm(base_of(visit)))
    return editor.respond(untranslated=len(untranslated(editor.base)))
