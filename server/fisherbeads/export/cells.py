"""A column's values as text, for CSV files and workbooks. A missing value is empty."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import isfinite
from typing import Any

from msgspec import json

_DIGITS = b"0123456789".ljust(256, b"?")


def as_numbers(column: Sequence[Any]) -> Sequence[str] | None:
    """Numbers as `repr` writes them, and booleans as 1 and 0. None if the column needs `each`."""
    if isinstance(column[0], str):
        return None
    with suppress(TypeError, ValueError):
        # Yes or no, and other single digits, are a third of all cells.
        digits = bytes(column).translate(_DIGITS)
        if b"?" not in digits:
            return digits.decode()
    # A JSON encoder writes numbers several times faster than `repr`.
    text = json.encode(column).decode()[1:-1]
    if '"' in text:
        return None
    if "l" in text or "t" in text:
        text = text.replace("null", "").replace("false", "0").replace("true", "1")
    # It spells very large and very small ones differently.
    return None if "e" in text or "0.0000" in text else text.split(",")


def each(
    column: Sequence[Any], text: Callable[[str], str], number: Callable[[str], str]
) -> list[str]:
    """Every value through `text`, or its digits through `number`."""

    def written(value: Any) -> str:
        if value is None or (isinstance(value, float) and not isfinite(value)):
            return ""
        if isinstance(value, int | float):
            return number(repr(+value))
        return text(str(value))

    distinct = set(column)
    if all(value is None or isinstance(value, str) for value in distinct):
        return list(map({value: written(value) for value in distinct}.__getitem__, column))
    return list(map(written, column))
