"""Every word of a study that a participant can read, and which of them are still English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter

from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import STEP_PRESETS, from_preset
from fisherbeads.studies.recruiting import Recruiting
from fisherbeads.tasks.contract.settings import Path, Settings
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep

_PLACEHOLDER = re.compile(r"\{[^{}\n]*}")


@dataclass(frozen=True)
class Phrase:
    path: Path
    title: str
    text: str | list[str]  # a list has one line for each item or answer
    english: str = ""  # the default, for one of the `texts`

    @property
    def lines(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text

    def unknown_placeholders(self) -> list[str]:
        known = _PLACEHOLDER.findall(self.english)
        found = _PLACEHOLDER.findall(self.lines[0]) if self.english else []
        return [placeholder for placeholder in found if placeholder not in known]

    def placeholder_advice(self) -> str:
        known = ", ".join(dict.fromkeys(_PLACEHOLDER.findall(self.english)))
        wanted = f"Keep {known} in English" if known else "Nothing is filled in here"
        return f"People would see {self.unknown_placeholders()[0]} as it stands. {wanted}"


def phrases(settings: Settings, path: Path = (), within: str = "") -> Iterator[Phrase]:
    for name, field in type(settings).model_fields.items():
        value, title = getattr(settings, name), field.title or name
        if name == "texts":
            for key, english in _default_texts(type(settings)).items():
                label = key.replace("_", " ").capitalize()
                yield Phrase((*path, name, key), label, value[key], english)
        elif name in _prose_fields(type(settings)):
            if isinstance(settings, QuestionnaireStep) and name == "options":
                value = value or settings.default_answers()
            if value:
                yield Phrase((*path, name), within + title, value)
        elif isinstance(value, Settings) and not isinstance(value, Recruiting):
            yield from phrases(value, (*path, name), within)
        elif isinstance(value, list):
            for place, block in enumerate(value):
                if isinstance(block, Settings):
                    lead = "" if name == "steps" else f"{title} {place + 1}: "
                    yield from phrases(block, (*path, name, place), lead)


def untranslated(study: Study) -> list[Phrase]:
    """Nothing, for a study in English."""
    if study.language.partition("-")[0].lower() == "en":
        return []
    return [
        phrase
        for phrase in phrases(study)
        if (phrase.text == phrase.english if phrase.english else _is_ours(phrase))
    ]


def _is_ours(phrase: Phrase) -> bool:
    """Most of its lines, since a word such as No is the same in other languages."""
    return 2 * sum(line in _our_english() for line in phrase.lines) > len(phrase.lines)


@cache
def _our_english() -> set[str]:
    ours = [from_preset("both"), QuestionnaireStep(wording=["-"])]
    ours += [make() for _, make in STEP_PRESETS.values()]
    found = (phrase for settings in ours for phrase in phrases(settings) if not phrase.english)
    return {line for phrase in found for line in phrase.lines if any(map(str.isalpha, line))}


@cache
def _default_texts(model: type[Settings]) -> dict[str, str]:
    texts: dict[str, str] = TypeAdapter(
        model.model_fields["texts"].rebuild_annotation()
    ).validate_python({})
    return texts


@cache
def _prose_fields(model: type[Settings]) -> set[str]:
    """Those that take sentences: a Line, Paragraphs, or a list of lines."""
    fields = model.model_json_schema()["properties"].items()
    return {name for name, field in fields if field.get("items", field).get("maxLength", 0) > 1_000}
