"""A study as a YAML file."""

import re
from collections.abc import Mapping
from typing import Any, BinaryIO

import yaml
from pydantic import ValidationError

from fisherbeads.errors import InputError, field_messages
from fisherbeads.studies.definition import Study
from fisherbeads.studies.identity import WORKED_OUT
from fisherbeads.tasks.contract.settings import Path
from fisherbeads.tasks.contract.step import Settings

MAX_BYTES = 2_000_000
MAX_DEPTH = 20
MAX_MESSAGES = 10

# The keys whose values are sentences. In those, a # that touches the next word is no comment.
_PROSE = {
    *("title", "contact", "consent", "debrief", "texts", "heading", "introduction"),
    *("wording", "rating_wording", "text", "options"),
}
_HASHED_TAIL = re.compile(r"[ \t]+#[^\s#][^\r\n\0]*")
_COMMENT = re.compile(r"\s#(?=\s|$)")
_IMPORTED = """\
# These trials were imported. Timings, wording and all else that is left out here are not known.
# Trials and scale are the nearest that Fisherbeads can show to those of the person with the most.
# The table of trials says exactly what each person met.
"""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def dump(study: Study) -> str:
    if study.imported:
        steps = [
            {"task": s.task, "name": s.name} | _stated(s, type(s).model_validate({}))
            for s in study.steps
        ]
        blank = Study(title=study.title, steps=study.steps)
        heading, settings = (
            _IMPORTED,
            {"title": study.title} | _stated(study, blank) | {"steps": steps},
        )
    else:
        left_out: Any = {"imported": True, "steps": {"__all__": WORKED_OUT}}
        heading, settings = "", study.model_dump(mode="json", exclude=left_out)
    return heading + yaml.dump(
        settings, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100
    )


def _stated(settings: Settings, defaults: Settings) -> dict[str, Any]:
    own = settings.model_dump(mode="json", exclude_defaults=True, exclude=set(WORKED_OUT))
    return {
        name: value
        for name, value in own.items()
        if getattr(settings, name) != getattr(defaults, name)
    }


def load(source: str | bytes) -> Study:
    """Raises InputError, with a line number for each mistake."""
    source = _as_text(source)
    try:
        _refuse_unbounded(source)
        root = yaml.compose(source, Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"Line {line}: this is not valid YAML ({error.problem}).") from error
    except yaml.YAMLError as error:
        raise InputError("This is not a text file. Save it as UTF-8.") from error
    if not isinstance(root, yaml.MappingNode):
        raise InputError("Line 1: a study file holds settings such as “title:” and “steps:”.")
    try:
        return Study.model_validate(_as_typed(root))
    except ValidationError as error:
        raise InputError(by_line(source, field_messages(error))) from error


def by_line(source: str, problems: Mapping[Path, str]) -> str:
    """The problems of a valid YAML file, each after its line and setting."""
    root = yaml.compose(source, Loader=yaml.SafeLoader)
    assert root
    return "\n".join(
        f"Line {_line_of(root, path)} ({'.'.join(map(str, path))}): {message}."
        for path, message in [*problems.items()][:MAX_MESSAGES]
    )


def read(file: BinaryIO) -> str:
    return _as_text(file.read(MAX_BYTES + 1))


def _as_text(source: str | bytes) -> str:
    if len(source) > MAX_BYTES:
        raise InputError(f"A study file can be {MAX_BYTES // 1_000_000} MB at most.")
    if isinstance(source, str):
        return source
    try:
        return source.decode("utf-16" if source[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("This is not a text file. Save it as UTF-8.") from error


def _refuse_unbounded(source: str) -> None:
    depth = 0
    for event in yaml.parse(source, Loader=yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            problem = "is nested too deeply" if depth > MAX_DEPTH else "uses an alias (*name)"
            assert event.start_mark
            raise InputError(f"Line {event.start_mark.line + 1}: the file {problem}.")


def _as_typed(node: yaml.Node, prose: bool = False) -> Any:
    """Values stay text for the definition to interpret.

    YAML's own guesses would turn the beads 0001000010 into an octal number, and No into false.
    """
    if isinstance(node, yaml.SequenceNode):
        return [_as_typed(child, prose) for child in node.value]
    if not isinstance(node, yaml.MappingNode):
        if prose:
            return node.value + _hashed_tail(node)
        return 1 if node.value == "1" else node.value  # `format` takes only the number itself
    settings, seen = {}, set()
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in seen:
            raise InputError(
                f"Line {key.start_mark.line + 1}: each setting needs a name of its own."
            )
        seen.add(key.value)
        in_words = prose or key.value in _PROSE
        if value.tag != "tag:yaml.org,2002:null":
            settings[key.value] = _as_typed(value, in_words)
    return settings


def _hashed_tail(node: yaml.Node) -> str:
    """What YAML cut off an unquoted text as a comment, such as the end of: Approval #17."""
    end = node.end_mark
    unquoted = isinstance(node, yaml.ScalarNode) and node.style is None
    tail = _HASHED_TAIL.match(end.buffer or "", end.pointer or 0) if unquoted else None
    return _COMMENT.split(tail[0])[0].rstrip() if tail else ""


def _line_of(node: yaml.Node, path: Path) -> int:
    line: int = node.start_mark.line
    for part in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    node, line = value, key.start_mark.line
                    break
    return line + 1
