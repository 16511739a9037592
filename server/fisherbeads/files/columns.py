"""How a task declares the columns of its files of trials, and the options that go with them."""

from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["stimulus", "answer", "category", "sequence", "mark", "count", "number", "time"]


@dataclass(frozen=True)
class Option:
    """A keyword in Python, a flag on the command line, and a field in the dashboard."""

    name: str
    title: str
    help: str = ""


@dataclass(frozen=True)
class Level:
    """One value of a category. `option` lets users give the label that their file has for it."""

    name: str
    code: int
    option: Option
    # What it is called without that option, beside its name. In lower case.
    spellings: tuple[str, ...] = ()
    # Another column's option, whose label serves here too if this column has it.
    borrows: Option | None = None


@dataclass(frozen=True)
class Column:
    """A column that a task's analysis reads. Every file must have the first four kinds.

    stimulus, answer: probabilities, on the scale that `scale` gives. Only an answer may be missing.
    category: one of `levels`.
    sequence: beliefs start anew with each of its values, and no trial in it can be left out.
    mark: 1 if so. count: a whole number. time: milliseconds. number: anything else.
    """

    name: str
    kind: Kind
    # The option that gives the column's name in a file, and what it holds, such as "bead colours".
    option: str = ""
    holds: str = ""
    levels: tuple[Level, ...] = ()
    scale: Option | None = None
    # The option that gives one value for all trials, for a file without the column.
    constant: Option | None = None
    limits: tuple[float, float] | None = None

    @property
    def is_whole(self) -> bool:
        return self.kind in ("category", "sequence", "mark", "count")

    @property
    def is_required(self) -> bool:
        return self.kind in ("stimulus", "answer", "category", "sequence")

    def code(self, stored: Any) -> Any:
        """A stored value as a number. A category may be stored by its level's name."""
        return next((level.code for level in self.levels if level.name == stored), stored)


WATCHED_COLUMNS = (
    Column("trial", "count", "trial_column", "trial numbers"),
    Column("rt_ms", "time", "rt_column", "response times"),
    Column("hidden", "mark"),
    Column("focus_lost", "mark"),
)


def answer_column(name: str, upper_end: str) -> Column:
    """A column of probabilities that people gave. `upper_end` is what a 1 is sure of."""
    advice = f"Its ends, such as 0-100 or 1-7. The second means sure of {upper_end}."
    scale = Option("scale", "Answer scale", advice)
    return Column(name, "answer", "answer_column", "answers", scale=scale)
