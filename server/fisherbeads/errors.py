"""The one exception that users are meant to read."""

from collections.abc import Callable, Iterable

from pydantic import ValidationError


class OptionName(str):
    """An option within a message. The command line, Python and forms each spell it their way."""


class InputError(ValueError):
    """Something a user gave us cannot be used. The message says what, and how to mend it.

    It can come in parts: `InputError("Give it with ", OptionName("scale"), ".")`.
    """

    def worded(self, spell: Callable[[str], str]) -> str:
        return "".join(spell(p) if isinstance(p, OptionName) else str(p) for p in self.args)

    def __str__(self) -> str:
        return self.worded("`{}`".format)


def all_of(errors: Iterable[InputError]) -> InputError:
    """One error with a line for each."""
    return InputError(*[part for error in errors for part in ("\n", *error.args)][1:])


_PLAIN = {
    "extra_forbidden": "There is no such setting",
    "missing": "This must be filled in",
    "string_too_short": "This must be filled in",
    "string_pattern_mismatch": "This is not in the form that is asked for",
    "too_short": "At least {min_length} needed",
    "too_long": "At most {max_length} allowed",
    "int_parsing": "Give a whole number",
    "float_parsing": "Give a number, with a point for decimals",
    "greater_than_equal": "This must be {ge:,g} or more",
    "less_than_equal": "This must be {le:,g} or less",
    "model_type": "Some of its values are missing, or there are too many",
    "union_tag_not_found": "A step needs a “task”",
    "union_tag_invalid": "The task must be one of {expected_tags}",
}


def first_problem(error: ValidationError) -> str:
    """The first finding, after the name of its field if it has one."""
    path, message = next(iter(field_messages(error).items()))
    return f"{'.'.join(map(str, path))}: {message}." if path else f"{message}."


def field_messages(error: ValidationError) -> dict[tuple[int | str, ...], str]:
    """Pydantic's findings in plain words, by the path of their field."""
    return {
        found["loc"]: _PLAIN[found["type"]].format_map(found.get("ctx", {}))
        if found["type"] in _PLAIN
        else found["msg"].removeprefix("Value error, ").replace("Input should", "This must")
        for found in error.errors()
    }
