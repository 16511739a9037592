"""Find the settings of a study that work, but cannot be what was meant."""

from collections.abc import Iterator

from fisherbeads.studies.definition import Study
from fisherbeads.studies.translation import phrases
from fisherbeads.tasks.contract.settings import Path, Settings


def slips(study: Study) -> dict[Path, str]:
    """Advice by the path of its setting."""
    misspelt = (phrase for phrase in phrases(study) if phrase.unknown_placeholders())
    return dict(_slips_in(study, ())) | {one.path: one.placeholder_advice() for one in misspelt}


def new_slips(before: Study, after: Study) -> dict[Path, str]:
    """Old ones are on the checklist, and must not stand in the way of other corrections."""
    old = {(path[-1], advice) for path, advice in slips(before).items()}
    return {path: advice for path, advice in slips(after).items() if (path[-1], advice) not in old}


def _slips_in(settings: Settings, path: Path) -> Iterator[tuple[Path, str]]:
    yield from (((*path, *where), advice) for where, advice in settings.slips())
    for name in type(settings).model_fields:
        value = getattr(settings, name)
        if isinstance(value, Settings):
            yield from _slips_in(value, (*path, name))
        for place, block in enumerate(value) if isinstance(value, list) else ():
            if isinstance(block, Settings):
                yield from _slips_in(block, (*path, name, place))


def in_words(study: Study, path: Path) -> str:
    """Such as “mood, items 2, options”."""
    words = [study.steps[int(path[1])].name] if path[0] == "steps" and path[1:] else []
    for part in path[2 * len(words) :]:
        if isinstance(part, int):
            words[-1] += f" {part + 1}"
        else:
            words.append(part.replace("_", " "))
    return ", ".join(words)
