"""Which wave of a study each visit in a file is. One mapping serves everyone."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from fisherbeads.api.trial_files.reader import Visit
from fisherbeads.errors import InputError
from fisherbeads.files.cells import label_key
from fisherbeads.files.sources import natural_order

MOST_WAVES = 100
# Beyond this many, the labels are codes or dates of single visits.
MOST_LABELS = 30
_TIMES = ("screen", "base|before|pre", "mid|during", "after|post", "follow|fu|retest")


def visit_label(visit: Visit) -> str:
    return label_key(visit.identity.get("wave", visit.identity.get("session", "")))


def suggested_waves(visits: Sequence[Visit]) -> dict[str, int]:
    """The wave of each label. Empty if the labels name single visits, and not times."""
    labels = sorted({visit_label(visit) for visit in visits}, key=_in_time)
    numbered = all(re.fullmatch(r"[1-9]\d?|100", label) for label in labels)
    if numbered and "wave" in visits[0].identity:
        return {label: int(label) for label in labels}
    if len(labels) > MOST_LABELS:
        return {}
    people = {_person(visit) for visit in visits}
    returns = len({(_person(visit), visit_label(visit)) for visit in visits}) > len(people)
    if returns or numbered or all(_in_time(label)[0] < len(_TIMES) for label in labels):
        return {label: wave for wave, label in enumerate(labels, 1)}
    # Nobody came twice, so these are the sittings of one wave.
    return dict.fromkeys(labels, 1)


def number_visits(visits: Sequence[Visit], waves: Mapping[str, int]) -> list[tuple[int, int]]:
    """Each visit's wave and attempt. Without `waves`, a person's visits are counted in order.

    Two visits in one wave are two attempts. The steps of one visit share their numbers.
    """
    numbers: dict[tuple[str, ...], tuple[int, int]] = {}
    seen: Counter[str] = Counter()
    attempts: dict[tuple[str, int], int] = {}
    for visit in sorted(visits, key=lambda one: [_in_time(part) for part in _key(one)[1:]]):
        if (key := _key(visit)) not in numbers:
            person = _person(visit)
            seen[person] += 1
            wave = waves[visit_label(visit)] if waves else seen[person]
            if wave > MOST_WAVES:
                raise InputError(f"A study can have {MOST_WAVES} waves ({visit}).")
            attempts[person, wave] = max(
                _stated_attempt(visit), attempts.get((person, wave), 0) + 1
            )
            numbers[key] = wave, attempts[person, wave]
    return [numbers[_key(visit)] for visit in visits]


def _person(visit: Visit) -> str:
    return str(visit.identity["participant"]).casefold()


def _key(visit: Visit) -> tuple[str, ...]:
    within = (label_key(visit.identity.get(name, "")) for name in ("attempt", "session"))
    return _person(visit), visit_label(visit), *within


def _in_time(label: str) -> tuple[int, list[tuple[int, str]]]:
    known = (at for at, words in enumerate(_TIMES) if re.match(words, label))
    return next(known, len(_TIMES)), natural_order(label)


def _stated_attempt(visit: Visit) -> int:
    text = label_key(visit.identity.get("attempt", 1))
    if not (text.isdecimal() and len(text) < 5 and int(text)):
        raise InputError(f"The attempt must be a whole number from 1 ({visit}).")
    return int(text)
