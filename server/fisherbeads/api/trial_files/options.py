"""The options for reading trials: those of any file, and those that a task's columns declare."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, create_model

from fisherbeads.errors import InputError, OptionName, all_of, field_messages
from fisherbeads.files.columns import Column, Option
from fisherbeads.tasks.contract.step import Settings

ENDS = re.compile(r"(-?\d{1,9}(?:\.\d+)?)\s*(?:-|–|to)\s*(-?\d{1,9}(?:\.\d+)?)")
CONDITION = re.compile(r"(.+?)(!?=)(.*)", re.DOTALL)


def scale_ends(scale: str) -> tuple[float, float]:
    """The values that stand for the probabilities 0 and 1."""
    found = ENDS.fullmatch(scale)
    if not found or float(found[1]) == float(found[2]):
        raise ValueError("Give the scale's two ends, such as 0-100 or 1-7")
    return float(found[1]), float(found[2])


def condition_parts(condition: str) -> tuple[str, bool, str]:
    """The column, whether it must equal the value or differ from it, and the value."""
    if not (found := CONDITION.fullmatch(condition)):
        raise ValueError("Write COLUMN=VALUE, such as trial_type=slider")
    return found[1].strip(), found[2] == "=", found[3].strip()


def _listed(conditions: Any) -> Any:
    if isinstance(conditions, Mapping):
        return [f"{column}={value}" for column, value in conditions.items()]
    return [conditions] if isinstance(conditions, str) else conditions


Scale = Annotated[str, AfterValidator(lambda scale: scale_ends(scale) and scale)]
Condition = Annotated[str, AfterValidator(lambda text: condition_parts(text) and text)]


def _column(holds: str, advice: str) -> Any:
    return Field("", max_length=200, title=f"Column of {holds}", description=advice)


class ReadOptions(Settings):
    participant_column: str = _column(
        "participant ids", "If not participant. A file without one is one person."
    )
    session_column: str = _column("visits", "If not session.")
    where: Annotated[list[Condition], BeforeValidator(_listed)] = Field(
        [],
        max_length=50,
        title="Only rows where",
        description="COLUMN=VALUE or COLUMN!=VALUE, such as trial_type=slider.",
    )
    missing: str = Field(
        "",
        max_length=40,
        title="Code for a missing answer",
        description="Such as -99. Empty cells, NA and NaN always count as missing.",
    )
    sheet: str = Field("", max_length=200, title="Sheet", description="If a workbook has several.")
    encoding: str = Field(
        "utf-8", max_length=40, title="Text encoding", description="Such as cp1252 or utf-16."
    )


_LENGTH = Option("sequence_length", "Sequence length", "For a file without a column of sequences.")
_UNIT = Option("rt_unit", "Unit of response times", "ms or s. Milliseconds, if not given.")
UNITS = {"ms": "Milliseconds", "s": "Seconds"}


@cache
def options_for(columns: tuple[Column, ...]) -> type[ReadOptions]:
    fields: dict[str, Any] = {}

    def add(option: Option, kind: Any, default: Any, **limits: Any) -> None:
        described = Field(default, title=option.title, description=option.help, **limits)
        fields[option.name] = kind, described

    for column in columns:
        if column.option:
            fields[column.option] = str, _column(column.holds, f"If not {column.name}.")
        if column.scale:
            add(column.scale, Scale, "0-1")
        for level in column.levels:
            add(level.option, str, "", max_length=200)
        if column.constant:
            low, high = column.limits or (None, None)
            add(column.constant, (int if column.is_whole else float) | None, None, ge=low, le=high)
        if column.kind == "sequence":
            add(_LENGTH, int | None, None, ge=1, le=10**6)
        if column.kind == "time":
            add(_UNIT, Literal["ms", "s"] | None, None)
    return create_model("ReadOptions", __base__=ReadOptions, **fields)


def checked_options(columns: Sequence[Column], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's value. One that is given as None has its default."""
    kind = options_for(tuple(columns))
    stated = {name: value for name, value in given.items() if value is not None}
    try:
        return kind.model_validate(stated).model_dump()
    except ValidationError as error:
        raise all_of(
            InputError(
                OptionName(path[0]),
                f": {message}." if path[0] in kind.model_fields else " is no option of this task.",
            )
            for path, message in field_messages(error).items()
        ) from None
