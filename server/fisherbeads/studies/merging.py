"""Join two edits that began from the same version, and say what an edit changed."""

from collections.abc import Iterator
from typing import Any

from fisherbeads.studies.definition import Study
from fisherbeads.studies.identity import WORKED_OUT

Values = dict[str, Any]
_ORDER = "Order of the steps"
_ABSENT = object()


def merged(base: Study, mine: Study, theirs: Study) -> tuple[Values, list[str]]:
    """The settings with both edits, and those that both changed, for which `mine` is taken."""
    clashes: list[tuple[str, ...]] = []
    forms = [_by_key(study) for study in (base, mine, theirs)]
    values: Values = _merge(forms[0], forms[1], forms[2], (), clashes)
    steps = values["steps"]
    order = [key for key in dict.fromkeys([*values.pop(_ORDER), *steps]) if key in steps]
    named = [_in_words(path, theirs, mine) for path in clashes]
    return values | {"steps": [steps[key] for key in order]}, named


def changes(before: Study, after: Study) -> list[str]:
    old, new = _by_key(before), _by_key(after)
    found = []
    for path in _differences(old, new, ()):
        whole_step = len(path) == 2 and path[0] == "steps"
        verb = ("Added " if path[1] in new["steps"] else "Removed ") if whole_step else ""
        found.append(verb + _in_words(path[: 3 if path[0] == "steps" else 2], after, before))
    if old["steps"].keys() != new["steps"].keys():
        found.remove(_ORDER)
    return [*dict.fromkeys(found)]


def _by_key(study: Study) -> Values:
    """Steps are compared by what they are, and not by where they stand."""
    steps = {_key(step.id, step.name): step.model_dump(exclude=WORKED_OUT) for step in study.steps}
    if len(steps) < len(study.steps):  # a step that was copied in a file, with its id
        steps = {_key("", step.name): step.model_dump(exclude=WORKED_OUT) for step in study.steps}
    return study.model_dump(exclude={"steps"}) | {"steps": steps, _ORDER: list(steps)}


def _key(id: str, name: str) -> str:
    return id or f"new {name}"


def _merge(
    base: Any, mine: Any, theirs: Any, path: tuple[str, ...], clashes: list[tuple[str, ...]]
) -> Any:
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    if all(isinstance(value, dict) for value in (base, mine, theirs)):
        parts = {}
        for key in mine | theirs:
            old, own, other = (side.get(key, _ABSENT) for side in (base, mine, theirs))
            parts[key] = _merge(old, own, other, (*path, key), clashes)
        return {key: part for key, part in parts.items() if part is not _ABSENT}
    clashes.append(path)
    return mine


def _differences(old: Any, new: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), (*path, key))
    elif old != new:
        yield path


def _in_words(path: tuple[str, ...], *studies: Study) -> str:
    """The setting as the forms call it."""
    owner: Any = studies[0]
    words = []
    if path[0] == "steps":
        steps = (step for study in studies for step in study.steps)
        owner = next(s for s in steps if path[1] in (s.id, _key("", s.name)))
        words, path = [owner.name], path[2:]
    for name in path:
        field = getattr(type(owner), "model_fields", {}).get(name)
        words.append((field and field.title) or name.replace("_", " "))
        owner = getattr(owner, name, None)
        if name == "texts":
            break
    return ": ".join(words)
