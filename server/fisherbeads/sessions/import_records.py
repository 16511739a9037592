"""What a researcher chooses about files of trials to import, and what they are shown."""

from dataclasses import dataclass, field
from typing import Any

from fisherbeads.errors import InputError
from fisherbeads.files.variables import Kind
from fisherbeads.people.upload_records import Summary


@dataclass(frozen=True)
class ImportChoices:
    task: str
    slug: str
    options: dict[str, Any] = field(default_factory=dict)
    # What is not named here keeps its default: the waves by label, and the rest by column.
    waves: dict[str, int] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    keep: dict[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Rows:
    headings: list[str]
    cells: list[list[str]]


@dataclass(frozen=True)
class WaveOfLabel:
    label: str
    people: int
    wave: int


@dataclass(frozen=True)
class Constant:
    """A column that has one value for each person, or for each visit."""

    name: str
    kind: Kind
    kept: bool
    summary: Summary


@dataclass
class ImportPreview:
    """Filled in as far as the files could be read. `fingerprint` is set if they can be imported."""

    problems: list[InputError] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    as_saved: Rows | None = None
    as_read: Rows | None = None
    facts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    waves: list[WaveOfLabel] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    fingerprint: str = ""
    imported: bool = False
