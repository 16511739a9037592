"""One question of a questionnaire."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from fisherbeads.tasks.contract.settings import Line, Name, Path, Settings
from fisherbeads.tasks.questionnaire.options import numbers_of

MAX_TEXT_LENGTH = 5_000
Value = int | float | str | None
Position = Annotated[int, Field(ge=1)]
OptionValue = Annotated[float, Field(ge=-1e9, le=1e9)]
ONE_PER_LINE = "This makes a single button. Put each answer on a line of its own"
VALUES_HELP = (
    "Such as  0 1 2 3. Left empty, numbered answers count as their numbers, and others from 1."
)


def _advanced(default: Any, title: str, description: str | None = None, **extra: str) -> Any:
    shown: dict[str, Any] = {"more": True, **extra}
    return Field(default, title=title, description=description, json_schema_extra=shown)


class Item(Settings):
    name: Name = Field(title="Short name", description="Letters and digits, for the data files.")
    text: Line = Field(min_length=1, title="Question")
    kind: Literal["likert", "yes_no", "choice", "number", "text"] = Field("likert", title="Kind")
    options: list[Line] = Field(
        [],
        max_length=300,
        title="Answers, one per line",
        description="For choice and Likert items. Left empty, a Likert item has the "
        "questionnaire's answers.",
    )
    required: bool = Field(True, title="Must be answered")
    passing: list[Position] = Field(
        [],
        title="Attention check: numbers of the answers that pass",
        description="Leave empty for an ordinary item.",
        json_schema_extra={"numbers_of": "options"},
    )
    after: int | None = Field(
        None, ge=0, title="Show after pasted item number", description="Left empty, it comes last."
    )
    option_values: list[OptionValue] = _advanced([], "What each answer counts as", VALUES_HELP)
    reversed: bool = _advanced(False, "Score in reverse")
    subscales: list[Name] = _advanced([], "Subscales that it adds to, one per line")
    follows: Name | None = _advanced(None, "Follow-up to the item named")
    follows_option: Position = _advanced(1, "Shown after its answer number", numbers_of="follows")
    minimum: float | None = _advanced(None, "Smallest number that can be typed")
    maximum: float | None = _advanced(None, "Largest number that can be typed")
    screen_out: list[Position] = _advanced([], "Screen out on answer numbers", numbers_of="options")
    screen_out_below: float | None = _advanced(None, "Screen out on a number below")
    screen_out_above: float | None = _advanced(None, "Screen out on a number above")

    @model_validator(mode="after")
    def _settings_suit_the_kind(self) -> Self:
        if self.kind == "choice" and len(self.options) < 2:
            raise ValueError("A choice item needs at least two answers")
        if self.kind == "yes_no" and len(self.options) not in (0, 2):
            raise ValueError("A yes/no item has two answers, with yes first")
        if (self.subscales or self.reversed) and self.kind not in ("likert", "yes_no"):
            raise ValueError("Only Likert and yes/no items can be scored")
        if self.kind != "number" and self._limits != (None, None):
            raise ValueError("Only a number item can screen out by a number")
        if self.minimum is not None and not _within(self.minimum, None, self.maximum):
            raise ValueError("The smallest number is above the largest")
        return self

    def slips(self) -> Iterator[tuple[Path, str]]:
        # A single button that must be pressed, such as "I confirm", is fair.
        if self.kind == "likert" and is_several(self.options):
            yield ("options",), ONE_PER_LINE

    @property
    def _limits(self) -> tuple[float | None, float | None]:
        return self.screen_out_below, self.screen_out_above

    @property
    def screens(self) -> bool:
        return bool(self.screen_out) or self._limits != (None, None)

    def screens_out(self, value: Value) -> bool:
        if value is None or isinstance(value, str):
            return False
        return value in self.screen_out or not _within(value, *self._limits)

    def fails_check(self, value: Value) -> bool:
        return bool(self.passing) and value not in self.passing

    def is_open(self, values: dict[str, Value]) -> bool:
        return self.follows is None or values.get(self.follows) == self.follows_option

    def allows(self, value: int | float | str) -> bool:
        if self.kind == "text":
            return isinstance(value, str) and len(value) <= MAX_TEXT_LENGTH
        if self.kind == "number":
            return not isinstance(value, str) and _within(value, self.minimum, self.maximum)
        return isinstance(value, int) and 1 <= value <= len(self.options)

    def numbers(self) -> list[float]:
        """What each answer is reported as. Yes is 1 and no is 2, whatever their words."""
        usual = [1, 2] if self.kind == "yes_no" else []
        return numbers_of(self.options, self.option_values or usual)

    def points(self) -> tuple[float, ...]:
        """What each answer adds to a score."""
        points = (1, 0) if self.kind == "yes_no" else tuple(self.numbers())
        return points[::-1] if self.reversed else points


def is_several(options: list[str]) -> bool:
    """Whether the only answer looks like several that were typed on one line."""
    return len(options) == 1 and re.search(r"[,;/|\t]|  |\d \d", options[0]) is not None


def _within(value: float, low: float | None, high: float | None) -> bool:
    return (low is None or value >= low) and (high is None or value <= high)
