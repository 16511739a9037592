"""What a researcher can set: the base class, and the kinds of text."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise ValueError("A short name has up to 40 letters, digits or _, and starts with a letter")
    return name


Name = Annotated[str, AfterValidator(_name)]
Line = Annotated[str, Field(max_length=2_000)]
Paragraphs = Annotated[str, Field(max_length=50_000, json_schema_extra={"widget": "paragraphs"})]
# Where a setting is, such as ("items", 2, "options").
Path = tuple[int | str, ...]


class Settings(BaseModel):
    """Part of a study definition. Titles and descriptions become the study builder's form."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        validate_default=True,
        field_title_generator=lambda name, _: name.replace("_", " ").capitalize(),
    )

    def slips(self) -> Iterator[tuple[Path, str]]:
        """Settings that work, but cannot be what was meant, each with advice.

        They keep a form from being saved and a study from opening. Unlike a validator's errors,
        they never keep a stored study from loading.
        """
        return iter(())


def matching(pattern: str, advice: str) -> Any:
    """The validator of a text with a fixed form. Unlike `pattern=`, it says what to do."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def wording(defaults: Mapping[str, str]) -> Any:
    """The validator of a `texts` field: the defaults, with the researcher's replacements."""

    def fill(given: dict[str, str]) -> dict[str, str]:
        if unknown := sorted(given.keys() - defaults.keys()):
            raise ValueError(f"There is no text called {unknown[0]!r}")
        return {key: given.get(key) or text for key, text in defaults.items()}

    return AfterValidator(fill)


class Question(Settings):
    """One question of a comprehension check."""

    text: Line = Field(min_length=1, title="Question")
    options: list[Line] = Field(min_length=2, max_length=10, title="Answers, one per line")
    correct: int = Field(
        1, ge=1, title="Number of the right answer", json_schema_extra={"numbers_of": "options"}
    )

    @model_validator(mode="after")
    def _correct_exists(self) -> Self:
        if self.correct > len(self.options):
            raise ValueError(f"The right answer must be from 1 to {len(self.options)}")
        return self
