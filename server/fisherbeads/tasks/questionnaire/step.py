"""A questionnaire's settings, pages and answers. A page is a trial."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from fisherbeads.tasks.contract.markdown import to_html
from fisherbeads.tasks.contract.settings import Path
from fisherbeads.tasks.contract.step import (
    Answer,
    Answers,
    EarlyOutcome,
    Line,
    Name,
    Paragraphs,
    Row,
    Step,
    wording,
)
from fisherbeads.tasks.questionnaire.instruments import INSTRUMENTS, Instrument
from fisherbeads.tasks.questionnaire.item import (
    ONE_PER_LINE,
    VALUES_HELP,
    Item,
    OptionValue,
    Position,
    Value,
    is_several,
)
from fisherbeads.tasks.questionnaire.judging import judged_layout
from fisherbeads.tasks.questionnaire.layout import Layout, lay_out
from fisherbeads.tasks.questionnaire.wording import TEXTS

AGREEMENT = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
_NUMBERING = re.compile(r"^\(?(\d+)(?:[.):]\s+|\t\s*)")
_SHOWN = {"name", "text", "kind", "options", "required", "minimum", "maximum"}
# Made here because the class has a field that is also called `wording`.
_DEFAULT_TEXTS = wording(TEXTS)


def _wrapped_line(lines: list[str]) -> str | None:
    """Advice, if a line among numbered ones has no number."""
    numbers = [int(found[1]) for line in lines if (found := _NUMBERING.match(line))]
    if len(numbers) < 2 or numbers != list(range(1, len(numbers) + 1)):
        return None
    advice = (
        f"Line {place} (“{line[:40]}”) has no number, and would become an item. "
        "Join it to the line above, or remove it"
        for place, line in enumerate(lines, 1)
        if not _NUMBERING.match(line)
    )
    return next(advice, None)


class PageAnswer(Answer):
    values: dict[str, Value]


class QuestionnaireStep(Step):
    title = "Questionnaire"
    answer_type = PageAnswer
    free_text = frozenset({"text"})
    columns: ClassVar = {
        "page": "The page that held the item, from 1",
        "item": "The item's short name. Pasted items are item1, item2, ...",
        "response": "The chosen answer's value (yes is 1, no is 2), or the typed number",
        "label": "The chosen answer in words",
        "text": "The typed text",
        "points": "What the answer adds to a score, after any reversal",
        "rt_ms": "Milliseconds spent on the whole page",
    }

    task: Literal["questionnaire"] = "questionnaire"
    name: Name = Field("questions", title="Short name", description="Scores are named after it.")
    heading: Line = Field("Some questions about you", title="Heading")
    introduction: Paragraphs = Field("", title="Introduction", description="Markdown works here.")
    instrument: Literal["custom", "AQ-50", "PDI-21", "SPQ-74"] = Field(
        "custom", title="Scoring", description="A published scale brings its own scoring."
    )
    wording: list[Line] = Field(
        [],
        max_length=500,
        title="Pasted items",
        description="One per line, in the published order. Leading numbers are removed.",
    )
    options: list[Line] = Field(
        [],
        max_length=20,
        title="Answers to the pasted items, one per line",
        description="Leave empty for the usual ones. For AQ-50, agreement comes first; "
        "for yes/no scales, yes does.",
    )
    option_values: list[OptionValue] = Field(
        [],
        title="Custom only: what each answer counts as",
        json_schema_extra={"only_if": ["instrument", "custom"]},
        description=VALUES_HELP,
    )
    rating_wording: list[Line] = Field(
        [],
        title="PDI-21 only: the three ratings that a yes opens",
        json_schema_extra={"only_if": ["instrument", "PDI-21"]},
        description="One per line: distress, preoccupation, conviction. Say what 1 and 5 mean.",
    )
    reversed: list[Position] = Field(
        [],
        title="Custom only: numbers of reversed pasted items",
        json_schema_extra={"only_if": ["instrument", "custom"], "numbers_of": "wording"},
    )
    subscales: dict[Name, list[Position]] = Field(
        {},
        title="Custom only: subscales of the pasted items",
        json_schema_extra={"only_if": ["instrument", "custom"]},
        description="One per line, such as  worry: 1 3 5",
    )
    page_size: int = Field(10, ge=1, le=100, title="Items on a page")
    items: list[Item] = Field(
        [],
        max_length=200,
        title="Further items",
        description="Single questions, attention checks and screening questions. Without pasted "
        "items, the Likert ones among these make up the total.",
    )
    texts: Annotated[dict[str, Paragraphs], _DEFAULT_TEXTS] = Field({}, title="Wording")
    # Both are worked out when the study is saved. An item that is not listed has its name as id.
    item_ids: SkipJsonSchema[dict[str, str]] = Field({})
    dropped_checks: SkipJsonSchema[dict[str, Item]] = Field({})

    @field_validator("wording")
    @classmethod
    def _count_pasted(cls, lines: list[str], info: ValidationInfo) -> list[str]:
        lines = [line for line in lines if line]
        numbers = [int(found[1]) for line in lines if (found := _NUMBERING.match(line))]
        if len(numbers) == len(lines):
            for place, number in enumerate(numbers, 1):
                if number != place:
                    raise ValueError(f"Line {place} is numbered {number}: check the order")
            lines = [_NUMBERING.sub("", line) for line in lines]
        published = INSTRUMENTS.get(info.data.get("instrument", ""))
        if published and lines and len(lines) != published.length:
            raise ValueError(
                f"{info.data['instrument']} has {published.length} items, but {len(lines)} were "
                f"pasted. {_wrapped_line(lines) or 'Each item needs one line of its own'}"
            )
        return lines

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.instrument != "custom" and (self.reversed or self.subscales or self.option_values):
            raise ValueError(f"{self.instrument} has its own values, reversed items and subscales")
        scale = self._scale
        named = [*self.reversed, *(n for numbers in self.subscales.values() for n in numbers)]
        if max(named, default=0) > len(self.wording):
            raise ValueError(f"There is no pasted item {max(named)}")
        expected = 2 if scale.kind == "yes_no" else len(scale.points)
        if self.options and expected and len(self.options) != expected:
            raise ValueError(f"{self.instrument} has {expected} answers to each item")
        if len(self.rating_wording) not in (0, len(scale.ratings)):
            raise ValueError(f"This scale has {len(scale.ratings)} ratings after a yes")
        _ = self.layout
        return self

    @property
    def _scale(self) -> Instrument:
        return INSTRUMENTS.get(self.instrument) or Instrument(
            f"questionnaire “{self.heading}”",
            len(self.wording),
            "likert",
            subscales={name: tuple(numbers) for name, numbers in self.subscales.items()},
            options=AGREEMENT,
            reversed=frozenset(self.reversed),
        )

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self, self._scale)

    def item_id(self, name: str) -> str:
        return self.item_ids.get(name, name)

    def default_answers(self) -> list[str]:
        """The English answers that items get while `options` is empty, if any item does."""
        plain = any(item.kind == "likert" and not item.options for item in self.items)
        used = self.wording or plain or self.instrument != "custom"
        return list(self._scale.options) if used else []

    def usual_answers(self) -> list[str]:
        """The answers of an item that has none of its own."""
        return self.options or list(self._scale.options) or [self.texts["yes"], self.texts["no"]]

    def slips(self) -> Iterator[tuple[Path, str]]:
        if wrapped := _wrapped_line(self.wording):
            yield ("wording",), wrapped
        if is_several(self.options) or (len(self.options) == 1 and self.wording):
            yield ("options",), ONE_PER_LINE

    def label(self) -> str:
        return self.title if self.instrument == "custom" else self.instrument

    def notes(self) -> list[str]:
        return [
            f"“{item.text}” {effect}: {'; '.join(item.options[number - 1] for number in numbers)}."
            for item in self.layout.items.values()
            for effect, numbers in (
                ("passes on", item.passing),
                ("screens out on", item.screen_out),
            )
            if numbers
        ]

    def missing(self) -> list[str]:
        if self.instrument == "custom":
            return [] if self.layout.items else [f"Add items to the questionnaire “{self.name}”."]
        if not self.wording:
            return [f"Paste the {self._scale.length} items of {self.instrument}."]
        if self._scale.ratings and not self.rating_wording:
            return [f"Paste the wording of the three {self.instrument} ratings."]
        return []

    def length(self) -> int:
        return len(self.layout.pages)

    def plan(self, random: Random) -> list[Row]:
        return [{"page": page} for page in range(1, self.length() + 1)]

    def for_browser(self) -> Row:
        shown = self.model_dump(include={"task", "name", "heading", "texts"})
        return shown | {"introduction_html": to_html(self.introduction)}

    def _with_rules_of(self, newest: Self) -> Self:
        if newest.missing():
            return self  # emptied on the way to being pasted again
        judged = self.model_copy()
        judged.layout = judged_layout(self, newest)
        return judged

    def rules(self) -> object:
        return self.item_ids, self.layout.items, self.layout.scales, self.layout.points

    def for_sharing(self) -> Self:
        """A published scale's wording is not ours to pass on."""
        unworded: Row = {} if self.instrument == "custom" else {"wording": [], "rating_wording": []}
        return self.model_copy(update=unworded | {"dropped_checks": {}})

    def plan_for_browser(self, plan: list[Row]) -> list[Row]:
        return [
            {
                "gate": any(item.screens for item in page),
                "items": [
                    item.model_dump(include=_SHOWN)
                    | {
                        "follows": item.follows
                        and {"item": item.follows, "option": item.follows_option}
                    }
                    for item in page
                ],
            }
            for page in self.layout.pages
        ]

    def accept(self, index: int, answer: Row) -> Row:
        page = PageAnswer.model_validate(answer)
        values: dict[str, Value] = {}
        for item in self.layout.pages[index]:
            if not item.is_open(values):
                continue
            value = page.values.get(item.name)
            if value is None and item.required:
                raise ValueError(f"{item.name} must be answered")
            if value is not None and not item.allows(value):
                raise ValueError(f"That is no answer to {item.name}")
            values[item.name] = value
        return {"rt_ms": page.rt_ms, "values": values}

    def _answered(self, answers: Answers) -> Iterator[tuple[Item, Value]]:
        for answer in answers.values():
            for name, value in answer["values"].items():
                yield self.layout.items[name], value

    def early_outcome(self, answers: Answers) -> EarlyOutcome | None:
        out = any(item.screens_out(value) for item, value in self._answered(answers))
        return "screened_out" if out else None

    def screens_people(self) -> bool:
        return any(item.screens for item in self.items)

    def failed_attention_items(self, answers: Answers) -> list[str]:
        return [
            f"“{item.text}” was "
            + (f"answered “{item.options[value - 1]}”" if isinstance(value, int) else "skipped")
            for item, value in self._answered(answers)
            if item.fails_check(value)
        ]

    def rows(self, plan: Sequence[Row], answers: Answers) -> Iterator[Row]:
        for index, answer in sorted(answers.items()):
            for name, value in answer["values"].items():
                item = self.layout.items[name]
                points, chosen = self.layout.points.get(item.name), value and item.options
                number = item.numbers()[value - 1] if chosen else value
                yield {
                    "page": index + 1,
                    "item": item.name,
                    "response": None if item.kind == "text" else number,
                    "label": item.options[value - 1] if chosen else None,
                    "text": value if item.kind == "text" else None,
                    "points": points[value - 1] if value and points else None,
                    "rt_ms": answer["rt_ms"],
                }

    def measures(self) -> Mapping[str, str]:
        title = self.name if self.instrument == "custom" else self.instrument
        scores = {name: f"{title}: {name.replace('_', ' ')} score" for name in self.layout.scales}
        return scores | {item.name: item.text for item in self.layout.single_items}

    def categories(self) -> Mapping[str, Sequence[str]]:
        singles = self.layout.single_items
        return {item.name: item.options for item in singles if item.kind in ("choice", "yes_no")}

    def minutes(self) -> float:
        return sum(1 / 30 if item.follows else 1 / 8 for item in self.layout.items.values())

    def describe(self) -> str:
        items = [item for item in self.layout.items.values() if not item.follows]
        checks = sum(bool(item.passing) for item in items)
        count = len(items) - checks
        added = f", with {checks} attention check{'s' * (checks > 1)}" if checks else ""
        return f"People answered the {self._scale.title} ({count} item{'s' * (count != 1)}{added})."

    @classmethod
    def codebook(cls) -> dict[str, str]:
        return dict(cls.columns)
