"""The answers that an item offers, and the number that each stands for."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

_LEADING_NUMBER = re.compile(r"([+-]?\d{1,9}(?:\.\d+)?)(?!\w)")


def numbers_of(options: Sequence[str], given: Sequence[float] = ()) -> list[float]:
    """The given values, or else the numbers that people read, or else 1, 2, 3, ..."""
    numbers = given or _numbers_shown(tuple(options)) or range(1, len(options) + 1)
    return [int(number) if number == int(number) else number for number in numbers]


@lru_cache(1_000)  # a download asks for every answer of every person
def _numbers_shown(options: tuple[str, ...]) -> list[float]:
    """Bare numbers, or a run such as: Not at all, 1, 2 (somewhat), 3, Very."""
    labels = [option.replace("\N{MINUS SIGN}", "-") for option in options]
    found = {place: _LEADING_NUMBER.match(label) for place, label in enumerate(labels)}
    shown = {place: float(number[1]) for place, number in found.items() if number}
    if all(_LEADING_NUMBER.fullmatch(label.removesuffix("%")) for label in labels):
        return list(shown.values())
    steps = {(b - a) / (j - i) for (i, a), (j, b) in pairwise(shown.items())}
    if steps not in ({1}, {-1}):
        return []
    step, (first, number) = steps.pop(), next(iter(shown.items()))
    return [number + step * (place - first) for place in range(len(labels))]
