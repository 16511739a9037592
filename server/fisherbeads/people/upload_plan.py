"""What saving a table of people would change."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic_core import to_json
from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PersonRow, SessionRow, StudyRow
from fisherbeads.errors import InputError
from fisherbeads.files.people import People
from fisherbeads.files.variables import Value, as_kind
from fisherbeads.people import variables
from fisherbeads.people.consent import may_hold_variables
from fisherbeads.people.identities import lookup_of
from fisherbeads.people.upload_records import (
    MOST_LISTED,
    Change,
    Choices,
    ColumnPlan,
    Some,
    Summary,
)

# Prolific's file has these, but they say nothing about a person that a study would ask.
_UNWANTED = ("Total approvals", "Time taken")


def variable_names(headings: Collection[str], stored: Collection[str]) -> dict[str, str]:
    """The variable that each column goes to: “diagnosis” corrects a stored “Diagnosis”."""

    def key(name: str) -> str:
        return re.sub(r"[\s_]+", " ", name).casefold()

    free = {key(name): name for name in stored if name not in headings}
    return {name: name if name in stored else free.pop(key(name), name) for name in headings}


class UploadPlan:
    def __init__(self, db: Db, study: StudyRow, table: People, choices: Choices) -> None:
        self._study, self._table, self._choices = study, table, choices
        self._ids: list[str] = table.keys["participant"].tolist()
        # The person for each row that matches, by the row's position.
        self.matched: dict[int, int] = {}
        self.unknown: list[str] = []
        self.without_consent: list[str] = []
        self.absent: list[str] = []
        self._match(db)
        waves = catalog.current(db, study).recruiting.waves
        layers = variables.stored(db, study.id)
        self._before = {
            person: {choices.wave: variables.in_wave(own, choices.wave)}
            if choices.wave
            else variables.by_wave(own, waves)
            for person, own in layers.items()
        }
        self.changes, self.changes_hash = Some(), hashlib.sha256()
        self.by_person: dict[int, variables.Values] = {
            person: {} for person in self.matched.values()
        }
        names = variable_names(table.kinds, study.variables)
        self.columns = [self._plan(heading, name) for heading, name in names.items()]

    def _match(self, db: Db) -> None:
        """By recruiter id, link label or pseudonym."""
        study, wave = self._study, self._choices.wave
        theirs = select(PersonRow.id, PersonRow.lookup, PersonRow.pseudonym)
        people = db.execute(theirs.where(PersonRow.study_id == study.id)).all()
        by_key = {key: one.id for one in people for key in (one.lookup, one.pseudonym.casefold())}
        allowed = set(db.scalars(may_hold_variables(study.id, wave)))
        listed: dict[int, str] = {}
        for position, given in enumerate(self._ids):
            person = by_key.get(lookup_of(study, given)) or by_key.get(given.casefold())
            if person is None:
                self.unknown.append(given)
            elif listed.setdefault(person, given) != given:
                raise InputError(f"“{listed[person]}” and “{given}” are one person. Keep one row.")
            elif person in allowed:
                self.matched[position] = person
            else:
                self.without_consent.append(given)
        finished = catalog.counted_sessions(study).where(SessionRow.status == "completed")
        finished = finished.where(SessionRow.wave == wave) if wave else finished
        absent = set(db.scalars(finished.with_only_columns(SessionRow.person_id))) - listed.keys()
        self.absent = sorted(one.pseudonym for one in people if one.id in absent)

    def _plan(self, heading: str, name: str) -> ColumnPlan:
        choices, kind, stored = self._choices, self._table.kinds[heading], self._study.variables
        cells = self._table.values[heading].astype(object)
        column = cells.where(cells.notna(), None).tolist()
        values = {position: column[position] for position in self.matched}
        if all(value is None for value in values.values()):
            # An empty column says nothing about its kind.
            kind = choices.kinds.get(heading, stored.get(name, kind))
        known: set[Value] = set()
        if kind == "group":
            levels = {one.get(name) for own in self._before.values() for one in own.values()}
            known = {as_kind(level, kind) for level in levels - {None}}
            values = _spelled_as(values, known)
        counts = Counter(value for value in values.values() if value is not None)
        # A stray word must not turn everyone's numbers into groups unless that is chosen.
        usual = heading not in _UNWANTED and (
            stored.get(name, kind) == kind or heading in choices.kinds
        )
        kept = choices.keep.get(heading, usual)
        changes = list(self._differences(name, kind, values))
        blanks = sum(change.new is None for change in changes)
        changes = [change for change in changes if change.new is not None or choices.blanks_erase]
        if kept:
            first = (self.changes.first + changes)[:MOST_LISTED]
            self.changes = Some(self.changes.count + len(changes), first)
            self.changes_hash.update(to_json(changes))
            erasing = choices.blanks_erase and name in stored
            for position, value in values.items():
                if value is not None or erasing:
                    self.by_person[self.matched[position]][name] = value
        shared = kind != "text" and choices.share.get(heading, name in self._study.shared_variables)
        new_levels = [str(v) for v in counts if v not in known] if known else []
        return ColumnPlan(
            *(heading, name, kind, stored.get(name), kept, shared),
            *(Summary.of(kind, counts), new_levels[:12], len(changes), blanks),
        )

    def _differences(self, name: str, kind: str, values: Mapping[int, Value]) -> Iterable[Change]:
        if name not in self._study.variables:
            return
        converts = (kind == "number") != (self._study.variables[name] == "number")
        for position, new in values.items():
            for wave, before in self._before.get(self.matched[position], {}).items():
                if (old := before.get(name)) is not None and (
                    new is None or (as_kind(old, kind) if converts else old) != new
                ):
                    yield Change(self._ids[position], wave, name, old, new)


def _spelled_as(values: Mapping[int, Any], levels: set[Value]) -> dict[int, Any]:
    """“control” joins a stored “Control”."""
    spelling = {str(level).casefold(): level for level in sorted(levels, key=str, reverse=True)}
    return {at: value and spelling.get(value.casefold(), value) for at, value in values.items()}
