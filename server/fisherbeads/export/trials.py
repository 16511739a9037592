"""A task's stored trials, read a column at a time. They are nearly all of a download."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from msgspec import Raw, ValidationError, defstruct, json
from msgspec.structs import astuple
from sqlalchemy import Text, cast, func, select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PlanRow, SessionRow, TrialRow
from fisherbeads.export.table import Block, as_block
from fisherbeads.sessions.rules import Rules
from fisherbeads.tasks.contract.step import Row, Step

_SESSIONS_AT_ONCE = 200
_PARTS = json.Decoder(dict[str, Raw])


@dataclass(frozen=True)
class _StoredPart:
    """One person's part, still as the database's JSON."""

    session_id: int
    step: Step
    plan: Raw
    indices: str
    answers: str


def blocks(
    db: Db, rules: Rules, task: str, sessions: Sequence[SessionRow], identity: dict[int, Row]
) -> Iterator[Block]:
    """For each session and step, the same values as `Step.rows` gives."""
    plans, answers = _ColumnReader(), _ColumnReader()
    for part in _stored_parts(db, task, sessions):
        step = rules.judged(part.step)
        block, finished = _as_stored(step, part, plans, answers) or _by_row(step, part)
        shared = {"step": rules.name(part.step), "task_finished": finished}
        yield Block(
            block.length, block.columns, block.constants | identity[part.session_id] | shared
        )


def _stored_parts(db: Db, task: str, sessions: Sequence[SessionRow]) -> Iterator[_StoredPart]:
    # One row for a part costs far less than a row for each trial.
    trials = select(
        TrialRow.session_id,
        TrialRow.step,
        func.aggregate_strings(cast(TrialRow.index, Text), ","),
        func.aggregate_strings(cast(TrialRow.answer, Text), ","),
    ).group_by(TrialRow.session_id, TrialRow.step)
    connection = db.connection()
    met: dict[tuple[int, str], list[Step]] = {}
    for start in range(0, len(sessions), _SESSIONS_AT_ONCE):
        steps: dict[int, list[Step]] = {}
        for session in sessions[start : start + _SESSIONS_AT_ONCE]:
            if (key := (session.version, session.step_order)) not in met:
                study = catalog.begun_with(db, session)
                parts = (study.parts[name] for name in study.parts_in(session.step_order.split()))
                met[key] = [part for part in parts if part.task == task]
            steps[session.id] = met[key]
        names = {step.name for theirs in steps.values() for step in theirs}
        wanted = trials.where(TrialRow.session_id.in_(steps), TrialRow.step.in_(names))
        stored = {(row[0], row[1]): row for row in connection.execute(wanted)}
        planned = select(PlanRow.session_id, cast(PlanRow.plan, Text))
        planned = planned.where(PlanRow.session_id.in_(steps)).order_by(PlanRow.session_id)
        for session_id, text in connection.execute(planned).all():
            plan = _PARTS.decode(text)
            for step in steps[session_id]:
                if step.name in plan and (row := stored.get((session_id, step.name))):
                    yield _StoredPart(session_id, step, plan[step.name], row[2], f"[{row[3]}]")


def _by_row(step: Step, part: _StoredPart) -> tuple[Block, bool]:
    plan = json.decode(part.plan)
    answers = dict(zip(map(int, part.indices.split(",")), json.decode(part.answers), strict=True))
    return as_block(list(step.rows(plan, answers))), not step.pending(plan, answers)


def _as_stored(
    step: Step, part: _StoredPart, plans: "_ColumnReader", answers: "_ColumnReader"
) -> tuple[Block, bool] | None:
    """The quick way, for a step whose rows are just its plan beside its answers, with no gap."""
    if type(step).rows is not Step.rows or type(step).pending is not Step.pending:
        return None
    planned, answered = plans.read(part.plan), answers.read(part.answers)
    if not (planned and answered and part.indices == _counting(answered.length)):
        return None
    columns = {name: values[: answered.length] for name, values in planned.columns.items()}
    columns |= answered.columns
    defaults = step.plan_defaults() if planned.columns else {}
    constants = {name: value for name, value in defaults.items() if name not in columns}
    return Block(answered.length, columns, constants), answered.length == planned.length


class _ColumnReader:
    """Decodes a JSON list of objects that all have the same keys, and makes no dict of each."""

    def __init__(self) -> None:
        self._keys: tuple[str, ...] = ()

    def read(self, text: Raw | str) -> Block | None:
        """None if their keys differ."""
        try:
            rows = _decoder(self._keys).decode(text)
        except ValidationError:
            keys = tuple(json.decode(text)[0])
            changed, self._keys = keys != self._keys, keys
            return self.read(text) if changed else None
        columns = zip(*map(astuple, rows), strict=True)
        return Block(len(rows), dict(zip(self._keys, columns, strict=True)), {})


@lru_cache(100)
def _decoder(keys: tuple[str, ...]) -> json.Decoder[list[Any]]:
    fields = {f"field{place}": key for place, key in enumerate(keys)}
    row = defstruct("Row", list(fields), rename=fields, forbid_unknown_fields=True, gc=False)
    return json.Decoder(list[row])  # type: ignore[valid-type]


@lru_cache(100)
def _counting(length: int) -> str:
    return ",".join(map(str, range(length)))
