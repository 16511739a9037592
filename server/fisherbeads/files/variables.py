"""What a table of people holds, for code that must not load pandas."""

import re
from typing import Literal

Kind = Literal["number", "group", "text"]
Value = float | str | None

KINDS: dict[Kind, str] = {"number": "Numbers", "group": "Groups", "text": "Text"}
_NUMBER = re.compile(r"-?\d{1,30}(\.\d+)?(e[+-]?\d\d?)?")


def as_kind(value: Value, kind: str) -> Value:
    """A stored value as one of another kind. None for a word that should be a number."""
    if isinstance(value, str) and kind == "number":
        return float(value) if _NUMBER.fullmatch(value) else None
    if isinstance(value, float | int) and kind != "number":
        return repr(value).removesuffix(".0")
    return value
