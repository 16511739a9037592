"""Give the steps and items of stored versions their lasting ids.

Nobody can be asked here, so the safe answer is taken: a questionnaire whose scored items were
replaced or added to becomes a new one, and earlier people keep their scores.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Json = dict[str, Any]
_VERSIONS = sa.table(
    "study_versions", sa.column("study_id"), sa.column("version"), sa.column("definition", sa.JSON)
)
_RATINGS = ("distress", "preoccupation", "conviction")
_ALIKE = 0.85


def upgrade() -> None:
    connection = op.get_bind()
    columns = _VERSIONS.c
    stored = connection.execute(sa.select(_VERSIONS).order_by(columns.study_id, columns.version))
    for study_id, versions in groupby(stored.all(), lambda row: row.study_id):
        last: dict[str, Json] = {}  # each step's last form, by id
        used: dict[str, set[str]] = {}  # the item ids that each step has had
        for _, version, definition in versions:
            _identify(definition["steps"], version, last, used)
            this = (columns.study_id == study_id, columns.version == version)
            connection.execute(_VERSIONS.update().where(*this).values(definition=definition))


def _identify(
    steps: list[Json], version: int, last: dict[str, Json], used: dict[str, set[str]]
) -> None:
    free, names = dict(reversed(last.items())), {step["name"] for step in steps}
    for step in steps:
        alike = [old for old in free.values() if old["task"] == step["task"]]
        found: dict[str, str] = {}
        if step["task"] == "questionnaire":
            named = [old for old in alike if old["name"] == step["name"]]
            renamed = [old for old in alike if old["name"] not in names and _kept(old, step)]
            alike = [old for old in named + renamed if _continues(old, step)]
            found = _kept(alike[0], step) if alike else {}
        fresh = f"{step['name']}_v{version}" if step["name"] in last else step["name"]
        key = step["id"] = alike[0]["id"] if alike else fresh
        free.pop(key, None)
        if step["task"] == "questionnaire":
            taken = used.setdefault(key, set())
            ids = {
                name: found.get(name) or (f"{name}_v{version}" if name in taken else name)
                for name, *_ in _items(step)
            }
            taken.update(ids.values())
            step["item_ids"] = {name: id for name, id in ids.items() if id != name}
        last.pop(key, None)
        last[key] = step


def _items(step: Json) -> Iterator[tuple[str, str, object, bool]]:
    """Each item's name and words, what kind of answer it takes, and whether it is scored."""
    usual = {"custom": 5, "AQ-50": 4}.get(step["instrument"], 2)
    answers = len(step["options"]) or usual
    kind = "yes_no" if usual == 2 else "likert"
    for number, text in enumerate(step["wording"], 1):
        yield f"item{number}", text, (kind, answers), True
        for rating, _ in zip(_RATINGS, step["rating_wording"], strict=False):
            yield f"item{number}_{rating}", text, rating, True
    for item in step["items"]:
        likert = item["kind"] == "likert"
        count = len(item["options"]) or answers if likert else 2
        in_total = likert and not (step["wording"] or item["passing"])
        yield item["name"], item["text"], (item["kind"], count), in_total or bool(item["subscales"])


def _kept(old: Json, new: Json) -> dict[str, str]:
    """Ids by name, for the items whose words are the same or, in the same place, nearly so."""
    free = {name: (text, kind) for name, text, kind, _ in _items(old)}
    found: dict[str, str] = {}
    for stage in ("in place", "moved", "corrected"):
        for name, text, kind, _ in _items(new):
            for other in list(free) if stage == "moved" else free.keys() & {name}:
                was, its_kind = free[other]
                same = _nearly(was, text) if stage == "corrected" else was == text
                if same and kind == its_kind and name not in found:
                    found[name] = old["item_ids"].get(other, other)
                    del free[other]
    return found


def _nearly(old: str, new: str) -> bool:
    same_numbers = re.findall(r"\d+", old) == re.findall(r"\d+", new)
    return same_numbers and SequenceMatcher(None, old.lower(), new.lower()).ratio() >= _ALIKE


def _continues(old: Json, new: Json) -> bool:
    scored = {name for name, _, _, is_scored in _items(new) if is_scored}
    had_scores = any(is_scored for *_, is_scored in _items(old))
    return not had_scores or scored <= _kept(old, new).keys()
